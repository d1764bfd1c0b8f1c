#pragma once

#include <array>
#include <cstdint>

#include "sim/devices/cortex_m/down_counter.hpp"
#include "sim/devices/cortex_m/peripheral.hpp"

namespace tickmark::sim::cortex_m {

// Registers are named by their offset from SYST_CSR. Call `catch_up` before any access.
class SysTick {
 public:
  // `reference_divider` is Chip::systick_divider.
  explicit SysTick(unsigned reference_divider);

  std::uint32_t read(Address offset, Cycles at, bool by_debugger);
  bool write(Address offset, Store store, Cycles at);  // False if the setting has no model.

  // Returns true if it has asked for its exception since the last call.
  bool catch_up(Cycles at) {
    if (at < next_zero_) return false;
    next_zero_ = counter_.next_zero(at, next_zero_);
    counted_ = true;
    return control_ & tickint;
  }

  Cycles next_interrupt() const { return control_ & tickint ? next_zero_ : never; }

 private:
  enum Register : Address { csr = 0, rvr = 4, cvr = 8 };
  static constexpr std::uint32_t enable = bit(0), tickint = bit(1), core_clock = bit(2);

  bool has_reference() const { return reference_divider_ != 1; }

  DownCounter counter_;
  Cycles next_zero_ = never;
  unsigned reference_divider_;
  std::uint32_t control_, reload_ = 0;
  bool counted_ = false;
};

// The six counters of the DWT, named by their offset from DWT_CTRL. Each follows a running total.
class Dwt {
 public:
  using Totals = std::array<std::uint32_t, 6>;  // Cycles, CPI, exception, sleep, LSU and fold.

  std::uint32_t read(Address offset, const Totals& totals) const;
  bool write(Address offset, Store store, const Totals& totals);  // False if the setting has no model.
  void set_powered(bool powered, const Totals& totals);           // DEMCR.TRCENA.

  bool needs_event_counts() const { return runs(1) || runs(4) || runs(5); }

 private:
  bool runs(unsigned counter) const { return powered_ && control_ & bit(counter == 0 ? 0 : 16 + counter); }
  std::uint32_t count(unsigned counter, const Totals& totals) const;
  void settle(const Totals& totals);

  Totals counts_{}, since_{};
  std::uint32_t control_ = 0;
  bool powered_ = false;
};

}  // namespace tickmark::sim::cortex_m
