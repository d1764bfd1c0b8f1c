#include "toolchain/toolchain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <future>

#include "base/byte_order_mark.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/parallel.hpp"
#include "base/parts.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/object_store.hpp"
#include "toolchain/recipe.hpp"
#include "toolchain/sources.hpp"
#include "toolchain/tools.hpp"

namespace tickmark::toolchain {
namespace {

namespace fs = std::filesystem;

// How hard to look for the names to keep. Each step is taken only if the one before left a name missing.
enum class Reach : std::uint8_t {
  mentioned,  // Point at a name from the sources that mention it.
  declared,   // From every source, since it may come from a header or a macro.
  survey,     // Keep every function, in a program that only shows which names there are.
  whole,      // Discard nothing, since no linker option names a local function of assembly or an object.
};

// So that it is not taken for an option or a file of options.
std::string as_argument(const fs::path& file) {
  return file.string().starts_with('-') || file.string().starts_with('@') ? "." / file : file;
}

// The preprocessor skips a byte-order mark, but a .s file goes straight to the assembler, which does not.
std::optional<std::string> unmarked_assembly(const fs::path& source) {
  if (source.extension() != ".s") return {};
  const std::string bytes = read_file(source);
  const std::string_view text = without_byte_order_mark(bytes);
  if (text.size() == bytes.size()) return {};
  return fmt::format("# 1 \"{}\"\n{}", source.string(), text);
}

class Driver {
 public:
  explicit Driver(const Build& build)
      : build_(build),
        recipe_((target::is_msp430(build.chip.core) ? make_msp430_recipe : make_arm_recipe)(build,
                                                                                            folder_.path())),
        compiler_(recipe_->compiler()),
        runtime_(std::async(std::launch::async, [this] { return recipe_->runtime(); })),
        version_(std::async(std::launch::async, version_of, compiler_.path)),
        roots_(build.keep) {
    for (const auto& name : build.keep) kept_.push_back({name, "&" + name});
    for (const auto& name : build.constants) kept_.push_back({name, name});
  }

  Built build(Reach reach) {
    std::vector<Object> objects(build_.files.size());
    run_in_parallel(objects.size(), build_.threads, [&](std::size_t i) { objects[i] = compile(i, reach); });
    Built built;
    try {
      built.program = link(objects, reach);
    } catch (const InputError& error) {
      const auto is_missing = [&](const std::string& name) { return says_undefined(error.what(), name); };
      if (defines_inlines_ || std::ranges::none_of(build_.keep, is_missing)) throw;
      defines_inlines_ = true;
      return build(reach);
    }
    built.compiler = version_.get();
    for (const auto& object : objects) {
      built.warnings += object.warnings;
      for (const auto& [symbol, kept] : object.definitions) note_kept(built, symbol, kept);
    }
    return built;
  }

  // An overloaded name has no one address, so each overload is kept by its parameters or its linker name.
  void keep_overloads(const program::Program& survey) {
    for (const auto& name : build_.keep) {
      const auto symbols = survey.named(name);
      if (symbols.empty()) {
        throw InputError(
            "the program has no function or variable named {}. {}{}", name, survey.suggest(name),
            name.find('<') == name.npos ? "" : " A template needs arguments that it compiles with.");
      }
      for (const auto* symbol : symbols) {
        kept_.push_back({name, "&" + name, symbol->parameters});
        roots_.push_back(symbol->linkage);
      }
    }
  }

 private:
  struct Object {
    std::string path, warnings;
    std::map<std::string, Kept> definitions;  // By our symbol.
  };

  fs::path object_path(std::size_t index) const {
    return folder_.path() / fmt::format("{}-{}.o", build_.files[index].filename().string(), index);
  }

  Finished run_compiler(std::size_t index, const Words& arguments, const std::string& input) const {
    const fs::path& source = build_.files[index];
    Words command{compiler_.path};
    command += recipe_->compile_flags();
    command += build_.chip.flags;
    command += {"-O2", "-g", "-ffunction-sections"};
    // Otherwise clang only declares a class whose constructors it has not emitted.
    if (compiler_.is_clang && language_of(source) == Language::cpp) command.push_back("-fstandalone-debug");
    if (build_.file_flags.contains(source)) command += build_.file_flags.at(source);
    command += build_.flags;
    command += {"-isystem", data_directory() / "include"};
    // Link-time optimisation would otherwise name its sections at random.
    command.push_back("-frandom-seed=" + object_path(index).stem().string());
    return objects_->compile(command += arguments, object_path(index), input);
  }

