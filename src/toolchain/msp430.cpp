#include <algorithm>
#include <array>
#include <future>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/parts.hpp"
#include "toolchain/recipe.hpp"

namespace tickmark::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr AddressRange vector_table{0xFFE0, 32};

fs::path runtime_file(const std::string& name) { return data_directory() / "runtime/msp430" / name; }

// The part of the library that is written in C. Few programs need it, so only they wait for it.
struct OptionalSource {
  std::string name;
  Words symbols;
};

const std::array<OptionalSource, 2> optional_sources{{
    {"output.c", {"printf", "puts", "putchar"}},
    {"builtins.c",
     {"__mulosi4", "__mulodi4", "__powisf2", "__powidf2", "__mulsc3", "__muldc3", "__divsc3", "__divdc3"}},
}};

bool any_mentions(const Words& objects, const Words& symbols) {
  return std::ranges::any_of(objects, [&](const std::string& object) {
    const std::string bytes = read_file(object);
    return std::ranges::any_of(symbols, [&](const auto& symbol) { return bytes.find(symbol) != bytes.npos; });
  });
}

// What clang and GCC have in common: our start-up code and linker script.
class Msp430Recipe : public Recipe {
 public:
  Msp430Recipe(const Build& build, fs::path folder, Compiler compiler)
      : build_(build), folder_(std::move(folder)), compiler_(std::move(compiler)) {}

  Compiler compiler() const override { return compiler_; }

 protected:
  std::string compile(const std::string& source, const std::string& object, const Words& flags = {}) const {
    Words command{compiler_.path};
    command += compile_flags();
    command += build_.chip.flags;
    command += flags;
    return compile_runtime(command += {runtime_file(source)}, folder_ / object);
  }

  Words startup() const {
    if (has_own_script(build_)) return {};
    const target::Memory& code = code_memory(build_.chip, build_.placement);
    const std::string vectors = code.range.overlaps(vector_table)
                                    ? "REGION_ALIAS(\"VECTORS\", CODE);\n"
                                    : fmt::format("MEMORY {{ VECTORS : ORIGIN = {:#x}, LENGTH = {} }}\n",
                                                  vector_table.begin, vector_table.size);
    write_file(script(), memory_script(build_) + vectors + read_file(runtime_file("sections.ld")));
    return {compile("startup.s", "startup.o")};
  }

  fs::path script() const { return folder_ / "program.ld"; }

  Words entry_options() const {
    if (has_own_script(build_)) return {};
    const std::string entry = build_.entry.empty() ? "tickmark_exit" : build_.entry;
    return {"--defsym=tickmark_entry=" + entry, "--undefined=" + entry};
  }

  const Build& build_;
  fs::path folder_;
  Compiler compiler_;
};

// Debian's clang has neither a C library nor helpers for the MSP430, and its driver looks for TI's linker.
class ClangRecipe final : public Msp430Recipe {
 public:
  using Msp430Recipe::Msp430Recipe;

  Words compile_flags() const override {
    return {"--target=msp430", "-Qunused-arguments",           "-nostdlibinc", "-fno-exceptions",
            "-fno-rtti",       "-fno-threadsafe-statics",      "-idirafter",   runtime_file("include"),
            "-idirafter",      runtime_file("library/include")};
  }

  Words runtime() const override {
    auto library = std::async(std::launch::async, [&] { return compile_library("library.s"); });
    Words objects = startup();
    return objects += {library.get()};
  }

  Words link_command(const Words& objects, const Words& options) const override {
    // Without -n, the linker pads segments to pages that are larger than the chip's memories. Only the
    // last of its many errors about an overflow has the whole excess.
    Words command{find_compiler({}, "ld.lld").path, "-n", "--error-limit=0"};
    if (!has_own_script(build_)) command += {"-T", script()};
    command += entry_options();
    command += options;
    command += objects;
    for (const auto& [name, symbols] : optional_sources) {
      if (any_mentions(objects, symbols)) command.push_back(compile_library(name));
    }
    return command += linker_flags();
  }

 private:
  // The linker script knows the library by this ending.
  std::string compile_library(const std::string& name) const {
    return compile("library/" + name, name + ".tickmark-library.o",
                   {"-Os", "-ffunction-sections", "-fno-builtin", "-I", runtime_file("library")});
  }

  // Those of the user's flags that a driver would have passed on.
  Words linker_flags() const {
    Words flags;
    for (auto flag = build_.flags.begin(); flag != build_.flags.end(); ++flag) {
      const bool has_next = flag + 1 != build_.flags.end();
      if (flag->starts_with("-Wl,")) {
        for (const auto part : split(std::string_view(*flag).substr(4), ',')) flags.emplace_back(part);
      } else if (*flag == "-Xlinker" && has_next) {
        flags.push_back(*++flag);
      } else if (flag->starts_with("-T") || flag->starts_with("-L") || flag->starts_with("-l")) {
        flags.push_back(*flag);
        if (flag->size() == 2 && has_next) flags.push_back(*++flag);
      }
    }
    return flags;
  }
};

// TI's msp430-elf-gcc brings its own C library and helpers, and assumes an MSP430X unless told otherwise.
class GccRecipe final : public Msp430Recipe {
 public:
  using Msp430Recipe::Msp430Recipe;

  Words compile_flags() const override { return {"-mcpu=msp430", "-idirafter", runtime_file("include")}; }

  Words runtime() const override { return startup(); }

  Words link_command(const Words& objects, const Words& options) const override {
    Words command{compiler_.path, "-mcpu=msp430"};
    command += build_.chip.flags;
    Words for_linker = entry_options();
    for_linker += options;
    if (!has_own_script(build_)) {
      command += {"-nostartfiles", "-T", script()};
      // GCC's objects ask for the steps of newlib's start-up, whose work ours does.
      for (const char* step : {"init_bss", "movedata", "run_init_array", "run_fini_array", "call_exit"}) {
        for_linker.push_back(fmt::format("--defsym=__crt0_{}=0", step));
      }
    }
    for (const auto& option : for_linker) command += {"-Xlinker", option};
    command += objects;
    command += build_.flags;
    return command += {"-lm"};
  }
};

void refuse_msp430x(const Build& build) {
  for (const std::string& flag : build.flags) {
    if (!flag.starts_with("-mcpu=msp430x") && flag != "-mlarge") continue;
    throw InputError("{} asks for the MSP430X, which has no model; leave it out", flag);
  }
}

}  // namespace

std::unique_ptr<Recipe> make_msp430_recipe(const Build& build, const fs::path& folder) {
  refuse_msp430x(build);
  Compiler compiler = find_compiler(build.compiler, "clang");
  if (compiler.is_clang) return std::make_unique<ClangRecipe>(build, folder, std::move(compiler));
  return std::make_unique<GccRecipe>(build, folder, std::move(compiler));
}

}  // namespace tickmark::toolchain
