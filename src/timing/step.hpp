#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/blob.hpp"
#include "base/types.hpp"

namespace tickmark::timing {

// A core's pipeline, fetch queue and flash buffers between two instructions. The JIT translates once per
// state and the analysis keeps a set of them, so states that behave alike must be equal.
using State = Blob<32>;

// What only a run can tell. Fields that do not apply to an instruction stay at their defaults.
struct Facts {
  Address target = 0;             // Of a jump that is made, or where an event resumes.
  bool executed = true;           // The condition passed.
  std::uint8_t zone = 0;          // Of the first data access; for an event, of the stack.
  std::uint8_t misalignment = 0;  // That access's address modulo its size.
  std::uint8_t operand_class = 0;
  std::uint32_t cache_misses = 0;  // Bit k: look-up k of the step missed.

  bool operator==(const Facts&) const = default;
};

enum class Event : std::uint8_t {
  exception_entry,
  exception_entry_with_float,
  exception_return,
  exception_return_with_float,
  tail_chain,
  lazy_float_save,
  wake,
  resume_from_halt,
};

constexpr bool enters_exception(Event event) { return event <= Event::exception_entry_with_float; }
constexpr bool starts_handler(Event event) { return enters_exception(event) || event == Event::tail_chain; }
constexpr bool returns_from_exception(Event event) {
  return event == Event::exception_return || event == Event::exception_return_with_float;
}

enum class Reason : std::uint8_t {
  execute,
  refill,
  fetch,
  address_dependency,
  memory_access,
  unaligned,
  write_buffer,
  bus_conflict,
  wait_state,
  fpu_result,
  fpu_busy,
  multiply,
  divide,
  exception,
  sleep,
};
constexpr std::array<std::string_view, 15> reason_names{
    "execute",   "refill",       "fetch",        "address dependency", "memory access",
    "unaligned", "write buffer", "bus conflict", "wait state",         "FPU result",
    "FPU busy",  "multiply",     "divide",       "exception",          "sleep"};

// A least-recently-used cache. Its contents are too large for State, so whoever calls `step` keeps them.
struct CacheShape {
  unsigned line_bytes = 16, sets = 1, ways = 1;
};

// Every look-up of a step sees the cache as it was before the step; then they update it, in order.
// Look-up k may depend on the outcome of earlier ones only.
struct Lookup {
  Address address = 0;
  std::uint8_t cache = 0;
  bool from_access = false;  // `address` is an offset from the first data access.
};

// What the DWT's CPICNT, LSUCNT and FOLDCNT gain, modulo 256.
struct EventCounts {
  std::uint8_t cpi = 0, lsu = 0, fold = 0;

  EventCounts& operator+=(const EventCounts& gain) {
    cpi += gain.cpi;
    lsu += gain.lsu;
    fold += gain.fold;
    return *this;
  }
  bool operator==(const EventCounts&) const = default;
};

struct Step {
  State next;
  std::uint32_t cycles = 0;  // The sum of by_reason.
  std::uint8_t lookup_count = 0;
  EventCounts counts;
  EventCounts early_counts;  // The part of them that this instruction sees if it reads a counter.
  std::array<std::uint16_t, reason_names.size()> by_reason{};

  // When each data access meets a device, in cycles from the start of the step. Later ones follow one a
  // cycle. It must not depend on `target`.
  std::array<std::uint16_t, 3> access_cycle{};

  std::array<Lookup, 12> lookups{};

  void charge(Reason reason, unsigned amount) {
    cycles += amount;
    by_reason[static_cast<std::size_t>(reason)] += amount;
  }
};

}  // namespace tickmark::timing