  // Compiles the source with our definitions after it. That fails unless it declares all their names.
  std::optional<Object> compile_keeping(std::size_t index, const std::vector<Kept>& wanted) const {
    const Language language = language_of(build_.files[index]);
    Object object{object_path(index)};
    std::string text;
    for (const char* warning : {"pragmas", "pedantic", "deprecated-declarations"}) {
      text += fmt::format("#pragma GCC diagnostic ignored \"-W{}\"\n", warning);
    }
    for (const auto& kept : wanted) {
      const std::string symbol = fmt::format("tickmark_kept_{}_{}", index, object.definitions.size());
      if (defines_inlines_ && language == Language::c && kept.expression.starts_with('&'))
        text += fmt::format("extern __typeof__({0}) {0};\n", kept.name);
      text += definition_of(kept, symbol, language);
      object.definitions[symbol] = kept;
    }
    const Finished finished = run_compiler(
        index, {"-include", build_.files[index], language == Language::cpp ? "-xc++" : "-xc", "-"}, text);
    object.warnings = without_wrapper(finished.err);
    return finished.status == 0 ? std::optional(object) : std::nullopt;
  }

  Words flags_to_keep_everything(Language language) const {
    // Clang's optimiser discards the inline functions that -femit-all-decls has kept.
    if (compiler_.is_clang) return {"-fno-lto", "-w", "-femit-all-decls", "-O0"};
    Words flags{"-fno-lto", "-w", "-fkeep-static-functions"};
    if (language == Language::cpp) flags.push_back("-fkeep-inline-functions");
    return flags;
  }

  Object compile_plainly(std::size_t index, Reach reach) const {
    const fs::path& source = build_.files[index];
    const Language language = language_of(source);
    Words arguments;
    if (language != Language::assembly) arguments = {language == Language::cpp ? "-xc++" : "-xc"};
    if (reach == Reach::survey) arguments += flags_to_keep_everything(language);
    const auto unmarked = unmarked_assembly(source);
    arguments += unmarked ? Words{"-xassembler", "-"} : Words{as_argument(source)};
    const Finished finished = run_compiler(index, arguments, unmarked.value_or(""));
    if (finished.status != 0) refuse_source(source, finished.err);
    return {object_path(index), finished.err};
  }

  Object compile(std::size_t index, Reach reach) const {
    const fs::path& source = build_.files[index];
    const Language language = language_of(source);
    if (language == Language::binary) return {as_argument(source)};
    std::vector<Kept> wanted = kept_;
    if (language == Language::assembly || reach == Reach::survey) wanted.clear();
    if (reach == Reach::mentioned && !wanted.empty()) {
      std::erase_if(wanted,
                    [text = read_file(source)](const Kept& kept) { return !mentions(text, kept.name); });
    }
    if (wanted.empty()) return compile_plainly(index, reach);
    if (auto object = compile_keeping(index, wanted)) return *object;

    compile_plainly(index, reach);  // The source's own errors end the search for the name at fault.
    std::erase_if(wanted, [&](const Kept& kept) { return !compile_keeping(index, {kept}); });
    const auto object = wanted.empty() ? std::nullopt : compile_keeping(index, wanted);
    return object ? *object : compile_plainly(index, reach);
  }

  Words linker_options(const std::vector<Object>& objects, Reach reach) const {
    Words options{"--gc-sections"};
    if (reach == Reach::whole) options = {"--no-gc-sections"};
    if (reach == Reach::survey) options = {"--no-gc-sections", "--noinhibit-exec"};
    for (const auto& object : objects) {
      for (const auto& [symbol, kept] : object.definitions) options.push_back("--undefined=" + symbol);
    }
    for (const auto& name : roots_) options.push_back("--undefined=" + name);
    return options;
  }

  std::shared_ptr<const program::Program> link(const std::vector<Object>& objects, Reach reach) {
    Words paths;
    for (const auto& object : objects) paths.push_back(object.path);
    paths += runtime_.get();
    const fs::path output = folder_.path() / "program.elf";
    const auto attempt = [&](const Words& more) {
      Words options = linker_options(objects, reach);
      Words command = recipe_->link_command(paths, options += more);
      return run_process(command += {"-o", output});
    };
    const auto read_output = [&] {
      return std::make_shared<program::Program>(read_product(output), "the program");
    };

    const Finished finished = attempt({});
    if (finished.status == 0 || (reach == Reach::survey && fs::exists(output))) return read_output();
    if (says_too_large(finished.err)) {
      attempt({"--noinhibit-exec", "--defsym=tickmark_unlimited=1"});
      if (fs::exists(output)) refuse_too_large(build_, *read_output(), finished.err);
    }
    refuse_link(build_, finished.err);
  }

