#pragma once

#include <string_view>

#include "base/error.hpp"

namespace tickmark {

// nlohmann-json has no such limit, and spends about 80 bytes on each open bracket before it sees an error.
// Its parser's callback could count them, but makes a long list of objects take quadratic time.
inline void check_json_nesting(std::string_view json, std::string_view origin) {
  constexpr int deepest = 64;
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < json.size() && depth >= 0; ++i) {
    const char c = json[i];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      i += c == '\\';
    } else if ((depth += (c == '[' || c == '{') - (c == ']' || c == '}')) > deepest) {
      throw InputError("{} is nested more than {} deep, so it is damaged or is not the right file", origin,
                       deepest);
    }
  }
}

}  // namespace tickmark
