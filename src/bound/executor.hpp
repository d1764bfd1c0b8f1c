#pragma once

#include <vector>

#include "bound/annotations.hpp"
#include "bound/memory.hpp"
#include "bound/routine.hpp"

namespace tickmark::bound {

// A state that has left a block.
struct Departure {
  StatePtr state;
  Address pc = 0;
  isa::Mode mode = 0;
  bool jumped = false;
};

using Departures = std::vector<Departure>;

// Thrown when the stack pointer may pass its limit. The calls in progress tell why.
struct StackOverflow {
  Address at = 0;
};

// Interprets the IR of a block on a state, which splits wherever a condition or a target is undecided.
class Executor {
 public:
  Executor(const Subject& subject, const Image& image, const Annotations& annotations, Clock& clock,
           Findings& findings);

  // Throws Obstacle or StackOverflow.
  void run(const Block& block, StatePtr state, Departures& departures);

  void forget_variables(State& state) { memory_.forget_variables(state); }

  std::uint64_t work() const { return work_; }
  std::uint64_t splits() const { return splits_; }
  std::uint64_t stray_loads() const { return memory_.stray_loads(); }
  Address lowest_stack_pointer() const { return lowest_stack_pointer_; }

 private:
  struct Target {
    Address pc = 0;
    Value cause;  // The jump goes there when this has the value `when`.
    Word when = 0;
  };

  Value& value(ir::Value index) { return values_[static_cast<ir::Value>(index + 1)]; }
  StatePtr copy(const State& state);

  void run_from(const Block& block, std::size_t first, StatePtr state, Departures& departures);
  StatePtr split_on_condition(const Action& action, StatePtr& state);
  bool evaluate(const Action& action, const std::vector<ir::Value>& nodes, State& state);
  bool perform(const Action& action, const ir::Node& node, State& state, Value& result);
  Value evaluate_float(const ir::Node& node, const State& state);
  bool access(const Action& action, const ir::Node& node, State& state, Value& result);
  void check_store(const Action& action, Address address) const;
  void note_fault(const Action& action, FaultKind kind);
  void complete(const Action& action, State& state, Address target);
  void check_writes(const Action& action, State& state);

  void jump(const Action& action, StatePtr state, Departures& departures);
  std::vector<Target> targets_of(const Action& action, const State& state);

  const Subject& subject_;
  const Image& image_;
  const Annotations& annotations_;
  Clock& clock_;
  Findings& findings_;
  Memory memory_;
  ir::Slot stack_slot_;
  Address lowest_stack_pointer_;
  std::uint64_t work_ = 0, splits_ = 0;

  // Of the present instruction. values_[0] is the constant 0 that stands for a missing operand.
  std::vector<Value> values_;
  Range first_address_;
  unsigned first_alignment_ = 0;  // 0 until it has accessed something.
};

}  // namespace tickmark::bound
