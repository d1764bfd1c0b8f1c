#pragma once

#include "measure/call/inputs.hpp"
#include "measure/machine/prepared.hpp"
#include "measure/sweep/row.hpp"

namespace tickmark::measure {

// Whether a result lists each input: there are few enough, and their buffers and repeats are small enough.
bool lists_samples(const PreparedMachine& prepared, const Inputs& inputs);
constexpr std::uint64_t max_listed_bytes = 128 << 20;

// One thread's share of a sweep.
class Sweeper {
 public:
  Sweeper(PreparedMachine& prepared, const Inputs& inputs, bool warm);

  // Measures inputs from `begin`, and returns the index after the last. That is `end`, unless an input has
  // passed the cycle limit or Ctrl-C has come.
  std::uint64_t measure(std::uint64_t begin, std::uint64_t end, result::Result& part);

  bool uses_rows() const { return uses_rows_; }

 private:
  std::uint64_t measure_row(std::uint64_t index, std::uint64_t end, result::Result& part);
  bool measure_input(std::uint64_t index, result::Result& part);
  std::optional<sim::Stop> call_repeatedly(PreparedMachine::Caches caches);

  PreparedMachine& prepared_;
  const Inputs& inputs_;
  const unsigned repeat_;
  const bool warm_, listed_;
  bool uses_rows_ = false;
  std::size_t backtraces_ = 0;

  Input input_;
  std::vector<Cycles> counts_;  // Of the latest input's calls.
  RowPlan plan_;
  Bins bins_, warm_bins_;
};

}  // namespace tickmark::measure
