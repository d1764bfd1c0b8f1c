#include "measure/sweep/tally.hpp"

#include <algorithm>
#include <span>

namespace tickmark::measure {
namespace {

using result::Result;
using result::Sample;

void offer(Result& result, const Sample& sample, Cycles cycles) {
  const auto extreme = [&] { return Sample{.args = sample.args, .cycles = cycles, .index = sample.index}; };
  if (!result.worst || cycles > result.worst->cycles) result.worst = extreme();
  if (!result.best || cycles < result.best->cycles) result.best = extreme();
}

void list_fault(Result& result, result::Fault fault) {
  if (result.faults.size() >= max_backtraces) fault.backtrace.clear();
  if (result.faults.size() < result::max_samples) result.faults.push_back(std::move(fault));
}

}  // namespace

void add_sample(Result& result, Sample sample, bool listed) {
  result.inputs = result.inputs.value_or(0) + 1;
  for (const Cycles cycles :
       sample.repeats.empty() ? std::span(&sample.cycles, 1) : std::span(sample.repeats)) {
    ++result.histogram[cycles];
    offer(result, sample, cycles);
  }
  if (sample.warm) ++result.warm_histogram[*sample.warm];
  if (listed && *result.inputs <= result::max_samples) result.samples.push_back(std::move(sample));
}

void add_fault(Result& result, result::Fault fault) {
  result.inputs = result.inputs.value_or(0) + 1;
  ++result.fault_count;
  list_fault(result, std::move(fault));
}

void append(Result& result, Result later) {
  result.inputs = result.inputs.value_or(0) + later.inputs.value_or(0);
  for (const auto& [cycles, count] : later.histogram) result.histogram[cycles] += count;
  for (const auto& [cycles, count] : later.warm_histogram) result.warm_histogram[cycles] += count;
  for (const auto& extreme : {later.worst, later.best}) {
    if (extreme) offer(result, *extreme, extreme->cycles);
  }
  std::ranges::move(later.samples, std::back_inserter(result.samples));
  result.fault_count = result::faulted_inputs(result) + result::faulted_inputs(later);
  for (auto& fault : later.faults) list_fault(result, std::move(fault));
  result.stack_bytes = std::max(result.stack_bytes, later.stack_bytes);
}

void summarise(Result& result) {
  result.inputs = result.inputs.value_or(0);
  result.cycles = result::statistics_of(result.histogram);
  result.warm = result::statistics_of(result.warm_histogram);
  if (result.inputs > result::max_samples) result.samples.clear();
}

}  // namespace tickmark::measure
