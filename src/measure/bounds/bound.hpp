#pragma once

#include "bound/subject.hpp"
#include "measure/machine/prepared.hpp"

namespace tickmark::measure {

// The command `bound`. Throws InputError, or RunError if start-up fails.
result::Results static_bounds(const Request& request);

// The machine's call as the analysis sees it. The machine outlives it.
bound::Subject subject_of(PreparedMachine& prepared);

}  // namespace tickmark::measure
