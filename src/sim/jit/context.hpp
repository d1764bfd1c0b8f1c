#pragma once

#include "sim/jit/liveness.hpp"
#include "sim/jit/piece.hpp"
#include "sim/jit/pool.hpp"

namespace tickmark::sim::jit {

// What all translations share, until they are discarded together.
struct Context {
  Context(Board& board, bool tight_grants);

  // Where a store to this address may go without telling the memory. It need not hold the address.
  AddressRange store_window(const Region& region, Address address);

  // Each reason and event count must be known while translating, so nothing is left to run-time arithmetic.
  bool tallies() const { return board.profiler || board.counts_events; }

  Board& board;
  Notebook notebook;
  Pool pool;
  Convention standard;
  ir::SlotSet flags = 0, integers = 0;
  bool tight_grants;
  bool grant_grew = false;  // Older pieces check against a window that is now too small.
  bool uses_floats = false;

 private:
  std::vector<AddressRange> store_windows_;
};

// The standard convention, with the slots that the loop uses in place of those that it does not.
Convention loop_convention(const Context& context, const Recording& recording);

}  // namespace tickmark::sim::jit