  static void note_kept(Built& built, const std::string& symbol, const Kept& kept) {
    const program::Program& program = *built.program;
    const program::Symbol* pointer = program.symbol(symbol);
    const auto address =
        pointer && kept.parameters.empty() ? program.pointer_at(pointer->address) : std::nullopt;
    // An enumerator is no address, and nor is a pointer to a virtual function.
    const auto is_there = [&](const program::Symbol& other) {
      return other.address == (other.kind == program::Symbol::Kind::function ? *address & ~1U : *address) &&
             other.kind != program::Symbol::Kind::label;
    };
    if (!address || std::ranges::none_of(program.symbols(), is_there)) return;
    if (const auto [known, added] = built.kept.emplace(kept.name, *address);
        !added && known->second != *address) {
      throw InputError("several files have a static {} of their own; give only the file that you mean",
                       kept.name);
    }
  }

  const Build& build_;
  InterruptScope interrupts_;
  std::shared_ptr<ObjectStore> objects_ = ObjectStore::shared();
  TemporaryDirectory folder_;
  std::unique_ptr<Recipe> recipe_;
  Compiler compiler_;
  std::shared_future<Words> runtime_;
  std::shared_future<std::string> version_;
  std::vector<Kept> kept_;
  Words roots_;                   // Linker names to keep.
  bool defines_inlines_ = false;  // C gives an inline function no code until a declaration says extern.
};

// GCC obeys the last of two such flags, but then finds no C library that matches both.
Build without_overridden_flags(Build build) {
  for (const std::string_view option : {"-mcpu=", "-mfpu=", "-mfloat-abi="}) {
    const auto sets_it = [&](const std::string& flag) { return flag.starts_with(option); };
    const auto last = std::find_if(build.flags.rbegin(), build.flags.rend(), sets_it);
    if (last == build.flags.rend()) continue;
    const std::string chosen = *last;
    std::ranges::replace_if(build.flags, sets_it, chosen);
    std::ranges::replace_if(build.chip.flags, sets_it, chosen);
  }
  return build;
}

// These change no code, but would take away the names and types that a call is resolved by.
Build with_debug_information(Build build) {
  if (build.keep.empty()) return build;
  const auto takes_away = [](std::string_view flag) {
    constexpr std::array flags{"-g0", "-g1", "-ggdb0", "-ggdb1", "-gline-tables-only", "-gsplit-dwarf", "-s"};
    return std::ranges::count(flags, flag) != 0;
  };
  const auto strips = [](std::string_view option) {
    return option == "-s" || option == "-S" || option == "--strip-all" || option == "--strip-debug";
  };
  Words kept;
  for (const std::string& flag : build.flags) {
    if (!kept.empty() && kept.back() == "-Xlinker" && strips(flag)) {
      kept.pop_back();
    } else if (flag.starts_with("-Wl,")) {
      auto options = split(flag, ',');
      std::erase_if(options, strips);
      if (options.size() > 1) kept.push_back(fmt::format("{}", fmt::join(options, ",")));
    } else if (!takes_away(flag)) {
      kept.push_back(flag);
    }
  }
  build.flags = std::move(kept);
  return build;
}

void check_readable(const fs::path& file) {
  std::error_code failure;
  if (fs::is_regular_file(file, failure)) return;
  if (fs::exists(file, failure))
    throw InputError("{} is a folder, a device or a pipe; name each source file", file.string());
  throw InputError("cannot read {}: {}", file.string(),
                   failure ? failure.message() : "there is no such file");
}

bool has_all(const Built& built, const Words& names) {
  return std::ranges::all_of(names, [&](const auto& name) {
    const program::Symbol* symbol = built.program->symbol(name);
    return built.kept.contains(name) || (symbol && symbol->linkage == name);
  });
}

}  // namespace

Built build(const Build& wanted) {
  std::ranges::for_each(wanted.files, check_readable);
  const Build build = with_debug_information(without_overridden_flags(wanted));
  Driver driver(build);
  for (const Reach reach : {Reach::mentioned, Reach::declared}) {
    if (Built built = driver.build(reach); has_all(built, build.keep)) return built;
  }
  driver.keep_overloads(*driver.build(Reach::survey).program);
  Built built = driver.build(Reach::declared);
  const auto is_linked = [&](const std::string& name) {
    return built.kept.contains(name) || built.program->symbol(name);
  };
  return std::ranges::all_of(build.keep, is_linked) ? built : driver.build(Reach::whole);
}

}  // namespace tickmark::toolchain
