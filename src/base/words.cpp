#include "base/words.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "base/error.hpp"

namespace tickmark {

Words split_words(std::string_view line) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i], next = i + 1 < line.size() ? line[i + 1] : '\0';
    if (!quote && std::isspace(static_cast<unsigned char>(c))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && next && (!quote || (quote == '"' && std::strchr("\"\\$`", next)))) {
      words.back() += line[++i];
    } else if (quote ? c == quote : c == '"' || c == '\'') {
      quote = quote ? '\0' : c;
    } else {
      words.back() += c;
    }
  }
  if (quote) throw InputError("a quote is not closed in: {}", line);
  return words;
}

std::string join_words(const Words& words) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) || std::strchr("_-+=.,/:@%", c); };
  std::string line;
  for (const auto& word : words) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && std::ranges::all_of(word, is_plain)) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char c : word) line += c == '\'' ? "'\\''" : std::string(1, c);
    line += '\'';
  }
  return line;
}

}  // namespace tickmark
