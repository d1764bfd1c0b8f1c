#include "measure/compile_commands.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json_nesting.hpp"

// The format is in clang's manual, under "JSON Compilation Database Format Specification".
namespace tickmark::measure {
namespace {

namespace fs = std::filesystem;

struct Compilation {
  fs::path directory;
  Words words;
};

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

fs::path resolved(const fs::path& directory, const fs::path& file) {
  std::error_code unreadable;
  return fs::weakly_canonical(directory / file, unreadable);
}

// By source file and by object file. Of several entries for one source, the first counts.
std::map<fs::path, Compilation> read_database(const fs::path& path) {
  std::map<fs::path, Compilation> compilations;
  const std::string text = read_text(path);
  check_json_nesting(text, path.string());
  try {
    const auto database = nlohmann::json::parse(text);
    for (const auto& entry : database.get_ref<const nlohmann::json::array_t&>()) {
      const Compilation compilation{
          fs::absolute(path).parent_path() / entry.at("directory").get<std::string>(),
          entry.contains("arguments") ? entry.at("arguments").get<Words>()
                                      : split_words(entry.at("command").get<std::string>())};
      compilations.emplace(resolved(compilation.directory, entry.at("file").get<std::string>()), compilation);
      const auto option = std::ranges::find(compilation.words, "-o");
      if (compilation.words.end() - option > 1)
        compilations.emplace(resolved(compilation.directory, option[1]), compilation);
    }
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{} is damaged or is not a compilation database: {}", path.string(), error.what());
  }
  return compilations;
}

// Takes the flags that shape the code. Those for warnings, dependency files and outputs are left behind.
struct Flags {
  Words source;   // For this file alone.
  Words machine;  // These choose the ABI and the libraries, so every file and the link need them.

  explicit Flags(const Compilation& compilation) {
    constexpr std::array<std::string_view, 6> paths{"-isystem", "-iquote",  "-idirafter",
                                                    "-include", "-imacros", "-I"};
    const auto& words = compilation.words;
    for (std::size_t i = 1; i < words.size(); ++i) {
      const auto& word = words[i];
      const auto value = [&](std::string_view option) {
        return word.size() > option.size() || i + 1 == words.size() ? word.substr(option.size()) : words[++i];
      };
      const auto path = std::ranges::find_if(paths, [&](auto option) { return word.starts_with(option); });
      if (path != paths.end()) {
        // A forced header that is not beside the build is found through the include path.
        const fs::path given = value(*path), beside = compilation.directory / given;
        source += {std::string(*path), fs::exists(beside) ? beside : given};
      } else if (starts_with_any(word, {"-D", "-U"})) {
        source.push_back(word.substr(0, 2) + value("-D"));
      } else if (word == "-mllvm" || word == "-Xclang") {
        source += {word, value(word)};
      } else if (starts_with_any(word, {"-m", "-fshort-", "-fno-short-"})) {
        machine.push_back(word);
      } else if (starts_with_any(word, {"-O", "-f", "-std=", "-ansi", "--param="})) {
        source.push_back(word);
      }
    }
    // Tickmark's own -O2 must not stand in for a build that is not optimised.
    source.insert(source.begin(), "-O0");
  }
};

// The first words may be a launcher such as ccache, and the host's own compiler is of no use.
std::optional<std::string> cross_compiler(const Compilation& compilation) {
  for (const auto& word : compilation.words) {
    if (word.starts_with('-')) break;
    const fs::path program = word;
    if (!starts_with_any(program.filename().string(), {"arm-", "msp430-", "clang"})) continue;
    return program.has_parent_path() ? compilation.directory / program : program;
  }
  return {};
}

}  // namespace

void use_compile_commands(Request& request, const fs::path& database) {
  const auto path = fs::is_directory(database) ? database / "compile_commands.json" : database;
  const auto compilations = read_database(path);
  request.compile_commands = database;
  const auto find = [&](const fs::path& file) {
    return compilations.find(resolved(fs::current_path(), file));
  };
  const auto listed =
      std::ranges::find_if(request.files, [&](const auto& file) { return find(file) != compilations.end(); });
  if (listed == request.files.end()) {
    throw InputError(
        "{} lists none of the given files; name one that the project builds, or give --flags instead",
        path.string());
  }

  const auto& first = find(*listed)->second;
  const Flags usual(first);
  request.common_flags.insert(request.common_flags.begin(), usual.machine.begin(), usual.machine.end());
  if (const auto compiler = cross_compiler(first); compiler && request.compilers.empty())
    request.compilers = {*compiler};
  for (const auto& file : request.files) {
    const auto found = find(file);
    auto flags = found == compilations.end() ? usual : Flags(found->second);
    // A benchmark that the project does not build still needs its headers and macros.
    if (found == compilations.end() && file.extension() != listed->extension()) {
      std::erase_if(flags.source, [](const auto& word) { return starts_with_any(word, {"-std=", "-ansi"}); });
    }
    if (flags.machine != usual.machine && file.extension() != ".o" && file.extension() != ".obj") {
      throw InputError(
          "{} compiles {} with '{}' but {} with '{}'; measure them apart, or give their object files",
          path.string(), listed->string(), join_words(usual.machine), file.string(),
          join_words(flags.machine));
    }
    request.file_flags[file] = flags.source;
  }
}

}  // namespace tickmark::measure
