#include "measure/benchmarks/count.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/machine/running.hpp"
#include "measure/sweep/tally.hpp"

namespace tickmark::measure::benchmarks {

void Count::subtract(const Count& empty) {
  cycles -= std::min(cycles, empty.cycles);
  if (cycles == 0) problems |= optimised_away;
  for (auto& [name, count] : counters) {
    if (empty.counters.contains(name)) count = (count - empty.counters.at(name)) % 256;
  }
}

void Collector::add(result::Sample sample, const std::vector<Count>& repeats,
                    const std::optional<Count>& warm) {
  unsigned problems = 0;
  sample.repeats.clear();
  for (const Count& count : repeats) {
    if (auto fault = count.fault ? count.fault : fault_for(count.problems)) {
      fault->args = std::move(sample.args);
      fault->index = sample.index;
      return add(*fault);
    }
    problems |= count.problems;
    if (repeats.size() > 1) sample.repeats.push_back(count.cycles);
  }
  for (const Problem problem : {preempted, slept, optimised_away}) {
    if (problems & problem) ++disturbed_[problem];
  }
  sample.cycles = repeats.front().cycles;
  sample.warm = warm && !warm->fault ? std::optional(warm->cycles) : std::nullopt;
  if (!result_.worst || sample.cycles > result_.worst->cycles) result_.counters = repeats.front().counters;
  add_sample(result_, std::move(sample));
}

void Collector::add(result::Fault fault) {
  runaways_ += fault.kind == cycle_limit;
  add_fault(result_, std::move(fault));
}

bool Collector::should_stop(const Request& request) const { return runaways_ >= 3 && !request.keep_going; }

result::Result Collector::finish(std::uint64_t all_inputs) {
  summarise(result_);
  result_.exhaustive = result_.inputs == all_inputs;
  for (const auto& [problem, inputs] : disturbed_) {
    const auto how_often =
        inputs == result_.inputs ? "" : fmt::format(" for {} of {} inputs", inputs, *result_.inputs);
    result_.notes.push_back(note_for(problem, how_often));
  }
  return std::move(result_);
}

}  // namespace tickmark::measure::benchmarks
