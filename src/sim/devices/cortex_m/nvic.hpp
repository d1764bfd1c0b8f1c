#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace tickmark::sim::cortex_m {

enum Exception : unsigned {
  thread_mode = 0,
  nmi = 2,
  hard_fault = 3,
  memory_fault = 4,
  bus_fault = 5,
  usage_fault = 6,
  sv_call = 11,
  pend_sv = 14,
  sys_tick = 15,
  first_interrupt = 16,
  exception_count = 256,
};

class ExceptionSet {
 public:
  bool has(unsigned exception) const { return words_[exception / 64] >> exception % 64 & 1; }
  void set(unsigned exception, bool member = true) {
    if (has(exception) == member) return;
    words_[exception / 64] ^= std::uint64_t{1} << exception % 64;
    size_ += member ? 1 : -1;
  }
  unsigned size() const { return size_; }

  // Visits the members that are also in `filter`, lowest first.
  template <class Visit>
  void each(const ExceptionSet& filter, Visit visit) const {
    for (unsigned i = 0, left = size_; left > 0; ++i) {
      for (auto rest = words_[i]; rest != 0; rest &= rest - 1, --left) {
        const unsigned exception = i * 64 + std::countr_zero(rest);
        if (filter.has(exception)) visit(exception);
      }
    }
  }

 private:
  std::array<std::uint64_t, exception_count / 64> words_{};
  unsigned size_ = 0;
};

// Which exception is due. A lower priority number is more urgent.
struct Nvic {
  static constexpr int thread_priority = 256;

  ExceptionSet enabled, pending, active;
  std::array<std::uint8_t, exception_count> priorities{};
  std::uint8_t priority_group = 0;  // AIRCR.PRIGROUP: the bits up to this one do not decide preemption.

  Nvic() {
    for (const auto exception : {nmi, hard_fault, sv_call, pend_sv, sys_tick}) enabled.set(exception);
  }

  int priority(unsigned exception) const {
    return exception <= hard_fault ? static_cast<int>(exception) - 4 : priorities[exception];
  }
  int group_of(int priority) const {
    return priority < 0 ? priority : priority & ~((2 << priority_group) - 1);
  }
  int group_priority(unsigned exception) const { return group_of(priority(exception)); }

  // The most urgent one that is pending and enabled, or thread_mode.
  unsigned first_pending() const { return most_urgent(pending, enabled); }

  int active_priority() const {
    const auto exception = most_urgent(active, active);
    return exception == thread_mode ? thread_priority : group_priority(exception);
  }

  unsigned active_count() const { return active.size(); }

 private:
  unsigned most_urgent(const ExceptionSet& set, const ExceptionSet& filter) const {
    unsigned best = thread_mode;
    set.each(filter, [&](unsigned exception) {
      if (best == thread_mode || priority(exception) < priority(best)) best = exception;
    });
    return best;
  }
};

}  // namespace tickmark::sim::cortex_m
