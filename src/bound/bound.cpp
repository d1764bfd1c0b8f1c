#include "bound/bound.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bound/refinement.hpp"

namespace tickmark::bound {
namespace {

constexpr auto wait_state = static_cast<std::size_t>(timing::Reason::wait_state);

// Cache lines that were paid for in advance, less the refunds, show as wait states of the call itself.
void settle_payments(Bounds& bounds, Address call) {
  Cycles listed = 0;
  for (const auto& [address, cost] : bounds.worst_path) {
    for (const Cycles cycles : cost.by_reason) listed += cycles;
  }
  if (listed < bounds.worst) bounds.worst_path[call].by_reason[wait_state] += bounds.worst - listed;
  for (std::size_t turn = 0; turn < timing::reason_names.size() && listed > bounds.worst; ++turn) {
    for (auto& [address, cost] : bounds.worst_path) {
      Cycles& cycles = cost.by_reason[(wait_state + turn) % cost.by_reason.size()];
      const Cycles refund = std::min(cycles, listed - bounds.worst);
      cycles -= refund;
      listed -= refund;
    }
  }
}

void add_path(Bounds& bounds, const Pass& pass, Context& context) {
  std::map<Trace::Key, std::int64_t> loop_cycles;
  for (const auto [key, amount] : pass.worst_path) {
    const Timed* timed = context.steps.step_of(key);
    if (!timed) {
      loop_cycles[key] = amount;
      continue;
    }
    PathCost& cost = bounds.worst_path[timed->site->instruction.address];
    cost.mode = timed->site->instruction.mode;
    cost.executions += amount;
    for (std::size_t i = 0; i < cost.by_reason.size(); ++i)
      cost.by_reason[i] += amount * timed->step.by_reason[i];
  }
  settle_payments(bounds, context.subject.call);
  for (const auto& [header, loop] : pass.findings.loops) {
    const std::int64_t cycles = loop_cycles[Steps::key_of_loop(context.steps.number_of_loop(header))];
    if (cycles <= 0 && loop.rounds < 2) continue;
    LoopShare share{header, loop.rounds, static_cast<Cycles>(std::max<std::int64_t>(cycles, 0)),
                    loop.annotated};
    if (const auto source = context.annotations.source_of(*loop.routine, loop.index)) {
      share.file = source->file;
      share.line = source->loop->whole.begin.line;
    }
    bounds.loops.push_back(std::move(share));
  }
  std::ranges::stable_sort(bounds.loops, std::greater(), &LoopShare::cycles);
}

void add_assumptions(Bounds& bounds, const Findings& findings, const Annotations& annotations) {
  auto& list = bounds.assumptions;
  list = {
      "No interrupts or exceptions.", "No other bus master, such as DMA or a debugger.",
      "The call changes neither code and constants nor the clock and flash settings, and does not fault."};
  if (findings.used_floats) list.emplace_back("The FPU's modes are as start-up leaves them.");
  if (findings.stray_stores) {
    list.emplace_back(
        "A store to an unknown address spares saved registers, and the whole stack unless its pointer came "
        "from there.");
  }
  if (findings.routines_return)
    list.emplace_back("The compiler's arithmetic routines return for all operands.");
  for (const auto& [address, kind] : findings.faults) {
    list.emplace_back(
        fmt::format("No run reaches the fault at {} ({}).", annotations.place_of(address), name_of(kind)));
  }
  for (const Address function : findings.fatal_calls) {
    list.emplace_back(fmt::format("No run calls {}.", annotations.name_of(function)));
  }
  list.insert(list.end(), findings.annotations.begin(), findings.annotations.end());
  for (const Address header : findings.contradicted) {
    bounds.notes.push_back(fmt::format("The loop at {} can outrun its annotation, which was ignored there.",
                                       annotations.place_of(header)));
  }
}

// A bound must not rest on an annotation that the user's own arguments or code show to be too low.
Pass refine_until_consistent(Context& context, double effort) {
  const bool stated = std::ranges::all_of(context.subject.domains, &Domain::stated);
  for (;;) {
    Pass pass = refine(context, true, effort);
    if (stated && context.annotations.drop_outrun(pass.findings)) continue;
    if (!pass.findings.overruled) return pass;
    throw Obstacle{context.subject.function, "an annotation is too low for some of these arguments",
                   "Correct the annotation, or narrow the arguments."};
  }
}

}  // namespace

std::variant<Bounds, Obstacle> analyse(const Subject& subject, const Options& options,
                                       bool also_with_any_caches) {
  Context context(subject, options);
  Pass pass;
  try {
    pass = refine_until_consistent(context, options.effort);
  } catch (const Obstacle& obstacle) {
    return obstacle;
  }
  Bounds bounds{.best = pass.best,
                .worst = pass.worst,
                .stack_bytes = subject.stack_pointer - pass.lowest_stack_pointer};
  add_path(bounds, pass, context);
  add_assumptions(bounds, pass.findings, context.annotations);
  for (const Address header : context.waiting_loops) {
    bounds.assumptions.push_back(
        fmt::format("Whatever ends the wait at {} takes no cycles from the call, and spares its stack.",
                    context.annotations.place_of(header)));
  }
  if (subject.model.caches().empty()) return bounds;
  bounds.assumptions.emplace_back("The caches start empty, except for the warm bounds.");
  try {
    if (also_with_any_caches) {
      const Pass warm = refine(context, false, options.effort);
      bounds.with_any_caches = {warm.best, warm.worst};
    }
  } catch (const Obstacle& obstacle) {
    bounds.notes.push_back(fmt::format("There is no bound for warm caches: {}.", obstacle.problem));
  }
  return bounds;
}

}  // namespace tickmark::bound
