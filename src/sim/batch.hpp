#pragma once

#include <cstdint>
#include <span>

#include "base/types.hpp"
#include "ir/code.hpp"

namespace tickmark::sim {

// Many runs from the snapshot to a breakpoint that differ only in some slots.
struct Batch {
  std::span<const ir::Slot> slots;
  std::span<const std::uint32_t> values;  // For each input, one for each of the slots.
  std::span<Cycles> cycles;               // What each run took.
  Cycles limit = 0;                       // On each run's length.
  bool then_warm = false;  // Each input runs with empty caches, then again with what that left in them.

  bool starts_cold(std::size_t run) const { return !then_warm || run % 2 == 0; }
  void set_slots(std::size_t run, std::span<std::uint32_t, ir::slot_count> all) const {
    const std::uint32_t* value = values.data() + (then_warm ? run / 2 : run) * slots.size();
    for (const ir::Slot slot : slots) all[slot] = *value++;
  }
};

}  // namespace tickmark::sim
