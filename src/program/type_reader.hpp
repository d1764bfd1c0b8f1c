#pragma once

#include "program/debug.hpp"

namespace tickmark::program {

// The type of a parameter, or of a function's result. GCC and clang pass some types differently.
Type read_type(Dwarf_Die owner, unsigned pointer_size, bool is_clang);

}  // namespace tickmark::program
