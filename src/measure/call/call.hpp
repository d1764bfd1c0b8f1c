#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "measure/abi/abi.hpp"
#include "measure/variant.hpp"

namespace tickmark::measure {

// A scalar's bits. Integers are extended to 64 bits as their type says.
using Bits = std::uint64_t;

// Values in a row, in ascending order unless the step is negative.
struct Run {
  enum class Kind : std::uint8_t {
    integers,     // first, first + step, ... These are also the bit patterns of `any` float.
    every_float,  // Each representable number from `first` on.
    float_steps,  // `first` and `step` are the bits of doubles.
  };

  Kind kind = Kind::integers;
  Bits first = 0, step = 1;
  std::uint64_t steps = 0;  // One less than the number of values, which may be 2^64.
};

struct Buffer {
  Bytes contents;                          // Where `length_from` is set, those of the longest.
  bool varies = false;                     // bytes(): the contents are only a sample.
  std::optional<std::size_t> length_from;  // The argument that gives the length,
  unsigned length_factor = 1;              // in units of this many bytes.
};

// An argument and its domain: either runs of scalars, or buffers to choose from.
struct Argument {
  std::string name;    // The parameter's, or the one given with `name=`.
  program::Type type;  // Of the value: for a scalar passed by reference, of the scalar.
  std::vector<Run> runs;
  std::vector<Buffer> buffers;
  std::string symbol;       // Set where the one value is the address of something in the program.
  bool any = false;         // Written as `any`, or as a range of floats with no step.
  bool by_address = false;  // The value lies in memory, and the function gets its address.
  bool passed = true;       // Otherwise it only gives a buffer's length.

  std::string cast;  // As written.

  bool is_buffer() const { return !buffers.empty(); }
  bool in_memory() const {
    return by_address || (is_buffer() && type.kind != program::Type::Kind::aggregate);
  }
  std::uint64_t last_position() const;          // The number of values, less one.
  Bits value_at(std::uint64_t position) const;  // For buffers, the position itself.
};

// One value for each argument of a call.
struct Input {
  std::vector<Bits> values;    // For a buffer, which of the argument's buffers it is.
  std::vector<Bytes> buffers;  // Empty for a scalar.

  bool operator==(const Input&) const = default;
};

// The counted instructions run from `call` until the pc reaches `resume`.
struct CallSite {
  Address call = 0, resume = 0;
  Bytes code;  // To be written at `call`, which is free memory beside the function.
};

// A call expression, resolved against one program.
struct Call {
  std::string name;  // As the user wrote it.
  program::Symbol function;
  program::Type result;
  std::vector<Argument> arguments;
  CallLayout layout;  // Of the arguments that are passed.
  CallSite site;
  std::vector<std::string> notes;
  unsigned word_bytes = 4;

  std::uint32_t word_mask() const { return ~0U >> (32 - 8 * word_bytes); }
  bool varies(const Input& input, std::size_t argument) const {
    return arguments[argument].is_buffer() && arguments[argument].buffers[input.values[argument]].varies;
  }

  result::Arguments describe(const Input& input) const;
  std::string expression(const Input& input) const;  // One that gives exactly this input.
  std::string expression(const result::Arguments& values) const;
};

// A bare name stands for `any` in each parameter, pointers included. Throws InputError.
Call resolve_call(const Variant& variant, std::string_view expression);

// The function, then the variables and functions that the arguments name. Throws InputError.
std::vector<std::string> names_in(std::string_view expression);
std::vector<std::string> constants_in(std::string_view expression);  // Enumerators, arrays and the like.

// Throws InputError, listing similar names.
const program::Symbol& find_function(const Variant& variant, const std::string& name);

CallSite place_call(const Variant& variant, Address function);

result::Value describe_value(const program::Type& type, Bits bits);

// The function and all that it can reach through direct calls and jumps.
std::uint64_t code_bytes(const Variant& variant, Address function);

}  // namespace tickmark::measure
