#include <fmt/core.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "measure/backend.hpp"
#include "measure/sweep/constant_time.hpp"
#include "measure/sweep/sweep.hpp"

namespace tickmark::measure {
namespace {

std::optional<result::Statistics> cold_counts(const Variant& variant, const Call& call,
                                              Inputs::Coverage coverage) {
  PreparedMachine prepared(variant, call, true);
  return sweep(prepared, Inputs(call, variant.request().seed, coverage), false).cycles;
}

// The linker moves the code, so a function that asks for alignment takes only the offsets that honour it.
void add_alignments(const Variant& variant, Inputs::Coverage coverage, result::Result& result) {
  const Request& request = variant.request();
  const unsigned line_bytes = variant.chip.flash.line_bytes;
  std::vector<Variant> moved(line_bytes / 2);
  run_in_parallel(moved.size(), request.threads(), [&](std::size_t i) {
    toolchain::Build plan = plan_build(variant.job);
    plan.placement.code_offset = 2 * i;
    moved[i] = {variant.job, plan.chip, plan.placement, toolchain::build(plan)};
  });
  for (const auto& one : moved) {
    const Call call = resolve_call(one, one.job.call);
    const unsigned offset = call.function.address % line_bytes;
    if (std::ranges::count(result.alignments, offset, &result::Alignment::offset) != 0) continue;
    if (const auto cycles = cold_counts(one, call, coverage)) result.alignments.push_back({offset, *cycles});
  }
  std::ranges::sort(result.alignments, {}, &result::Alignment::offset);
  if (result.alignments.size() < moved.size()) {
    result.notes.push_back(
        fmt::format("The alignment that {} asks for rules out the other offsets within {} bytes.",
                    result.name, line_bytes));
  }
}

class CallBackend : public Backend {
 public:
  result::Results measure(const Variant& variant) override {
    const Request& request = variant.request();
    const Call call = resolve_call(variant, variant.job.call);
    require_pointees(call);
    // One content of a buffer would say nothing about constant time.
    const auto coverage =
        request.constant_time ? Inputs::Coverage::sample_contents : Inputs::Coverage::sample;
    PreparedMachine prepared(variant, call);
    refuse_if_endless(prepared, Inputs::estimate(call, coverage));
    const Inputs inputs(call, request.seed, coverage);

    result::Result result = sweep(prepared, inputs, prepared.has_caches() && !request.cold);
    if (!result.worst) return {result};
    examine_extremes(prepared, inputs.at(result.worst->index), inputs.at(result.best->index), result);
    if (request.alignments && !interrupted()) add_alignments(variant, coverage, result);
    return {std::move(result)};
  }
};

}  // namespace

std::unique_ptr<Backend> make_call_backend(const Job&) { return std::make_unique<CallBackend>(); }

}  // namespace tickmark::measure
