#pragma once

#include "measure/call/call.hpp"

namespace tickmark::fuzz {

// firmware/types.cpp, with all of its functions.
measure::Variant build_types(const std::string& chip, const std::string& flags);

// Takes a call as far as the registers and memory of its first, last and one more input.
void prepare_call(const measure::Variant& variant, std::string_view expression);

}  // namespace tickmark::fuzz
