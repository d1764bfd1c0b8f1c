#pragma once

#include <optional>
#include <vector>

#include "measure/call/call.hpp"
#include "measure/call/syntax.hpp"

namespace tickmark::measure {

// The type that an argument's cast or spelling gives it, for where no parameter does.
program::Type written_type(const syntax::Argument& argument, unsigned pointer_size);

// Each argument's domain, for the parameters of the same positions. Throws InputError.
std::vector<Argument> resolve_arguments(const Variant& variant, const syntax::Expression& expression,
                                        const std::vector<program::Parameter>& parameters);

}  // namespace tickmark::measure
