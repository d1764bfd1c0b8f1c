#pragma once

#include "measure/machine/prepared.hpp"
#include "result/result.hpp"
#include "sim/profile.hpp"

namespace tickmark::measure {

// Names the functions, lines and instructions of a profile. `site` is the call that it begins with, if any.
// The caller fills in the arguments.
result::Explanation explain(const sim::Profile& profile, const Variant& variant, const timing::Model& model,
                            const CallSite* site = nullptr);

// Profiles what a machine runs between these two.
void start_explaining(sim::Machine& machine, const Variant& variant);
result::Explanation finish_explaining(sim::Machine& machine, const Variant& variant,
                                      const CallSite* site = nullptr);

// Explains the result's slowest input, and its fastest if that takes fewer cycles.
void add_explanations(PreparedMachine& prepared, const Input& slowest, const Input& fastest,
                      result::Result& result);

// The command: `run` with explanations, or for a program with no benchmarks, its whole run from reset.
result::Results explain(const Request& request);

}  // namespace tickmark::measure
