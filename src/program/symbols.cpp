#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <set>
#include <utility>

#include "program/debug.hpp"

namespace tickmark::program {
namespace {

void erase_all(std::string& text, std::string_view begin, std::string_view end) {
  for (std::size_t at = 0; (at = text.find(begin, at)) != text.npos;) {
    const auto last = text.find(end, at);
    text.erase(at, last == text.npos ? last : last + end.size() - at);
  }
}

// Scanning backwards from `end`, the first `wanted` character that no brackets enclose.
std::size_t find_outside_brackets(const std::string& text, std::size_t end, char wanted) {
  int depth = 0;
  for (std::size_t at = end; at-- > 0;) {
    if (depth == 0 && text[at] == wanted) return at;
    depth += (text[at] == ')' || text[at] == '>' || text[at] == '}') -
             (text[at] == '(' || text[at] == '<' || text[at] == '{');
  }
  return text.npos;
}

void split_signature(std::string text, Symbol& symbol) {
  erase_all(text, "(anonymous namespace)", "::");
  erase_all(text, "[abi:", "]");
  symbol.name = text;
  const auto close = text.rfind(')');
  if (close == text.npos || text.find("::", close) != text.npos) return;
  const auto open = find_outside_brackets(text, close, '(');
  if (open == text.npos) return;
  const auto begin = find_outside_brackets(text, std::min(text.find("operator"), open), ' ') + 1;
  symbol.name = text.substr(begin, open - begin);
  symbol.parameters = text.substr(open);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool differs = std::tolower(c) != std::tolower(static_cast<unsigned char>(b[j - 1]));
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + differs}));
    }
  }
  return row.back();
}

bool is_users(const Symbol& symbol) {
  const std::string& name = symbol.name;
  return symbol.kind != Symbol::Kind::label && symbol.size != 0 && !name.starts_with('_') &&
         !name.starts_with("tickmark_");
}

}  // namespace

Symbol symbol_named(const std::string& linkage) {
  const auto dot = std::min(linkage.find('.'), linkage.size());
  Symbol symbol{.name = linkage.substr(0, dot), .linkage = linkage};
  if (linkage.starts_with("_Z")) {
    const std::unique_ptr<char, void (*)(void*)> text(
        abi::__cxa_demangle(symbol.name.c_str(), nullptr, nullptr, nullptr), std::free);
    if (text) split_signature(text.get(), symbol);
  }
  // Other suffixes mark specialised copies, which must not pass for the function itself.
  const std::string suffix = linkage.substr(dot);
  const bool only_renamed = (suffix.starts_with(".lto_priv.") || suffix.starts_with(".llvm.")) &&
                            std::ranges::count(suffix, '.') == 2;
  if (!only_renamed) symbol.name += suffix;
  return symbol;
}

std::string Program::suggest(std::string_view name) const {
  constexpr std::size_t listed = 6;
  std::set<std::pair<std::size_t, std::string>> similar, others;
  for (const auto& symbol : symbols_) {
    if (!symbol.global && !is_users(symbol)) continue;
    const std::size_t distance = edit_distance(name, symbol.name);
    const bool contains = is_users(symbol) && symbol.name.find(name) != std::string::npos;
    if (distance <= std::max<std::size_t>(2, name.size() / 3) || contains)
      similar.emplace(distance, symbol.name);
    if (is_users(symbol) && symbol.kind == Symbol::Kind::function) others.emplace(distance, symbol.name);
  }
  std::string list;
  std::size_t count = 0;
  for (const auto& [distance, other] : similar.empty() ? others : similar) {
    if (count++ < listed) list += (list.empty() ? "" : ", ") + other;
  }
  if (list.empty()) return "It defines no functions of its own.";
  return similar.empty() ? "Its functions include " + list + "." : "Did you mean " + list + "?";
}

std::vector<const Symbol*> Program::named(std::string_view name) const {
  std::vector<const Symbol*> found;
  for (const auto& symbol : symbols_) {
    const bool repeats = !found.empty() && found.back()->address == symbol.address;
    if ((symbol.name == name || symbol.linkage == name) && !repeats) found.push_back(&symbol);
  }
  return found;
}

const Symbol* Program::symbol(std::string_view name) const {
  const auto found = named(name);
  return found.empty() ? nullptr : *std::ranges::max_element(found, {}, &Symbol::global);
}

const Symbol* Program::function_at(Address address) const {
  const auto section =
      std::ranges::find_if(sections_, [&](const Section& one) { return one.range.contains(address); });
  if (section == sections_.end()) return nullptr;
  const Symbol* label = nullptr;
  for (auto next = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
       next != symbols_.begin();) {
    const Symbol& symbol = *--next;
    if (symbol.address < section->range.begin) break;
    if (symbol.kind == Symbol::Kind::label) {
      const bool better = !label || (symbol.global && !label->global);
      if (better && section->executable && symbol.name.find('.') == std::string::npos) label = &symbol;
    } else if (symbol.size == 0 || address - symbol.address < symbol.size) {
      if (symbol.size == 0 && label && label->global && label->address > symbol.address) break;
      return symbol.kind == Symbol::Kind::function ? &symbol : nullptr;
    } else if (label && label->address >= symbol.address + symbol.size) {
      break;
    }
  }
  return label;
}

}  // namespace tickmark::program
