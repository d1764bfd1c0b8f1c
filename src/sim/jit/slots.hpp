#pragma once

#include "sim/jit/context.hpp"

namespace tickmark::sim::jit {

// The values of the guest's slots along a piece. Most stay in the graph until the piece ends; the integer
// slots that have no register are written home at once, to leave registers for the others.
class Slots {
 public:
  Slots(Context& context, Graph& graph, const Convention& suggested);

  void arrive(ir::Slot slot, Ref value);  // Its home is out of date.
  Ref get(ir::Slot slot);
  void set(ir::Slot slot, Ref value);

  // The live slots that an exit from here must carry.
  std::vector<std::pair<ir::Slot, Ref>> keep(ir::SlotSet live);

  void write_home(ir::SlotSet slots);

  // Writes home what the convention does not take in registers, and returns the moves for the rest.
  std::vector<Piece::Move> hand_over(const Convention& convention, ir::SlotSet live);

  // Whether a loop's next round starts with this input in the same slot.
  bool is_invariant(Ref input) const;

 private:
  Ref write_home(ir::Slot slot, Ref value, Kind kind);

  Context& context_;
  Graph& graph_;
  const Convention& suggested_;
  std::array<Ref, ir::slot_count> values_, first_values_;
  std::array<Ref, ir::slot_count> last_writes_;  // Dropped unless something turns out to need them.
  ir::SlotSet away_ = 0, written_through_ = 0;
};

}  // namespace tickmark::sim::jit
