// Interrupts, low-power modes and reset. The core decides on an interrupt in the last cycle of each
// instruction and in every cycle of sleep, from the requests and the GIE that hold during that cycle.

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/msp430/decoded.hpp"
#include "sim/devices/msp430/bus.hpp"

namespace tickmark::sim {
namespace msp430 {
namespace {

namespace core = isa::msp430;

constexpr Cycles longest_instruction = 6;

struct CoreState {
  std::uint32_t mode = 0, earlier_mode = 0;  // SR's mode bits from cycle `mode_since` on, and before it.
  Cycles mode_since = 0;
  Cycles restored_from = never;  // If a RETI has just changed them.
  Cycles restart_at = never;     // While the watchdog holds the chip in reset.
};

class Msp430System final : public Stateful<System, CoreState> {
 public:
  Msp430System(Machine& machine, Bus& bus) : machine_(machine), cpu_(machine.cpu()), bus_(bus) {}

  void reset() override {
    restart(false);
    cpu_.slots[core::debugger] = 1;
  }

  std::uint32_t serve(std::uint32_t request, std::uint32_t a, std::uint32_t) override {
    if (request == core::restore_mode) state_.restored_from = cpu_.now + 2;
    if (request == core::halt) machine_.stop({Stop::Kind::marker});
    if (request == core::exit_program) {
      bus_.flush_console();
      machine_.stop({Stop::Kind::exited, a});
    }
    return 0;
  }

  Cycles attend() override {
    if (state_.restart_at != never) {
      if (cpu_.now < state_.restart_at) return state_.restart_at;
      restart(true);
    }
    if (state_.restored_from != never) adopt_mode(std::exchange(state_.restored_from, never));
    while (const Requests accepted = decide()) enter(std::bit_width(accepted) - 1);
    cpu_.asleep = state_.mode & core::cpu_off;
    if (reset_cuts_next_instruction()) throw Fault{FaultKind::watchdog_reset, cpu_.pc};
    return next_deadline();
  }

  std::optional<Cycles> leave_through(Address) override { return std::nullopt; }

  // The MSP430 has no fault handlers.
  bool deliver(const Fault& fault) override {
    if (fault.kind != FaultKind::watchdog_reset) return false;
    const Cycles start = bus_.watchdog_bite() + 1;
    const Cycles length = bus_.is_ti() ? 4 : 8;  // SLAU049F, table 3-14; measured on the RTL.
    bus_.requests_in(start);
    if (const auto& report = machine_.options().board_change) report(start, "watchdog reset");
    state_.restart_at = start + length;
    cpu_.asleep = true;
    return true;
  }

 private:
  static Requests unmasked(Requests requests, std::uint32_t mode) {
    return mode & core::gie ? requests : requests & 1 << nmi_interrupt;
  }

  Address vector(unsigned interrupt) { return machine_.read(vector_of(interrupt), 2) & 0xFFFE; }

  void restart(bool by_watchdog) {
    std::fill_n(cpu_.slots.begin(), 16, 0);
    core::write_sr(cpu_.slots, 0);
    cpu_.asleep = false;
    state_ = {};
    bus_.reset(cpu_.now, by_watchdog);
    machine_.jump_to(vector(reset_interrupt));
  }

  // Takes note of a change that an instruction or a debugger has made to SR.
  void adopt_mode(Cycles from) {
    const std::uint32_t mode = cpu_.slots[core::mode_bits];
    if (mode == state_.mode) return;
    state_.earlier_mode = std::exchange(state_.mode, mode);
    state_.mode_since = from;
    bus_.gate_smclk(mode & core::scg1, from);
  }

  // What the core accepted in the cycle that has just ended.
  Requests decide() {
    const Cycles cycle = std::max<Cycles>(cpu_.now, 1) - 1;
    if (cycle >= bus_.watchdog_bite()) throw Fault{FaultKind::watchdog_reset, cpu_.pc};
    const Requests requests = bus_.requests_in(cycle);
    adopt_mode(cpu_.now);
    return unmasked(requests, cycle >= state_.mode_since ? state_.mode : state_.earlier_mode);
  }

  // The entry pushes the pc in its second cycle, clears SR in its third and pushes the old SR in its fourth.
  void enter(unsigned interrupt) {
    const Cycles start = cpu_.now;
    const std::uint16_t status = core::read_sr(cpu_.slots);
    bus_.acknowledge(interrupt, start);
    core::write_sr(cpu_.slots, 0);
    adopt_mode(start + 3);
    push(cpu_.pc, start + 1);
    push(status, start + 3);
    const bool lingers = std::exchange(cpu_.asleep, false) && sleeps_before_branch();
    machine_.charge(timing::Event::exception_entry, vector(interrupt));
    if (lingers) machine_.charge(timing::Event::wake, cpu_.pc);
  }

  // openMSP430 has decoded the next instruction by the time it falls asleep. If that is a branch, the
  // cycle that it has booked for loading the pc is added to the interrupt's entry. Measured on the RTL.
  bool sleeps_before_branch() const {
    const core::Decoded next = core::decode(cpu_.pc, next_bytes());
    return next.format == core::Format::jump || next.op == core::Op::reti ||
           next.destination.is_register(core::pc);
  }

  std::array<std::uint8_t, 6> next_bytes() const {
    std::array<std::uint8_t, 6> bytes{};
    return machine_.peek(cpu_.pc, bytes) ? bytes : decltype(bytes){};
  }

  void push(std::uint16_t value, Cycles at) {
    std::uint32_t& sp = cpu_.slots[core::sp];
    sp = (sp - 2) & 0xFFFF;
    if (at <= bus_.watchdog_bite()) machine_.write(sp, 2, value);
  }

  // A reset loses an unfinished instruction's store, which comes in its last cycle. It wipes out anything
  // else that an instruction does, so the others can run to their end.
  bool reset_cuts_next_instruction() const {
    const Cycles bite = bus_.watchdog_bite();
    if (cpu_.asleep || cpu_.now + longest_instruction <= bite + 1) return false;
    const isa::Instruction next = machine_.model().decode(cpu_.pc, 0, next_bytes());
    const bool stores = std::ranges::count(next.code.nodes, ir::Op::store, &ir::Node::op) != 0;
    return stores && cpu_.now + machine_.model().ceiling(next) > bite + 1;
  }

  Cycles next_deadline() const {
    if (unmasked(bus_.latest_requests(), state_.mode)) return cpu_.now + 1;
    const Cycles bite = bus_.watchdog_bite();
    const Cycles near_reset =
        bite == never ? never : std::max(bite, longest_instruction) - longest_instruction;
    return std::max(std::min(bus_.next_change() + 1, near_reset), cpu_.now + 1);
  }

  Machine& machine_;
  Cpu& cpu_;
  Bus& bus_;
};

}  // namespace
}  // namespace msp430

std::unique_ptr<System> make_msp430_system(Machine& machine) {
  auto owned = std::make_unique<msp430::Bus>(machine.chip(), machine.options());
  msp430::Bus& bus = *owned;
  machine.attach({0, msp430::peripheral_space}, std::move(owned));
  return std::make_unique<msp430::Msp430System>(machine, bus);
}

}  // namespace tickmark::sim
