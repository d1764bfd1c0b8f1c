#pragma once

#include "result/result.hpp"

// Building up a result, input by input in the order of the sweep. Ties go to the earlier input.
namespace tickmark::measure {

// Later faults have no backtrace, and those past result::max_samples are only counted.
constexpr std::size_t max_backtraces = 100;

// Counts each of the sample's `repeats`, or else its `cycles`. It joins `samples` only if `listed`.
void add_sample(result::Result& result, result::Sample sample, bool listed = true);
void add_fault(result::Result& result, result::Fault fault);

// Adds what another result has measured of the inputs that come next.
void append(result::Result& result, result::Result later);

// Works out the statistics. Call it last.
void summarise(result::Result& result);

}  // namespace tickmark::measure
