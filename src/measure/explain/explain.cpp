#include "measure/explain/explain.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "measure/backend.hpp"
#include "measure/benchmarks/benchmarks.hpp"
#include "measure/machine/firmware.hpp"
#include "measure/machine/raw_image.hpp"
#include "measure/sweep/sweep.hpp"

namespace tickmark::measure {
namespace {

using result::Result;

result::Explanation explain_input(PreparedMachine& prepared, const Input& input, Outcome& outcome) {
  prepared.load(input);
  start_explaining(prepared.machine(), prepared.variant());
  outcome = prepared.finish();
  auto explanation = finish_explaining(prepared.machine(), prepared.variant(), &prepared.call().site);
  explanation.args = prepared.call().describe(input);
  return explanation;
}

void set_only_sample(Result& result, const result::Sample& sample) {
  result.samples = {sample};
  result.worst = result.best = sample;
  result.histogram = {{sample.cycles, 1}};
  result.cycles = result::statistics_of(result.histogram);
}

// One input needs no sweep to find the slowest, so it runs only once.
std::optional<Result> explain_only_input(const Variant& variant) {
  const auto call = resolve_call(variant, variant.job.call);
  require_pointees(call);
  if (Inputs::estimate(call, Inputs::Coverage::sample) > 1) return {};
  const Inputs inputs(call, variant.request().seed);
  const auto input = inputs.at(0);
  PreparedMachine prepared(variant, call);
  auto result = blank_result(prepared);
  Outcome outcome;
  result.explanations = {explain_input(prepared, input, outcome)};
  if (outcome.failure) {
    result.faults = {prepared.fault(input, *outcome.failure)};
  } else {
    set_only_sample(result, {call.describe(input), outcome.cycles, prepared.returned()});
  }
  result.inputs = 1;
  result.exhaustive = inputs.exhaustive();
  result.stack_bytes = prepared.stack_bytes();
  return result;
}

// Firmware that faults or never ends is explained as far as it ran.
Result explain_firmware(const Variant& variant) {
  const auto machine = load_firmware(variant);
  auto result = blank_result(variant, variant.request().files.front().stem());
  start_explaining(*machine, variant);
  const auto ending = run_firmware(*machine, variant);
  result.explanations = {finish_explaining(*machine, variant)};
  result.inputs = 1;
  result.notes.insert(result.notes.end(), ending.notes.begin(), ending.notes.end());
  if (ending.status != 0)
    result.notes.push_back(fmt::format("The firmware ended with status {}.", ending.status));
  if (ending.fault) {
    result.faults = {*ending.fault};
  } else {
    set_only_sample(result, {{}, machine->cpu().now});
  }
  return result;
}

result::Results explain_job(const Job& job) {
  const auto backend = make_backend(job);
  const auto& request = *job.request;
  const bool whole = job.call.empty() && request.interrupt.empty();
  if (whole && is_raw_image(request.files.front())) return {explain_firmware(build_firmware(job))};
  const auto variant = whole ? build_variant(job, benchmarks::plan(job)) : backend->build(job);
  if (whole && !benchmarks::has_regions(variant.program())) return {explain_firmware(build_firmware(job))};
  if (!job.call.empty()) {
    if (auto result = explain_only_input(variant)) return {std::move(*result)};
  }
  return backend->measure(variant);
}

// Two calls of one function, with an input each, are held against each other.
void pair_up(Result& first, Result& second) {
  if (first.name != second.name || first.target != second.target || first.provenance != second.provenance)
    return;
  if (!first.cycles || !second.cycles || first.explanations.size() != 1 || second.explanations.size() != 1)
    return;
  const auto add = [](auto& slow, const auto& fast) {
    if (slow[0].cycles > fast[0].cycles) slow.push_back(fast[0]);
  };
  add(first.explanations, second.explanations);
  add(second.explanations, first.explanations);
}

}  // namespace

void add_explanations(PreparedMachine& prepared, const Input& slowest, const Input& fastest, Result& result) {
  Outcome outcome;
  result.explanations = {explain_input(prepared, slowest, outcome)};
  if (result.cycles && result.cycles->min == result.cycles->max) return;
  auto fast = explain_input(prepared, fastest, outcome);
  if (fast.cycles < result.explanations[0].cycles) result.explanations.push_back(std::move(fast));
}

result::Results explain(const Request& request) {
  if (request.files.empty())
    throw InputError("there is nothing to explain; give files, as in: tickmark explain f.c --call 'f(7)'");
  if (!request.input.empty() && (!request.calls.empty() || !request.interrupt.empty()))
    throw InputError("--input chooses among a benchmark's inputs; a call names its own, as in --call 'f(7)'");
  auto explaining = request;
  explaining.explain = explaining.cold = true;
  result::Results results;
  for (const auto& job : jobs_of(explaining)) {
    if (job.target == "host")
      throw InputError("only the simulator can explain cycles; choose a chip from `tickmark targets`");
    for (auto& result : explain_job(job)) results.push_back(std::move(result));
  }
  const auto has_input = [&](const Result& result) {
    return !result.explanations.empty() && result::to_text(result.explanations[0].args) == request.input;
  };
  if (!request.input.empty() && !interrupted() && std::ranges::none_of(results, has_input))
    throw InputError("no benchmark gave a count for the input {}; `tickmark run --format csv` lists them",
                     request.input);
  if (results.size() == 2) pair_up(results[0], results[1]);
  return results;
}

}  // namespace tickmark::measure
