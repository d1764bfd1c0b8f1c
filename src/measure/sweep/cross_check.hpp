#pragma once

#include <vector>

#include "measure/variant.hpp"
#include "result/result.hpp"

namespace tickmark::measure {

// Compares the return values and output buffers of calls that got the same inputs, each against the first of
// its kind, and records the disagreements. There is one result for each variant.
void cross_check(const std::vector<Variant>& variants, result::Results& results);

}  // namespace tickmark::measure
