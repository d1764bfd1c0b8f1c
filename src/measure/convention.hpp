#pragma once

#include "measure/call.hpp"

namespace tickmark::measure {

// Sets where the call's arguments and result go. Of the signature's parameters, `fixed` come before any
// ellipsis. Throws InputError if the function cannot be called as its signature says.
void lay_out(const Variant& variant, const program::Signature& signature, std::size_t fixed, Call& call);

// For a call whose signature is only assumed. Throws InputError if the function's code belies it.
void check_assumed_types(const Variant& variant, const Call& call);

}  // namespace tickmark::measure
