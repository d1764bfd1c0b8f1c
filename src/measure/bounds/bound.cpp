#include "measure/bounds/bound.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "bound/bound.hpp"
#include "measure/backend.hpp"
#include "measure/explain/explain.hpp"
#include "measure/machine/helper_watch.hpp"

namespace tickmark::measure {
namespace {

result::Explanation path_of(const bound::Bounds& bounds, PreparedMachine& prepared) {
  sim::Profile profile;
  for (const auto& [address, cost] : bounds.worst_path) {
    profile.instructions[address] = {cost.mode, cost.executions, cost.by_reason};
  }
  return explain(profile, prepared.variant(), prepared.machine().model(), &prepared.call().site);
}

result::Bound describe(const bound::Bounds& bounds, PreparedMachine& prepared) {
  const Variant& variant = prepared.variant();
  result::Bound bound{
      .best = bounds.best,
      .worst = bounds.worst,
      .stack_bytes = bounds.stack_bytes,
      .assumptions = bounds.assumptions,
      .model_error = variant.chip.error.empty() ? "not measured against silicon" : variant.chip.error,
      .path = path_of(bounds, prepared)};
  if (bounds.with_any_caches) bound.warm = {bounds.with_any_caches->first, bounds.with_any_caches->second};
  for (const bound::LoopShare& loop : bounds.loops) {
    result::Location at = locate(variant.program(), loop.header);
    if (loop.line != 0) std::tie(at.file, at.line) = std::tie(loop.file, loop.line);
    bound.loops.push_back({at, loop.rounds, loop.cycles, loop.annotated});
  }
  return bound;
}

result::Obstacle describe(const bound::Obstacle& obstacle, const Variant& variant) {
  result::Location at = locate(variant.program(), obstacle.at);
  if (obstacle.line != 0) std::tie(at.file, at.line) = std::tie(obstacle.file, obstacle.line);
  return {at, obstacle.problem, obstacle.remedy};
}

void add_notes(const bound::Bounds& bounds, const Variant& variant, result::Result& result) {
  result.notes.insert(result.notes.end(), bounds.notes.begin(), bounds.notes.end());
  std::set<std::string> helpers;
  for (const auto& [entry, name] : helpers_of(variant.program())) {
    if (bounds.worst_path.contains(entry)) helpers.insert(name);
  }
  if (!result.cycles) note_helpers(helpers, result.notes);
}

result::Result bound_of(const Variant& variant) {
  const Call call = resolve_call(variant, variant.job.call);
  result::Result result = blank_result(variant, call.name);
  result.backend = "analysis";
  result.notes.insert(result.notes.end(), call.notes.begin(), call.notes.end());
  result.code_bytes = code_bytes(variant, call.function.address);
  add_bound(variant, call, result);
  if (result.bound) result.stack_bytes = result.bound->stack_bytes;
  if (variant.request().constant_time && !result.constant_time) result.constant_time.emplace();
  return result;
}

}  // namespace

void add_bound(const Variant& variant, const Call& call, result::Result& result) {
  const Request& request = variant.request();
  PreparedMachine prepared(variant, call, true);
  describe_settings(prepared.machine(), result);
  const auto outcome = bound::analyse(subject_of(prepared), request.bound, !request.cold);
  if (const auto* obstacle = std::get_if<bound::Obstacle>(&outcome)) {
    result.unbounded.push_back(describe(*obstacle, variant));
    return;
  }
  const auto& bounds = std::get<bound::Bounds>(outcome);
  if (result.cycles && result.cycles->max > bounds.worst) {
    result.unbounded.push_back({locate(variant.program(), call.function.address),
                                "a run took longer than the analysis allows, so an assumption does not hold",
                                "Check the annotations, and that no interrupt falls in the call."});
    return;
  }
  result.bound = describe(bounds, prepared);
  for (const Argument& argument : call.arguments) {
    if (argument.any && !argument.type.enumerators.empty())
      result.bound->assumptions.push_back(fmt::format("{} is one of its type's enumerators.", argument.name));
  }
  add_notes(bounds, variant, result);
  const bool refuted = result.cycles && result.cycles->min != result.cycles->max;
  if (request.constant_time && bounds.best == bounds.worst && !refuted) result.constant_time = {true, true};
}

result::Results static_bounds(const Request& request) {
  if (request.calls.empty())
    throw InputError("bound needs a call, as in: tickmark bound f.c --call 'f(0..100, any)'");
  if (std::ranges::count(request.targets, "host") > 0) {
    throw InputError(
        "there is no timing model of the host to prove a bound with; choose a chip from `tickmark targets`");
  }
  const std::vector<Variant> variants = build_variants(request);
  return measure_each(variants, [&](std::size_t i) { return result::Results{bound_of(variants[i])}; });
}

}  // namespace tickmark::measure
