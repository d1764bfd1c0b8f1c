#pragma once

#include "measure/call/syntax.hpp"
#include "measure/variant.hpp"

// Signatures for functions that have no debug information.
namespace tickmark::measure {

// The helpers of Arm's run-time ABI for floating-point and 64-bit arithmetic, under any of their names.
std::optional<program::Signature> helper_signature(const program::Program& program,
                                                   const program::Symbol& function);

// From the arguments' spelling, and from where the code leaves a result.
program::Signature assumed_signature(const Variant& variant, const program::Symbol& function,
                                     const syntax::Expression& expression);

}  // namespace tickmark::measure
