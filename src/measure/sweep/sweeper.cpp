#include "measure/sweep/sweeper.hpp"

#include <algorithm>

#include "measure/sweep/tally.hpp"

namespace tickmark::measure {
namespace {

using Caches = PreparedMachine::Caches;

bool passes_all_in_registers(const Call& call) {
  const auto in_registers = [](const Places& places) {
    return std::ranges::none_of(places, &Place::on_stack);
  };
  return std::ranges::all_of(call.layout.arguments, in_registers) &&
         std::ranges::none_of(call.arguments,
                              [](const Argument& one) { return one.is_buffer() || one.by_address; });
}

bool is_no_extreme(const result::Result& part, Cycles cycles) {
  return part.worst && cycles >= part.best->cycles && cycles <= part.worst->cycles;
}

}  // namespace

bool lists_samples(const PreparedMachine& prepared, const Inputs& inputs) {
  if (inputs.size() > result::max_samples) return false;
  constexpr std::uint64_t most_probed = 64;
  const std::uint64_t probed = std::min(inputs.size(), most_probed);
  std::uint64_t bytes = probed * sizeof(Cycles) * prepared.variant().request().repeat.value_or(0);
  for (std::uint64_t i = 0; i < probed; ++i) {
    const Input input = inputs.at(i * inputs.size() / probed);
    for (const Bytes& buffer : input.buffers) bytes += 2 * buffer.size();  // In hex.
  }
  return bytes * inputs.size() <= max_listed_bytes * probed;
}

Sweeper::Sweeper(PreparedMachine& prepared, const Inputs& inputs, bool warm)
    : prepared_(prepared),
      inputs_(inputs),
      repeat_(prepared.variant().request().repeat.value_or(1)),
      warm_(warm),
      listed_(lists_samples(prepared, inputs)),
      uses_rows_(!listed_ && repeat_ == 1 && passes_all_in_registers(prepared.call())),
      plan_{.word_bits = 8 * prepared.call().word_bytes} {}

std::uint64_t Sweeper::measure(std::uint64_t begin, std::uint64_t end, result::Result& part) {
  prepared_.restart_stack_watch();
  std::uint64_t index = begin;
  try {
    for (bool within_limit = true; within_limit && index < end && !interrupted();) {
      const std::uint64_t counted = uses_rows_ && part.worst ? measure_row(index, end, part) : 0;
      if (counted == 0) within_limit = measure_input(index, part);
      index += std::max<std::uint64_t>(counted, 1);
    }
  } catch (const Interrupted&) {
    // The inputs before this one stand.
  }
  bins_.empty_into(part.histogram);
  warm_bins_.empty_into(part.warm_histogram);
  part.inputs = index - begin;
  part.stack_bytes = prepared_.stack_bytes();
  return index;
}

// The bins span the counts seen so far, so that each new extreme goes through measure_input.
std::uint64_t Sweeper::measure_row(std::uint64_t index, std::uint64_t end, result::Result& part) {
  const Inputs::Row row = inputs_.row_at(index);
  if (row.count == 1 || !bins_.fit(part.histogram) || (warm_ && !warm_bins_.fit(part.warm_histogram)))
    return 0;

  inputs_.assign(index, input_);
  plan_.slots.clear();
  for (const Place& place : prepared_.call().layout.arguments[row.argument])
    plan_.slots.push_back(place.index);
  plan_.fixed.clear();
  const auto fix = [this](ir::Slot slot, std::uint32_t word) {
    if (std::ranges::count(plan_.slots, slot) == 0) plan_.fixed.emplace_back(slot, word);
  };
  load_input(prepared_.call(), prepared_.frame(), input_, {.set_slot = fix});
  plan_.value = input_.values[row.argument];
  plan_.step = row.step;
  plan_.count = std::min({row.count, end - index, run_slice / (part.worst->cycles + 1) + 1});
  return run_row(prepared_.machine(), plan_, bins_, warm_ ? &warm_bins_ : nullptr);
}

std::optional<sim::Stop> Sweeper::call_repeatedly(Caches caches) {
  counts_.clear();
  prepared_.load(input_, caches);
  while (true) {
    const Outcome outcome = prepared_.finish();
    counts_.push_back(outcome.cycles);
    if (outcome.failure || counts_.size() == repeat_) return outcome.failure;
    if (interrupted()) throw Interrupted();
    prepared_.load_again(input_);
  }
}

// Returns false if the input has passed the cycle limit.
bool Sweeper::measure_input(std::uint64_t index, result::Result& part) {
  inputs_.assign(index, input_);
  result::Sample sample{.index = index};
  auto failure = call_repeatedly(Caches::cold);
  if (!failure) {
    sample.cycles = std::ranges::max(counts_);
    if (repeat_ > 1) sample.repeats = counts_;
    if (listed_) sample.returned = prepared_.returned();
    if (warm_ && !(failure = call_repeatedly(Caches::warm))) sample.warm = std::ranges::max(counts_);
  }
  if (failure) {
    // One thread's inputs ascend, so the first faults of the sweep are among its first.
    result::Fault fault = prepared_.fault(input_, *failure, backtraces_++ < max_backtraces);
    fault.index = index;
    add_fault(part, std::move(fault));
    return failure->kind != sim::Stop::Kind::limit;
  }
  if (listed_ || repeat_ > 1 || !is_no_extreme(part, sample.cycles))
    sample.args = prepared_.call().describe(input_);
  add_sample(part, std::move(sample), listed_);
  return true;
}

}  // namespace tickmark::measure
