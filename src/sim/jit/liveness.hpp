#pragma once

#include <deque>
#include <optional>

#include "sim/board.hpp"

namespace tickmark::sim::jit {

// A slot is dead if every path overwrites it unread within `horizon` cycles. Translated code does not
// keep dead slots, so it must know that no interrupt or limit falls within the horizon.
struct Liveness {
  ir::SlotSet live = ~ir::SlotSet{0};
  unsigned horizon = 0;
};

// What the JIT knows about a site.
struct Notes {
  ir::SlotSet reads = 0, overwrites = 0;
  unsigned ceiling = 0;
  bool shows_all = false;  // It may let the system see any slot.
  bool translatable = true, stores = false;
  std::optional<Liveness> liveness;
};

class Notebook {
 public:
  explicit Notebook(Board& board) : board_(board) {}

  Notes& of(Site& site) { return site.notes ? *site.notes : take_notes(site); }
  Liveness liveness_at(Address pc, isa::Mode mode);

 private:
  struct Path {
    Address pc;
    isa::Mode mode;
    ir::SlotSet open;  // Neither read nor overwritten so far.
    unsigned cycles, steps;
    bool has_stored = false;
  };

  Notes& take_notes(Site& site);
  void follow(Path path, Liveness& found);

  Board& board_;
  std::deque<Notes> notes_;
};

}  // namespace tickmark::sim::jit
