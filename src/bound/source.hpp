#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tickmark::bound {

struct Position {
  unsigned line = 0, column = 0;  // From 1. A column of 0 stands for the whole line.

  auto operator<=>(const Position&) const = default;
};

struct Passage {
  Position begin, end;

  bool holds(Position position) const;
};

struct SourceLoop {
  enum class Kind : std::uint8_t { tests_first, tests_last, endless };  // A goto backwards is endless.

  Kind kind{};
  Passage whole;
  Passage head;                  // From `for` or `while` to the closing parenthesis.
  bool single_test = false;      // The condition is no chain of tests, and hides none in a call or macro.
  bool tests_variable = false;   // It is like `!done`, which compilers turn into direct jumps.
  bool has_fixed_count = false;  // Its head names only its counter and constants.
  bool is_tangled = false;       // A goto leads back into it from outside, or out of it and back in.
  std::optional<std::uint64_t> bound;  // From a loopbound pragma: how often the body may run.
  unsigned function_end = 0;           // The last line of the function that holds it.
};

// The loops of a C or C++ file, as far as they show without preprocessing.
struct Source {
  // A text whose brackets do not balance, or that renumbers its lines, has none.
  explicit Source(std::string_view text);

  std::vector<SourceLoop> loops;      // Outer ones before inner ones.
  std::vector<Passage> tests;         // The heads of if and switch statements.
  std::vector<Passage> opaque_heads;  // Heads that may hide a loop: in a shift, a macro or an inlined call.

  // What a macro may repeat: the statement that it heads, or all that follows a label with no goto in sight.
  std::vector<Passage> repeatable;
  std::set<Position> macro_statements;  // Those that are only a call or a name, as a macro's use is.
  std::set<unsigned> crowded_lines;     // Without columns, their loops and calls cannot be told apart.
  std::multimap<std::string, Position, std::less<>> calls;
};

}  // namespace tickmark::bound
