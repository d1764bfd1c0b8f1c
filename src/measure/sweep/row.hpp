#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "result/statistics.hpp"
#include "sim/machine.hpp"

// The innermost loop of a long sweep, for calls that take all their arguments in registers.
namespace tickmark::measure {

struct RowPlan {
  std::vector<std::pair<ir::Slot, std::uint32_t>> fixed;  // The arguments that stay the same.
  std::vector<ir::Slot> slots;                            // Of the one that changes, lowest word first.
  unsigned word_bits = 32;
  std::uint64_t value = 0, step = 0, count = 0;
};

// Counts that are still to join a histogram. They span its extremes, so that a new extreme is noticed.
class Bins {
 public:
  bool fit(result::Histogram& histogram);  // False if it is empty, or too wide.
  void empty_into(result::Histogram& histogram);

  bool covers(Cycles cycles) const { return cycles - lowest_ < counts_.size(); }
  void add(Cycles cycles) { ++counts_[cycles - lowest_]; }
  Cycles end() const { return lowest_ + counts_.size(); }

 private:
  Cycles lowest_ = 0;
  std::vector<std::uint64_t> counts_;
};

// Runs the plan's inputs from the machine's snapshot; with `warm`, each a second time. Returns how many it
// has counted. If that is not all, the next one faulted or fell outside the bins.
std::uint64_t run_row(sim::Machine& machine, const RowPlan& plan, Bins& cold, Bins* warm);

}  // namespace tickmark::measure
