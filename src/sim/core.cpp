#include "sim/core.hpp"

#include <algorithm>

namespace tickmark::sim {

Core::Core(const target::Chip& chip, Options options) : board(chip, std::move(options)) {}

Stop Core::run(Cycles limit) {
  while (true) {
    try {
      if (board.cpu.now >= board.deadline) attend();
      if (!board.stop && !carry_on(limit)) fetch_and_run(limit);
    } catch (const Fault& fault) {
      raise(fault);
    }
    if (board.stop) return take_stop();
  }
}

// The quick way, for the two stretches of generated code that each interrupt brings.
inline bool Core::carry_on(Cycles limit) {
  const Cpu& cpu = board.cpu;
  const Cycles until = std::min(board.deadline, limit);
  if (!jit || board.observer || cpu.asleep || cpu.now >= until || !jit->carry_on(until)) return false;
  if (!board.memory.region_at(cpu.pc) && cpu.now < std::min(board.deadline, limit) && !board.stop)
    leave_through_pc();
  return true;
}

void Core::fetch_and_run(Cycles limit) {
  const Cpu& cpu = board.cpu;
  Site* site = cpu.asleep ? nullptr : fetch();
  if (site && site->breakpoint) {
    board.stop = {Stop::Kind::breakpoint};
  } else if (cpu.now >= limit) {
    board.stop = {Stop::Kind::limit};
  } else if (site && jit && !board.observer) {
    jit->run(*site, std::max(std::min(board.deadline, limit), cpu.now + 1));
  } else if (site) {
    interpreter.execute(*site);
  } else if (!cpu.asleep) {
    leave_through_pc();
  } else if (board.deadline >= never) {
    board.stop = {Stop::Kind::asleep};
  } else {
    sleep_until(std::min(board.deadline, limit));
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

inline void Core::attend() {
  board.parts_touched = true;
  if (next_settings) apply_next_settings();
  board.deadline = board.system->attend();
}

void Core::apply_next_settings() {
  if (next_settings) apply(*std::exchange(next_settings, std::nullopt));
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
  board.parts_touched = true;
  const auto deadline = board.system->leave_through(pc);
  if (!deadline) throw Fault{pc % 2 ? FaultKind::invalid_state : FaultKind::not_executable, pc};
  board.deadline = std::min(board.deadline, *deadline);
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
  Cpu& cpu = board.cpu;
  const Address stack = cpu.slots[board.stack_pointer], from = cpu.pc;
  timing::Facts facts{.target = resume, .zone = board.zone_of(stack)};
  Leg& leg = board.resolve_misses(facts, stack, [&](const timing::Facts& known) -> Leg& {
    return board.waypoints.leg(*board.model, cpu.pipeline, event, known);
  });
  board.advance(leg.step, stack);
  cpu.pc = resume;
  board.waypoints.passed(leg, cpu);
  exceptions_taken += timing::starts_handler(event);
  if (jit && timing::enters_exception(event)) jit->note_interruption(from);
  if (jit && timing::returns_from_exception(event)) jit->note_return(resume);
  if (board.observer || board.profiler) report(event, leg.step, from);
}

void Core::report(timing::Event event, const timing::Step& step, Address from) {
  const Cpu& cpu = board.cpu;
  const Cycles start = cpu.now - step.cycles;
  if (board.observer) board.observer->on_event(event, step, start);
  if (!board.profiler) return;
  board.profiler->add_event(cpu.pc, cpu.mode, step.by_reason);
  if (timing::returns_from_exception(event)) board.profiler->leave_exception(cpu.now);
  if (event == timing::Event::tail_chain) board.profiler->leave_exception(start);
  if (timing::starts_handler(event))
    board.profiler->follow({Profiler::Transfer::exception, from, cpu.pc, from}, start);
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
