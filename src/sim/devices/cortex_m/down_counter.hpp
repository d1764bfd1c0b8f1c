#pragma once

#include <cstdint>

#include "base/types.hpp"

namespace tickmark::sim::cortex_m {

// Counts down to 0 and takes its reload value on the tick after, as SysTick and Timer32 do.
// With a reload value of 0 it stays there.
class DownCounter {
 public:
  std::uint32_t value(Cycles at) const {
    const auto ticks = ticks_until(at);
    if (ticks <= start_) return start_ - static_cast<std::uint32_t>(ticks);
    return reload_ - static_cast<std::uint32_t>((ticks - start_ - 1) % period());
  }

  // The first cycle after `at` in which it goes from 1 to 0.
  Cycles next_zero(Cycles at) const {
    if (!running_) return never;
    const auto ticks = ticks_until(at);
    if (ticks < start_) return since_ + Cycles{start_} * divider_;
    if (reload_ == 0) return never;
    return since_ + (start_ + ((ticks - start_) / period() + 1) * period()) * divider_;
  }

  // The same, given an earlier such cycle since the last change. It seldom needs a division.
  Cycles next_zero(Cycles at, Cycles earlier_zero) const {
    const Cycles next = earlier_zero + period() * divider_;
    return reload_ != 0 && next > at ? next : next_zero(at);
  }

  void load(std::uint32_t value, Cycles at) {
    since_ += ticks_until(at) * divider_;
    start_ = value;
  }

  // Keeps the present value, and the divider's phase if the counter goes on at the same rate.
  void configure(bool running, std::uint32_t divider, std::uint32_t reload, Cycles at) {
    load(value(at), at);
    if (!running_ || divider != divider_) since_ = at;
    running_ = running;
    divider_ = divider;
    reload_ = reload;
  }

 private:
  Cycles period() const { return Cycles{reload_} + 1; }
  Cycles ticks_until(Cycles at) const { return running_ && at > since_ ? (at - since_) / divider_ : 0; }

  Cycles since_ = 0;
  std::uint32_t start_ = 0, reload_ = 0, divider_ = 1;
  bool running_ = false;
};

}  // namespace tickmark::sim::cortex_m
