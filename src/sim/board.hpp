#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/caches.hpp"
#include "sim/machine.hpp"
#include "sim/profiler.hpp"
#include "sim/site.hpp"
#include "sim/waypoints.hpp"

namespace tickmark::sim {

// What generated code reaches from its one base register, besides the memories and the cache stamps.
struct Registers {
  Cpu cpu;
  Address stack_floor = 0;  // The lowest stack pointer so far, or 0 while the stack is not watched.
  std::uint32_t twin_applies = 0;
  std::uint32_t scratch[4] = {};
  std::uint64_t* call_log = nullptr;
  std::array<std::uint32_t, 1 << 16> spills;
  std::array<std::uint64_t, 1 << 17> pool;
};

// The state of a simulated chip, which both engines work on.
struct Board {
  struct Attached {
    AddressRange range;
    std::unique_ptr<Device> device;
  };

  Board(const target::Chip& chip, Options options);

  Device* device_at(Address address) const;

  std::uint8_t zone_of(Address address) {
    if (!recent_zone.range.contains(address)) find_zone(address);
    return recent_zone.id;
  }

  // Both throw Fault. `when` is asked for the cycle only if a device is reached.
  template <class When>
  std::uint32_t read(Address address, unsigned bytes, When when);
  template <class When>
  void write(Address address, unsigned bytes, std::uint32_t value, When when);

  // The leg with these facts, after adding to them which look-ups miss.
  template <class Ask>
  Leg& resolve_misses(timing::Facts& facts, Address access, Ask ask) const;

  // Passes the time of a step.
  void advance(const timing::Step& step, Address access);
  void lower_stack_floor(Address stack_pointer);
  bool code_is_stale() const { return memory.code_changed() || memory.grant_broken() || translations_stale; }
  void need_attention() {
    deadline = 0;
    parts_touched = true;
  }

  target::Chip chip;
  Options options;
  std::unique_ptr<timing::Model> model;
  Arena arena;
  Registers& registers;
  Cpu& cpu;
  Memory memory;
  Caches caches;
  Sites sites;
  Waypoints waypoints;
  std::vector<Attached> devices;
  std::unique_ptr<System> system;
  ir::Slot stack_pointer;
  timing::Zone recent_zone;

  Cycles deadline = 0;  // When the system next needs attention.
  std::optional<Stop> stop;
  Address stack_limit = 0;
  bool parts_touched = true;  // Since the snapshot.
  bool translations_stale = false;
  bool counts_events = false, traps_unaligned = false;
  Observer* observer = nullptr;
  std::optional<Profiler> profiler;

 private:
  void find_zone(Address address);
  Device& reach_device(Address address);
  std::uint32_t read_across(Address address, unsigned bytes);
  void write_across(Address address, unsigned bytes, std::uint32_t value);
  const Region& region_of_byte(Address address) const;
};

template <class When>
std::uint32_t Board::read(Address address, unsigned bytes, When when) {
  const Region* region = memory.region_at(address);
  if (!region) return reach_device(address).read(address, bytes, when()) & (0xFFFFFFFFU >> (32 - 8 * bytes));
  if (!region->range.contains(address, bytes)) return read_across(address, bytes);
  return memory.read(region->offset_of(address), bytes);
}

template <class When>
void Board::write(Address address, unsigned bytes, std::uint32_t value, When when) {
  const Region* region = memory.region_at(address);
  if (!region)
    return reach_device(address).write(address, bytes, value & (0xFFFFFFFFU >> (32 - 8 * bytes)), when());
  if (!region->writable || !region->range.contains(address, bytes))
    return write_across(address, bytes, value);
  memory.write(region->offset_of(address), value, bytes);
}

template <class Ask>
Leg& Board::resolve_misses(timing::Facts& facts, Address access, Ask ask) const {
  Leg* leg = &ask(facts);
  for (unsigned k = 0; k < leg->step.lookup_count; ++k) {
    if (caches.holds(leg->step.lookups[k], access)) continue;
    facts.cache_misses |= 1U << k;
    leg = &ask(facts);
  }
  return *leg;
}

inline void Board::advance(const timing::Step& step, Address access) {
  for (unsigned k = 0; k < step.lookup_count; ++k) caches.use(step.lookups[k], access);
  cpu.pipeline = step.next;
  cpu.now += step.cycles;
  if (!counts_events) return;
  cpu.counts.cpi += step.counts.cpi;
  cpu.counts.lsu += step.counts.lsu;
  cpu.counts.fold += step.counts.fold;
}

}  // namespace tickmark::sim
