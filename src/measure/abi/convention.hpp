#pragma once

#include "measure/call/call.hpp"
#include "measure/call/syntax.hpp"

namespace tickmark::measure {

// Sets where the call's arguments and result go. Of the signature's parameters, `fixed` come before any
// ellipsis. Throws InputError if the function cannot be called as its signature says.
void lay_out(const Variant& variant, const program::Signature& signature, std::size_t fixed, Call& call);

// What a bare name stands for without debug information: `any` for each word that compiled code reads.
std::vector<syntax::Argument> arguments_read_by(const Variant& variant, Address function);

// For a call whose signature is only assumed. Throws InputError if the function's code belies it.
void check_assumed_types(const Variant& variant, const Call& call);

}  // namespace tickmark::measure
