#include "toolchain/diagnostics.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/parts.hpp"

namespace tickmark::toolchain {
namespace {

constexpr std::size_t largest_listed = 8;
constexpr std::string_view overflow_phrase = "overflowed by ";

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

std::string largest_symbols(const program::Program& program, AddressRange region) {
  std::vector<program::Symbol> symbols = program.symbols();
  std::erase_if(symbols,
                [&](const auto& symbol) { return symbol.size == 0 || !region.contains(symbol.address); });
  std::ranges::stable_sort(symbols, std::greater{}, &program::Symbol::size);
  symbols.resize(std::min(symbols.size(), largest_listed));
  std::string list;
  for (const auto& symbol : symbols) list += fmt::format("\n{:>9}  {}", symbol.size, symbol.name);
  return list;
}

}  // namespace

std::string without_wrapper(const std::string& diagnostics) {
  std::string text;
  for (const auto line : split(diagnostics, '\n')) {
    if (!line.empty() && !has(line, "from <command-line>") && !has(line, "from <built-in>"))
      (text += line) += '\n';
  }
  return text;
}

// GNU ld and lld in turn.
bool says_undefined(std::string_view diagnostics, const std::string& name) {
  return has(diagnostics, "undefined reference to `" + name + "'") ||
         has(diagnostics, "undefined symbol: " + name + "\n");
}

bool says_too_large(std::string_view diagnostics) { return has(diagnostics, overflow_phrase); }

std::string read_product(const std::filesystem::path& file) {
  if (std::filesystem::exists(file)) return read_file(file);
  throw InputError("the compiler wrote no {}; check --cc, and leave out flags such as -E and -fsyntax-only",
                   file.filename().string());
}

void refuse_failure(const std::string& what, const std::string& diagnostics) {
  const bool full = has(diagnostics, "No space left") || has(diagnostics, "quota exceeded");
  throw InputError("{}:\n{}{}", what, diagnostics, full ? "Set TMPDIR to a folder with more room." : "");
}

// GCC and the assemblers answer UTF-16 with an error for every character, so let read_text name the cause.
void refuse_source(const std::filesystem::path& source, const std::string& diagnostics) {
  for (const auto line : split(diagnostics, '\n')) {
    if (const auto at = line.find(":1:1: error: stray '\\37"); at != line.npos) read_text(line.substr(0, at));
  }
  read_text(source);
  refuse_failure("cannot compile " + source.string(), diagnostics);
}

void refuse_link(const Build& build, const std::string& diagnostics) {
  if (has(diagnostics, "undefined symbol `" + build.entry + "'") ||
      has(diagnostics, "symbol not found: " + build.entry + "\n")) {
    throw MissingEntry("the files define no {}; to measure or build one function, name it with --call",
                       build.entry);
  }
  refuse_failure("cannot link the program", diagnostics);
}

// Both linkers name the region, and then say "overflowed by N bytes".
void refuse_too_large(const Build& build, const program::Program& program, const std::string& diagnostics) {
  std::map<const target::Memory*, std::uint64_t> excess;
  for (const auto line : split(diagnostics, '\n')) {
    const auto at = line.find(overflow_phrase);
    if (at == line.npos) continue;
    auto& bytes = excess[&(has(line, "DATA'") ? data_memory : code_memory)(build.chip, build.placement)];
    bytes =
        std::max<std::uint64_t>(bytes, std::strtoull(line.data() + at + overflow_phrase.size(), nullptr, 10));
  }
  std::string message = "the program is too large for " + build.chip.name;
  for (const auto& [memory, bytes] : excess) {
    message += fmt::format("\n{} holds {} bytes and overflows by {} bytes. Its largest symbols:{}",
                           memory->name, memory->range.size, bytes,
                           largest_symbols(program, {memory->range.begin, memory->range.size + bytes}));
  }
  throw InputError("{}\nTry --flags=-Os, or a target with more memory.", message);
}

}  // namespace tickmark::toolchain
