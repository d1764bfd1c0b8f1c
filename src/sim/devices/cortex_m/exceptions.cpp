#include <algorithm>
#include <array>

#include "sim/devices/cortex_m/core_system.hpp"

namespace tickmark::sim::cortex_m {
namespace {

using timing::Event;

constexpr std::uint32_t return_to_process_stack = bit(2), return_to_thread = bit(3),
                        return_without_float = bit(4);
constexpr std::uint32_t exc_return_base = 0xFFFFFFE1;
constexpr std::uint32_t frame_was_padded = bit(9);  // In the stacked xPSR.
constexpr unsigned basic_frame_bytes = 0x20, float_frame_bytes = 0x68;
constexpr std::uint32_t hfsr_forced = bit(30), cfsr_bfarvalid = bit(15);
constexpr std::uint32_t demcr_vc_corereset = bit(0), demcr_vc_harderr = bit(10);

using Frame = std::array<std::uint32_t, 8>;        // r0 to r3, r12, lr, the return address and xPSR.
using FloatFrame = std::array<std::uint32_t, 17>;  // s0 to s15 and FPSCR.

struct FaultRoute {
  unsigned exception = thread_mode;
  std::uint32_t status = 0;  // In CFSR.
};

// The kinds with no route are limits of the simulator or of the user, which firmware must not hide.
FaultRoute route_of(const Fault& fault, bool in_handler) {
  switch (fault.kind) {
    case FaultKind::undefined_instruction: return {usage_fault, bit(16)};
    case FaultKind::invalid_state:
      return {usage_fault, in_handler && fault.pc >> 28 == 0xF ? bit(18) : bit(17)};
    case FaultKind::fpu_disabled: return {usage_fault, bit(19)};
    case FaultKind::unaligned_access: return {usage_fault, bit(24)};
    case FaultKind::divide_by_zero: return {usage_fault, bit(25)};
    case FaultKind::not_executable: return {memory_fault, bit(0)};
    case FaultKind::unmapped_access:
    case FaultKind::read_only_write:
      return {bus_fault, fault.address == fault.pc ? bit(8) : bit(9) | cfsr_bfarvalid};
    default: return {};
  }
}

}  // namespace

void CoreSystem::take(unsigned exception) {
  const bool saves_float = state_.control & control_fpca && !(state_.fpccr & fpccr_lspen);
  const auto exc_return = push_frame();
  start_handler(exception, saves_float ? Event::exception_entry_with_float : Event::exception_entry,
                exc_return);
}

// Returns the EXC_RETURN that will undo it.
std::uint32_t CoreSystem::push_frame() {
  auto& r = cpu_.slots;
  const bool with_float = state_.control & control_fpca;
  const bool padded = (with_float || state_.ccr & ccr_stkalign) && r[thumb::sp] & 4;
  const Address frame =
      r[thumb::sp] - (with_float ? float_frame_bytes : basic_frame_bytes) - (padded ? 4 : 0);
  machine_.write_words(frame, Frame{r[0], r[1], r[2], r[3], r[12], r[thumb::lr], cpu_.pc & ~1U,
                                    xpsr() | (padded ? frame_was_padded : 0)});
  r[thumb::sp] = frame;

  if (with_float && state_.fpccr & fpccr_lspen) {
    state_.fpcar = frame + basic_frame_bytes;
    state_.fpccr |= fpccr_lspact;
  } else if (with_float) {
    save_float_registers(frame + basic_frame_bytes);
  }
  return exc_return_base | (with_float ? 0 : return_without_float) |
         (state_.ipsr == thread_mode ? return_to_thread : 0) |
         (uses_process_stack() ? return_to_process_stack : 0);
}

void CoreSystem::save_float_registers(Address address) {
  FloatFrame frame;
  std::copy_n(&cpu_.slots[thumb::s0], 16, frame.begin());
  frame.back() = thumb::read_fpscr(cpu_.slots);
  machine_.write_words(address, frame);
}

void CoreSystem::start_handler(unsigned exception, Event event, std::uint32_t exc_return) {
  std::uint32_t vector = 0;
  pop_words(state_.vtor + 4 * exception, {&vector, 1});
  state_.nvic.pending.set(exception, false);
  state_.nvic.active.set(exception);
  state_.event = true;
  ++state_.exceptions_taken;
  cpu_.slots[thumb::lr] = exc_return;
  cpu_.slots[thumb::exclusive] = 0;
  charge(event, thumb::pc_of_pointer(vector), 0);  // Its cost depends on the stack that took the frame.
  select_stack(exception, state_.control & control_npriv);
}

std::optional<Cycles> CoreSystem::leave_through(Address pc) {
  if (state_.ipsr == thread_mode || pc >> 28 != 0xF) return std::nullopt;
  const auto exc_return = thumb::pc_of_pointer(pc);
  try {
    if (!is_valid_return(exc_return)) throw Fault{FaultKind::invalid_state, exc_return};
    return return_from_exception(exc_return);
  } catch (Fault& fault) {
    fault.pc = pc;
    if (fault.kind != FaultKind::invalid_state || !deliver(fault)) stop_with(fault);
  }
  return cpu_.now;
}

bool CoreSystem::is_valid_return(std::uint32_t exc_return) const {
  constexpr auto choices = return_to_process_stack | return_to_thread | return_without_float;
  if ((exc_return & ~choices) != exc_return_base || !state_.nvic.active.has(state_.ipsr)) return false;
  if (!has_fpu_ && !(exc_return & return_without_float)) return false;
  const bool nested = state_.nvic.active_count() > 1;
  if (exc_return & return_to_thread) return !nested || state_.ccr & ccr_nonbasethrdena;
  return nested && !(exc_return & return_to_process_stack);
}

// Gives the next deadline.
Cycles CoreSystem::return_from_exception(std::uint32_t exc_return) {
  catch_up(cpu_.now);
  state_.nvic.active.set(state_.ipsr, false);
  if (state_.ipsr != nmi) state_.faultmask = false;
  resample_lines();
  if (const auto next = due_exception()) {
    start_handler(next, Event::tail_chain, exc_return);
    return cpu_.now;
  }

  pop_frame(exc_return);
  state_.event = true;
  cpu_.slots[thumb::exclusive] = 0;
  if (state_.ipsr == thread_mode && state_.scr & scr_sleeponexit) wait(Sleep::until_interrupt);
  return state_.wants_sleep ? cpu_.now : next_deadline();
}

void CoreSystem::pop_frame(std::uint32_t exc_return) {
  auto& r = cpu_.slots;
  const bool with_float = !(exc_return & return_without_float);
  const bool to_process_stack = exc_return & return_to_process_stack;
  const Address address = to_process_stack ? state_.other_sp : r[thumb::sp];
  Frame frame;
  pop_words(address, frame);

  // A lazy save that never happened leaves the registers as they were.
  const bool restores_float = with_float && !(state_.fpccr & fpccr_lspact);
  if (restores_float) {
    FloatFrame floats;
    pop_words(address + basic_frame_bytes, floats);
    std::copy_n(floats.begin(), 16, &r[thumb::s0]);
    thumb::write_fpscr(r, floats.back());
  }
  if (with_float) state_.fpccr &= ~fpccr_lspact;

  const auto psr = frame[7];
  select_stack(exc_return & return_to_thread ? thread_mode : psr % exception_count,
               (state_.control & control_npriv) | (to_process_stack ? control_spsel : 0) |
                   (with_float ? control_fpca : 0));
  std::copy_n(frame.begin(), 4, r.begin());
  r[12] = frame[4];
  r[thumb::lr] = frame[5];
  thumb::write_apsr(r, psr);
  charge(restores_float ? Event::exception_return_with_float : Event::exception_return,
         thumb::pc_of_pointer((frame[6] & ~1U) | field(psr, 24, 1)), is_armv6m_ ? 0 : it_state_of(psr));
  r[thumb::sp] =
      address + (with_float ? float_frame_bytes : basic_frame_bytes) + (psr & frame_was_padded ? 4 : 0);
}

bool CoreSystem::deliver(const Fault& fault) {
  if (!machine_.options().deliver_faults) return false;
  if (fault.kind == FaultKind::system_reset || fault.kind == FaultKind::watchdog_reset) {
    state_.delivered_fault = fault;
    reset_system();
    if (state_.vector_catch & demcr_vc_corereset) machine_.stop({Stop::Kind::breakpoint});
    return true;
  }
  const auto route = route_of(fault, state_.ipsr != thread_mode);
  const auto exception = route.exception == thread_mode ? thread_mode : escalate(route.exception);
  const bool caught = exception == hard_fault && state_.vector_catch & demcr_vc_harderr;
  if (exception == thread_mode || !(caught || has_handler(exception))) return false;
  try {
    take(exception);
  } catch (const Fault&) {
    return false;  // With no stack for the handler, the first fault is the one worth telling.
  }
  state_.cfsr |= route.status;
  if (route.status & cfsr_bfarvalid) state_.bfar = fault.address;
  state_.delivered_fault = fault;
  if (caught) machine_.stop({Stop::Kind::breakpoint});
  return true;
}

// The handler that a synchronous exception gets: its own, HardFault's, or none if the core locks up.
unsigned CoreSystem::escalate(unsigned exception) {
  const auto& nvic = state_.nvic;
  if (nvic.enabled.has(exception) && nvic.group_priority(exception) < execution_priority()) return exception;
  state_.hfsr |= hfsr_forced;
  return nvic.priority(hard_fault) < execution_priority() ? hard_fault : thread_mode;
}

// A default handler branches to itself or is undefined. The fault says more than either would.
bool CoreSystem::has_handler(unsigned exception) const {
  constexpr std::array<std::uint8_t, 2> branch_to_self{0xFE, 0xE7}, undefined{0x00, 0xDE};
  std::uint32_t vector = 0;
  std::array<std::uint8_t, 2> first{};
  return machine_.peek(state_.vtor + 4 * exception, {reinterpret_cast<std::uint8_t*>(&vector), 4}) &&
         vector & 1 && machine_.peek(vector - 1, first) && first != branch_to_self && first != undefined;
}

void CoreSystem::charge(Event event, Address resume, isa::Mode mode) {
  const auto start = cpu_.now;
  cpu_.mode = mode;
  machine_.charge(event, resume);
  state_.exception_cycles += cpu_.now - start;
}

void CoreSystem::stop_with(Fault fault) { machine_.stop({.kind = Stop::Kind::fault, .fault = fault}); }

void CoreSystem::pop_words(Address address, std::span<std::uint32_t> words) const {
  if (!machine_.peek(address, {reinterpret_cast<std::uint8_t*>(words.data()), words.size_bytes()})) {
    throw Fault{FaultKind::unmapped_access, address};
  }
}

}  // namespace tickmark::sim::cortex_m
