#include "measure/benchmarks/profiler.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "measure/benchmarks/firmware.hpp"
#include "measure/explain/explain.hpp"

namespace tickmark::measure::benchmarks {

void RegionProfiler::start(Address marker) {
  start_ = marker;
  start_explaining(machine_, variant_);
}

void RegionProfiler::stop(Address marker) {
  stop_ = marker;
  profile_ = machine_.finish_profile();
}

result::Explanation RegionProfiler::explain(Cycles overhead) {
  auto& instructions = profile_.instructions;
  const auto relieve = [&](sim::Profile::Cost& cost) {
    for (Cycles& cycles : cost.by_reason) {
      const Cycles taken = std::min(cycles, overhead);
      cycles -= taken;
      overhead -= taken;
      profile_.frames.front().total -= taken;
    }
    return std::ranges::all_of(cost.by_reason, [](Cycles cycles) { return cycles == 0; });
  };

  // A pad stays in the listing only if the region made it stall.
  std::vector<Address> pads;
  for (unsigned i = 1; i <= pads_after_start(variant_.program()); ++i) pads.push_back(start_ + 2 * i);
  pads.push_back(stop_ - 2);
  for (const Address pad : pads) {
    if (relieve(instructions[pad])) instructions.erase(pad);
  }
  // The last pad may instead have hidden in the shadow of the instruction before it.
  const auto after = instructions.lower_bound(stop_ - 2);
  if (after != instructions.begin()) relieve(std::prev(after)->second);
  return measure::explain(profile_, variant_, machine_.model());
}

}  // namespace tickmark::measure::benchmarks
