#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// A call expression as it is written, before any program gives it a meaning.
namespace tickmark::measure::syntax {

struct Term {
  enum class Kind : std::uint8_t {
    number,   // A character too.
    name,     // `any`, an enumerator, an array or an argument's name.
    address,  // &text
    string,   // `text` has its escapes replaced.
    range,    // From parts[0] to parts[1], perhaps in steps of parts[2].
    set,
    product,
    buffer,  // text(parts[0])
  };

  Kind kind{};
  std::string text;
  std::vector<Term> parts;

  bool is_name(std::string_view name) const { return kind == Kind::name && text == name; }
};

struct Argument {
  std::string name, cast;
  Term term;
};

struct Expression {
  std::string function;
  bool bare = false;  // No parentheses follow the name.
  std::vector<Argument> arguments;
};

Expression parse(std::string_view text);  // Throws InputError.

}  // namespace tickmark::measure::syntax
