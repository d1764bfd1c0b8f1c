#pragma once

#include "measure/machine/prepared.hpp"
#include "result/result.hpp"

namespace tickmark::measure {

// The verdict of a finished result's counts.
result::ConstantTime judge_constant_time(const result::Result& result);

// Adds what the request asks for beyond the counts, given the result's slowest and fastest inputs: the
// verdict on constant time with the place where those two part, and their explanations.
void examine_extremes(PreparedMachine& prepared, const Input& slowest, const Input& fastest,
                      result::Result& result);

}  // namespace tickmark::measure
