#pragma once

#include <span>
#include <vector>

#include "sim/board.hpp"

namespace tickmark::sim {

// Evaluates one instruction's IR at a time and asks the timing model with the true facts.
class Interpreter {
 public:
  explicit Interpreter(Board& board) : board_(board) {}

  // Throws Fault, leaving the slots and the time as they were.
  void execute(Site& site);

  // Of the last instruction.
  std::span<const std::uint32_t> values() const { return {values_.data() + 1, values_.size() - 1}; }
  const timing::Facts& facts() const { return facts_; }

 private:
  // The values start at index 1, so that a missing operand wraps round to the unused 0.
  std::uint32_t& value(ir::Value index) { return values_[static_cast<ir::Value>(index + 1)]; }
  void evaluate(Site& site, std::size_t first, std::size_t last);
  std::uint32_t perform(Site& site, const ir::Node& node, std::uint32_t a, std::uint32_t b, std::uint32_t c);
  std::uint32_t access(Site& site, const ir::Node& node, Address address, std::uint32_t stored);
  Leg& time(const Site& site, timing::Facts& facts);
  void report(const isa::Instruction& instruction, const timing::Step& step);

  Leg first_leg_;
  Board& board_;
  std::vector<std::uint32_t> values_;
  timing::Facts facts_;
  Address first_access_ = 0;
  unsigned accesses_ = 0;
};

}  // namespace tickmark::sim
