#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tickmark::program {

// As much of a C or C++ type as a caller needs to know.
struct Type {
  enum class Kind : std::uint8_t { none, integer, boolean, floating, pointer, reference, aggregate };

  Kind kind = Kind::none;
  std::string name;
  unsigned size = 0, alignment = 1;
  bool is_signed = false, is_const = false;
  std::vector<std::pair<std::string, std::int64_t>> enumerators;
  std::vector<Type> target;  // What a pointer or reference leads to; at most one.

  unsigned float_members = 0;   // Of an aggregate that holds one floating type and nothing else.
  bool nontrivial = false;      // A class with a destructor or copy constructor, which travels by address.
  bool takes_no_place = false;  // An empty class, which clang does not pass on Arm.
  bool may_be_packed = false;   // Debug information does not show `packed`, unless it has moved a member.

  std::string class_name;  // Of a struct or class, whatever typedefs call it.
  std::string obstacle;    // Why it cannot be passed or returned by value, if it cannot.
};

// What the debug information says of a parameter at its function's first instruction.
struct Arrival {
  enum class Kind : std::uint8_t {
    unknown,
    removed,  // It has no place at all, so the compiler may have stopped passing it.
    constant,
    core_register,
    float_register,  // Only its pair counts, since clang names no halves.
    stack,
  };

  Kind kind = Kind::unknown;
  std::uint64_t value = 0;  // The constant, or its first word's register or offset from the caller's stack.
};

struct Parameter {
  std::string name;
  Type type;
  Arrival arrival;
};

struct Signature {
  Type result;
  std::vector<Parameter> parameters;  // A member function's start with `this`.
  bool variadic = false;
  bool is_compiled = false;      // Otherwise only declared, as assembly is.
  std::optional<bool> uses_fpu;  // Where the function is known to have a convention of its own.
};

}  // namespace tickmark::program
