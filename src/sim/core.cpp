#include "sim/core.hpp"

#include <algorithm>

namespace tickmark::sim {

Core::Core(const target::Chip& chip, Options options) : board(chip, std::move(options)) {}

Stop Core::run(Cycles limit) {
  Cpu& cpu = board.cpu;
  while (true) {
    try {
      if (cpu.now >= board.deadline) attend();
      if (board.stop) return take_stop();
      const bool translates = jit && !board.observer && !cpu.asleep && cpu.now < limit;
      const Cycles until = std::max(std::min(board.deadline, limit), cpu.now + 1);
      if (translates && jit->carry_on(until)) {
        if (board.stop) return take_stop();
        continue;
      }
      Site* site = cpu.asleep ? nullptr : fetch();
      if (site && site->breakpoint) return {Stop::Kind::breakpoint};
      if (cpu.now >= limit) return {Stop::Kind::limit};
      if (site && translates) {
        jit->run(*site, until);
      } else if (site) {
        interpreter.execute(*site);
      } else if (!cpu.asleep) {
        leave_through_pc();
      } else if (board.deadline >= never) {
        return {Stop::Kind::asleep};
      } else {
        sleep_until(std::min(board.deadline, limit));
      }
    } catch (const Fault& fault) {
      raise(fault);
    }
    if (board.stop) return take_stop();
  }
}

Stop Core::step() {
  const Cycles start = board.cpu.now;
  try {
    if (start >= board.deadline) attend();
    Site* site = board.cpu.asleep ? nullptr : fetch();
    if (!site && board.cpu.now == start) return run(start + 1);
    if (!board.stop && board.cpu.now == start) interpreter.execute(*site);
    if (!board.stop && !board.cpu.asleep && !fetch()) leave_through_pc();
  } catch (const Fault& fault) {
    raise(fault);
  }
  return board.stop ? take_stop() : Stop{Stop::Kind::limit};
}

std::size_t Core::run_ahead(const Batch& batch, std::size_t run) {
  const Cycles until = std::min(board.deadline, board.cpu.now + batch.limit);
  if (!jit || board.observer || board.profiler || board.cpu.asleep || board.cpu.now >= until) return run;
  try {
    if (fetch()) jit->run_ahead(batch, run, snapshot.cpu, until);
  } catch (const Fault& fault) {
    raise(fault);
  }
  return run;
}

void Core::attend() {
  board.parts_touched = true;
  if (next_settings) apply(*std::exchange(next_settings, std::nullopt));
  board.deadline = board.system->attend();
}

void Core::sleep_until(Cycles time) {
  Cpu& cpu = board.cpu;
  const Cycles length = std::max(time, cpu.now + 1) - cpu.now;
  if (board.profiler) board.profiler->add_sleep(cpu.pc, cpu.mode, length);
  cpu.now += length;
  cycles_asleep += length;
  board.parts_touched = true;
}

Site* Core::fetch() {
  constexpr std::size_t most_legs = 1 << 18;  // 100 MB or so.
  if (board.memory.code_changed()) forget_code();
  if (board.waypoints.legs() > most_legs) forget_waypoints();
  // An observer may hold on to the instructions that it is shown.
  const Cpu& cpu = board.cpu;
  Site* site = board.observer ? board.sites.at(*board.model, cpu.pc, cpu.mode)
                              : board.sites.for_one_run(*board.model, cpu.pc, cpu.mode);
  if (board.code_is_stale()) forget_translations();
  return site;
}

void Core::leave_through_pc() {
  const Address pc = board.cpu.pc;
  board.need_attention();
  if (board.system->leave_through(pc)) return;
  throw Fault{pc % 2 ? FaultKind::invalid_state : FaultKind::not_executable, pc};
}

void Core::raise(Fault fault) {
  fault.pc = board.cpu.pc;
  board.need_attention();
  try {
    if (board.options.deliver_faults && board.system->deliver(fault)) return;
  } catch (const Fault&) {
    // The handler could not be entered; the first fault is the one that explains why.
  }
  if (!board.stop) board.stop = Stop{.kind = Stop::Kind::fault, .fault = fault};
}

void Core::charge(timing::Event event, Address resume) {
  using timing::Event;
  Cpu& cpu = board.cpu;
  const Address stack = cpu.slots[board.stack_pointer], from = cpu.pc;
  const Cycles start = cpu.now;
  timing::Facts facts{.target = resume, .zone = board.zone_of(stack)};
  Leg& leg = board.resolve_misses(facts, stack, [&](const timing::Facts& known) -> Leg& {
    return board.waypoints.leg(*board.model, cpu.pipeline, event, known);
  });
  const timing::Step& step = leg.step;
  board.advance(step, stack);
  cpu.pc = resume;
  board.waypoints.passed(leg, cpu);
  const bool interrupts = timing::enters_exception(event), returns = timing::returns_from_exception(event);
  const bool enters = interrupts || event == Event::tail_chain;
  exceptions_taken += enters;
  if (jit && interrupts) jit->note_interruption(from);
  if (jit && returns) jit->note_return(resume);
  if (board.observer) board.observer->on_event(event, step, start);
  if (!board.profiler) return;
  board.profiler->add_event(resume, cpu.mode, step.by_reason);
  if (returns || event == Event::tail_chain) board.profiler->leave_exception(returns ? cpu.now : start);
  if (enters) board.profiler->follow({Profiler::Transfer::exception, from, resume, from}, start);
}

void Core::apply(const target::Settings& settings) {
  if (settings == board.chip.settings) return;
  target::Chip chip = board.chip;
  chip.settings = settings;
  auto model = timing::make_model(chip);
  forget_code();
  board.chip.settings = settings;
  board.model = std::move(model);
  board.memory.map(chip);
  board.caches.reshape(board.model->caches());
  board.recent_zone = {};
  board.cpu.pipeline = board.model->settled(board.cpu.pc);
  last_settled.reset();
}

void Core::forget_translations() {
  board.translations_stale = false;
  if (jit) jit->forget();
}

void Core::forget_waypoints() {
  forget_translations();
  board.waypoints = {};
}

void Core::forget_code() {
  forget_waypoints();
  board.sites.clear();
}

}  // namespace tickmark::sim
