#include "measure/sweep/row.hpp"

#include <algorithm>

namespace tickmark::measure {

bool Bins::fit(result::Histogram& histogram) {
  constexpr Cycles most_bins = 1 << 14;
  if (histogram.empty()) return false;
  const Cycles lowest = histogram.begin()->first, size = histogram.rbegin()->first - lowest + 1;
  if (size > most_bins) return false;
  if (lowest != lowest_ || size != counts_.size()) empty_into(histogram);
  lowest_ = lowest;
  counts_.resize(size);
  return true;
}

void Bins::empty_into(result::Histogram& histogram) {
  for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
    if (counts_[bin] != 0) histogram[lowest_ + bin] += std::exchange(counts_[bin], 0);
  }
}

std::uint64_t run_row(sim::Machine& machine, const RowPlan& plan, Bins& cold, Bins* warm) {
  const std::size_t runs_an_input = warm ? 2 : 1;
  std::vector<ir::Slot> slots = plan.slots;
  for (const auto& [slot, word] : plan.fixed) slots.push_back(slot);
  const std::size_t batch_size = std::min<std::uint64_t>(plan.count, 256);
  std::vector<std::uint32_t> values(batch_size * slots.size());
  for (std::size_t i = 0; i < plan.fixed.size(); ++i) {
    for (std::size_t at = plan.slots.size() + i; at < values.size(); at += slots.size())
      values[at] = plan.fixed[i].second;
  }
  std::vector<Cycles> counts(batch_size * runs_an_input);
  // Far enough off for the JIT to run whole pieces, and near enough to cut an endless loop short.
  const Cycles limit = cold.end() + 100'000;
  const std::uint32_t mask = ~0U >> (32 - plan.word_bits);

  for (std::uint64_t done = 0; done < plan.count;) {
    for (std::size_t word = 0; word < plan.slots.size(); ++word) {
      const unsigned shift = word * plan.word_bits;
      std::uint64_t value = plan.value + done * plan.step;
      for (std::size_t at = word; at < values.size(); at += slots.size(), value += plan.step)
        values[at] = value >> shift & mask;
    }
    const auto wanted =
        std::span(counts).first(runs_an_input * std::min<std::uint64_t>(batch_size, plan.count - done));
    const std::size_t finished = machine.run_batch({slots, values, wanted, limit, warm != nullptr});
    for (std::size_t run = 0; run + runs_an_input <= finished; run += runs_an_input, ++done) {
      if (!cold.covers(counts[run]) || (warm && !warm->covers(counts[run + 1]))) return done;
      cold.add(counts[run]);
      if (warm) warm->add(counts[run + 1]);
    }
    if (finished < wanted.size()) return done;
  }
  return plan.count;
}

}  // namespace tickmark::measure
