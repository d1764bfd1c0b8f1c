#pragma once

#include "measure/call/inputs.hpp"
#include "measure/machine/prepared.hpp"
#include "result/result.hpp"

namespace tickmark::measure {

constexpr unsigned tolerated_limits = 3;  // Inputs past --max-cycles, without --keep-going.
std::string gave_up_note();

// A result with all that is known of a call before measuring it.
result::Result blank_result(PreparedMachine& prepared);

// Measures the inputs, or the request's shard of them, on the request's threads. The result does not depend
// on how many there are. It resumes from and saves to the request's checkpoint.
result::Result sweep(PreparedMachine& prepared, const Inputs& inputs, bool warm);

// About how many cycles of simulation one input costs, from a fixed sample.
double cost_per_input(PreparedMachine& prepared);

// Throws InputError, with the estimated time, if this many inputs would take too long.
void refuse_if_endless(PreparedMachine& prepared, double inputs);

}  // namespace tickmark::measure
