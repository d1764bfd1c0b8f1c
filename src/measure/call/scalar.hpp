#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "measure/call/call.hpp"

// The values of integer, floating and pointer types.
namespace tickmark::measure {

__extension__ using Wide = __int128;  // Holds any integer of up to 64 bits, and differences of them.

inline bool is_floating(const program::Type& type) { return type.kind == program::Type::Kind::floating; }

Bits extend(const program::Type& type, Bits bits);  // From the type's own width.
Wide lowest_of(const program::Type& type);
Wide highest_of(const program::Type& type);

Bits float_bits(const program::Type& type, double number);
double float_value(const program::Type& type, Bits bits);

// A number that orders the type's values, and is 1 more for each next one. For an integer, its value.
Wide rank_of(const program::Type& type, Bits bits);
Bits bits_at_rank(const program::Type& type, Wide rank);

std::optional<Wide> parse_integer(std::string text);  // As C writes it.

// These throw InputError if the text is no value of the type.
Bits parse_scalar(const program::Type& type, const std::string& text);
Run parse_range(const program::Type& type, const std::string& first, const std::string& last,
                const std::string& step);

std::vector<Run> all_values(const program::Type& type);

// Where the value lies in the argument's domain, or else where the nearest one does.
std::uint64_t nearest_position(const Argument& argument, Bits bits);

}  // namespace tickmark::measure
