#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tickmark {

using Words = std::vector<std::string>;

inline Words& operator+=(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// Between a line and its words, by the shell's rules for quotes and backslashes. Nothing is expanded.
Words split_words(std::string_view line);
std::string join_words(const Words& words);

}  // namespace tickmark
