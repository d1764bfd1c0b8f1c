#pragma once

#include <vector>

#include "isa/thumb/thumb.hpp"
#include "sim/devices/cortex_m/counters.hpp"
#include "sim/devices/cortex_m/nvic.hpp"
#include "sim/devices/cortex_m/peripheral.hpp"
#include "sim/devices/cortex_m/processor.hpp"
#include "sim/devices/cortex_m/semihosting.hpp"

namespace tickmark::sim::cortex_m {

namespace thumb = isa::thumb;

// Register bits, with the names that the Armv7-M Architecture Reference Manual gives them.
constexpr std::uint32_t control_npriv = bit(0), control_spsel = bit(1), control_fpca = bit(2);
constexpr std::uint32_t ccr_nonbasethrdena = bit(0), ccr_usersetmpend = bit(1), ccr_unalign_trp = bit(3),
                        ccr_div_0_trp = bit(4), ccr_bfhfnmign = bit(8), ccr_stkalign = bit(9);
constexpr std::uint32_t scr_sleeponexit = bit(1), scr_sleepdeep = bit(2), scr_sevonpend = bit(4);
constexpr std::uint32_t fpccr_lspact = bit(0), fpccr_lspen = bit(30), fpccr_aspen = bit(31);
constexpr std::uint32_t fpscr_modes = 0x07C00000;

constexpr isa::Mode it_state_of(std::uint32_t xpsr) { return field(xpsr, 10, 6) << 2 | field(xpsr, 25, 2); }

// A peripheral's level-sensitive request.
struct Line {
  unsigned exception = 0;
  Cycles rises_at = never;
  bool high = false;
};

enum class Sleep : std::uint8_t { until_interrupt, until_event };

// What a system reset starts afresh.
struct CoreState {
  Nvic nvic;
  SysTick systick{1};
  std::vector<Line> lines;
  Cycles watchdog_expires = never;
  unsigned scheduled_exception = 0;
  Cycles scheduled_at = never;

  unsigned ipsr = thread_mode;
  std::uint32_t other_sp = 0;  // The stack pointer that is not in use.
  std::uint32_t control = 0, basepri = 0;
  bool primask = false, faultmask = false;

  Sleep sleep = Sleep::until_interrupt;
  bool wants_sleep = false, event = false, wants_reset = false, owes_lazy_save = false;

  std::uint32_t vtor = 0, scr = 0, ccr = ccr_stkalign, cfsr = 0, hfsr = 0, mmfar = 0, bfar = 0;
  std::uint32_t cpacr = 0, fpccr = fpccr_aspen | fpccr_lspen, fpcar = 0, fpdscr = 0;
};

// What only power-on starts afresh.
struct LastingState {
  Dwt dwt;
  std::uint32_t demcr = 0, itm_tcr = 0, itm_ter = 0, dbgmcu_cr = 0;
  std::uint32_t vector_catch = 0;  // DEMCR as a debugger last wrote it.
  std::uint64_t exceptions_taken = 0;
  Cycles exception_cycles = 0;
  std::optional<Fault> delivered_fault;
  Semihosting semihosting;
};

struct SystemState : CoreState, LastingState {};

class CoreSystem final : public Stateful<Processor, SystemState>, private Wiring {
 public:
  explicit CoreSystem(Machine& machine);

  // core_system.cpp: reset, requests, special registers and the FPU's context.
  void reset() override;
  std::uint32_t serve(std::uint32_t request, std::uint32_t a, std::uint32_t b) override;
  std::uint32_t special(Special which) const override;
  void set_special(Special which, std::uint32_t value) override;
  std::uint32_t xpsr() const override;
  void set_xpsr(std::uint32_t value) override;
  std::uint32_t debug_read(Address address, unsigned bytes) override;
  void debug_write(Address address, unsigned bytes, std::uint32_t value) override;
  void stand_in_for_startup(Address vector_table) override;
  void open_float_context() override;
  std::uint64_t exceptions_taken() const override { return state_.exceptions_taken; }
  Cycles exception_cycles() const override { return state_.exception_cycles; }
  std::optional<Fault> delivered_fault() const override { return state_.delivered_fault; }

  // interrupts.cpp: what is due, and sleep.
  Cycles attend() override;
  void pend(unsigned exception, Cycles at) override;
  bool can_be_interrupted() const override;

  // exceptions.cpp: entry, return and faults.
  std::optional<Cycles> leave_through(Address pc) override;
  bool deliver(const Fault& fault) override;

 private:
  class ControlSpace;  // control_space.cpp: the registers on the private peripheral bus.
  void attach_control_space();

  void reset_system();
  void change_masks(std::uint32_t masks, bool disable);
  void call_supervisor();
  void halt_or_serve_host(std::uint32_t immediate);
  void use_float();
  void update_float_gate();
  void apply_traps();
  void select_stack(unsigned ipsr, std::uint32_t control);
  bool is_privileged() const { return state_.ipsr != thread_mode || !(state_.control & control_npriv); }
  bool uses_process_stack() const { return state_.control & control_spsel; }
  bool may_use_float() const;
  std::uint32_t priority_mask() const;

  void drive_interrupt(unsigned interrupt, Cycles rises_at, Cycles at) override;
  void expire_watchdog_at(Cycles at) override { state_.watchdog_expires = at; }
  void catch_up(Cycles at);
  void make_pending(unsigned exception);
  void resample_lines();
  Cycles next_deadline() const;
  int priority_without_primask() const;
  int execution_priority() const;
  unsigned due_exception() const { return state_.nvic.pending.size() ? preempting_exception() : thread_mode; }
  unsigned preempting_exception() const;
  void wait(Sleep sleep);
  bool should_wake();
  void settle_sleep();

  void take(unsigned exception);
  std::uint32_t push_frame();
  void start_handler(unsigned exception, timing::Event event, std::uint32_t exc_return);
  Cycles return_from_exception(std::uint32_t exc_return);
  bool is_valid_return(std::uint32_t exc_return) const;
  void pop_frame(std::uint32_t exc_return);
  void save_float_registers(Address address);
  unsigned escalate(unsigned exception);
  bool has_handler(unsigned exception) const;
  void charge(timing::Event event, Address resume, isa::Mode mode);
  void stop_with(Fault fault);
  void pop_words(Address address, std::span<std::uint32_t> words) const;

  Machine& machine_;
  Cpu& cpu_;
  const bool is_armv6m_, has_fpu_;
  const target::Settings settings_after_reset_;
  std::vector<Peripheral*> peripherals_;
  bool by_debugger_ = false;
};

}  // namespace tickmark::sim::cortex_m
