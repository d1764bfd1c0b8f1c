#include <algorithm>
#include <utility>

#include "sim/devices/cortex_m/core_system.hpp"

namespace tickmark::sim::cortex_m {

Cycles CoreSystem::attend() {
  try {
    if (std::exchange(state_.owes_lazy_save, false))
      charge(timing::Event::lazy_float_save, cpu_.pc, cpu_.mode);
    if (state_.wants_reset) throw Fault{FaultKind::system_reset, cpu_.pc};
    if (state_.watchdog_expires <= cpu_.now) throw Fault{FaultKind::watchdog_reset, cpu_.pc};
    catch_up(cpu_.now);
    if (state_.wants_sleep || cpu_.asleep) settle_sleep();
    while (const auto exception = cpu_.asleep ? thread_mode : due_exception()) {
      take(exception);
      catch_up(cpu_.now);
    }
  } catch (Fault& fault) {
    fault.pc = cpu_.pc;
    const bool resets = fault.kind == FaultKind::system_reset || fault.kind == FaultKind::watchdog_reset;
    if (!resets || !deliver(fault)) stop_with(fault);
    return cpu_.now;
  }
  return next_deadline();
}

void CoreSystem::pend(unsigned exception, Cycles at) {
  state_.nvic.enabled.set(exception % exception_count);
  state_.scheduled_exception = exception % exception_count;
  state_.scheduled_at = at;
}

bool CoreSystem::can_be_interrupted() const {
  const auto preempts = [&](unsigned exception) {
    return state_.nvic.enabled.has(exception) && state_.nvic.group_priority(exception) < execution_priority();
  };
  return due_exception() != thread_mode || state_.watchdog_expires != never ||
         (state_.scheduled_at != never && preempts(state_.scheduled_exception)) ||
         (state_.systick.next_interrupt() != never && preempts(sys_tick)) ||
         std::ranges::any_of(state_.lines, [&](const Line& line) {
           return line.rises_at != never && preempts(line.exception);
         });
}

void CoreSystem::drive_interrupt(unsigned interrupt, Cycles rises_at, Cycles at) {
  const auto exception = first_interrupt + interrupt;
  if (exception >= exception_count) return;
  catch_up(at);
  auto line = std::ranges::find(state_.lines, exception, &Line::exception);
  if (line == state_.lines.end()) line = state_.lines.insert(line, {exception});
  line->high &= rises_at <= at;
  line->rises_at = line->high ? never : rises_at;
}

// Makes pending whatever has asked for the core by that cycle.
void CoreSystem::catch_up(Cycles at) {
  if (state_.systick.catch_up(at)) make_pending(sys_tick);
  for (auto& line : state_.lines) {
    if (line.rises_at > at) continue;
    line = {line.exception, never, true};
    make_pending(line.exception);
  }
  if (state_.scheduled_at <= at) {
    state_.scheduled_at = never;
    make_pending(state_.scheduled_exception);
  }
}

void CoreSystem::make_pending(unsigned exception) {
  if (state_.scr & scr_sevonpend && !state_.nvic.pending.has(exception)) state_.event = true;
  state_.nvic.pending.set(exception);
}

// A line that is still high asks again once its handler has returned or its pending bit was cleared.
void CoreSystem::resample_lines() {
  for (const auto& line : state_.lines) {
    if (line.high && !state_.nvic.active.has(line.exception)) make_pending(line.exception);
  }
}

Cycles CoreSystem::next_deadline() const {
  auto deadline = std::min(state_.watchdog_expires, state_.scheduled_at);
  // Further wraps change nothing while the last is pending, so a masked SysTick costs no time.
  if (!state_.nvic.pending.has(sys_tick)) deadline = std::min(deadline, state_.systick.next_interrupt());
  for (const auto& line : state_.lines) deadline = std::min(deadline, line.rises_at);
  return deadline;
}

int CoreSystem::priority_without_primask() const {
  auto priority = state_.nvic.active_priority();
  if (state_.basepri != 0)
    priority = std::min(priority, state_.nvic.group_of(static_cast<int>(state_.basepri)));
  return state_.faultmask ? std::min(priority, -1) : priority;
}

int CoreSystem::execution_priority() const {
  return state_.primask ? std::min(priority_without_primask(), 0) : priority_without_primask();
}

unsigned CoreSystem::preempting_exception() const {
  const auto exception = state_.nvic.first_pending();
  const bool preempts =
      exception != thread_mode && state_.nvic.group_priority(exception) < execution_priority();
  return preempts ? exception : thread_mode;
}

// Deep sleep stops clocks in ways of each chip's own.
void CoreSystem::wait(Sleep sleep) {
  constexpr Address scr = 0xE000ED10;
  if (sleep == Sleep::until_event && std::exchange(state_.event, false)) return;
  if (state_.scr & scr_sleepdeep) throw Fault{FaultKind::unmodelled_setting, scr};
  state_.sleep = sleep;
  state_.wants_sleep = true;
}

bool CoreSystem::should_wake() {
  if (state_.sleep == Sleep::until_event) return std::exchange(state_.event, false) || due_exception();
  const auto exception = state_.nvic.first_pending();
  return exception != thread_mode && state_.nvic.group_priority(exception) < priority_without_primask();
}

void CoreSystem::settle_sleep() {
  state_.wants_sleep = false;
  const bool was_asleep = std::exchange(cpu_.asleep, !should_wake());
  if (!was_asleep || cpu_.asleep) return;
  machine_.charge(timing::Event::wake, cpu_.pc);
  catch_up(cpu_.now);
}

}  // namespace tickmark::sim::cortex_m
