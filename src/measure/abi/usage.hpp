#pragma once

#include <set>

#include "measure/abi/abi.hpp"
#include "measure/variant.hpp"

namespace tickmark::measure {

// What a function's code shows of how it expects to be called.
struct Usage {
  std::set<Place> reads;  // Places of arguments that some path reads before it has written them.
  ir::SlotSet writes = 0;
  // Slots whose last write, at each return, nothing has read: where a result is likely to be.
  ir::SlotSet unread = ~ir::SlotSet{0};
  ir::SlotSet unread_floats = ~ir::SlotSet{0};  // Those of them that are the FPU's, or were copied from one.
  bool complete = true;  // Otherwise some code was out of sight, and may read and write more.
};

Usage usage_of(const program::Program& program, const target::Chip& chip, Address function);

}  // namespace tickmark::measure
