#pragma once

#include <set>

#include "measure/variant.hpp"

namespace tickmark::measure {

// The instructions that a function can reach through direct calls and jumps.
std::set<Address> reach_of(const Variant& variant, Address function);

// Of the instructions on the ways from `starts` up to `ends`, and of the whole functions that they reach.
std::uint64_t code_bytes_between(const Variant& variant, const std::set<Address>& starts,
                                 const std::set<Address>& ends);

}  // namespace tickmark::measure
