#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "sim/observer.hpp"

namespace tickmark::measure {

// The operands behind one decision of the measured code.
struct Comparison {
  std::uint64_t key = 0;  // Of the instruction and how often it had run; bit 0 is the way that it went.
  std::uint32_t a = 0, b = 0;

  std::uint32_t distance() const { return std::min(a - b, b - a); }
};

// What a run shows about its input, for the search to steer by.
class Feedback : public sim::Observer {
 public:
  explicit Feedback(ir::SlotSet flags) : flags_(flags) {}

  void clear();
  void on_instruction(const sim::Executed& executed) override;

  // How often each way out of a decision, each indirect target and each class of operands occurred.
  const std::vector<std::pair<std::uint64_t, std::uint32_t>>& counts() const { return counts_; }
  const std::vector<Comparison>& comparisons() const { return comparisons_; }

 private:
  std::uint32_t& count_of(Address pc, std::uint32_t what);
  void note_operands(const sim::Executed& executed);

  ir::SlotSet flags_;
  struct Slot {
    std::uint64_t run = 0;
    std::size_t index = 0;
  };
  std::unordered_map<std::uint64_t, Slot> slots_;  // Into counts_, valid for one run.
  std::uint64_t run_ = 0;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> counts_;
  std::vector<Comparison> comparisons_;
  Comparison latest_;
};

}  // namespace tickmark::measure
