#include "measure/backend.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "measure/benchmarks/benchmarks.hpp"
#include "measure/call/call.hpp"
#include "measure/machine/firmware.hpp"
#include "measure/sweep/checkpoint.hpp"
#include "measure/sweep/constant_time.hpp"
#include "measure/sweep/cross_check.hpp"

namespace tickmark::measure {
namespace {

using Factory = std::unique_ptr<Backend> (*)(const Job&);

Factory factory_for(const Job& job) {
  const Request& request = *job.request;
  if (job.target == "host") return make_host_backend;
  if (!request.board.serial.empty()) return make_serial_backend;
  if (!request.board.probe.empty()) return make_probe_backend;
  if (!request.interrupt.empty()) return make_interrupt_backend;
  if (job.call.empty()) return make_benchmark_backend;
  return request.timer.empty() ? make_call_backend : make_timer_backend;
}

void check_options(const Job& job) {
  const Request& request = *job.request;
  if (request.files.empty() && job.call.empty() && request.board.serial.empty()) {
    throw InputError(
        "there is nothing to measure; give files and a call, as in: tickmark run f.c --call 'f(0..9)'");
  }
  const bool divided = request.search.shards != 0 || !request.search.checkpoint.empty();
  if ((divided || request.alignments) && factory_for(job) != make_call_backend) {
    throw InputError(
        "--alignments, --shard and --checkpoint need --call, on the simulator and without --timer");
  }
  if (divided && request.alignments)
    throw InputError("--alignments cannot be used with --shard or --checkpoint");
}

}  // namespace

std::unique_ptr<Backend> make_backend(const Job& job) { return factory_for(job)(job); }

Variant build_for_export(const Job& job) {
  const Request& request = *job.request;
  if (job.target == "host") throw InputError("build makes firmware for a chip; the host needs none");
  if (!job.call.empty() || !request.timer.empty()) return make_backend(job)->build(job);
  try {
    return build_firmware(job);
  } catch (const toolchain::MissingEntry&) {
    Variant variant = make_backend(job)->build(job);
    if (benchmarks::has_regions(variant.program())) return variant;
    throw;
  }
}

result::Results measure_each(const std::vector<Variant>& variants,
                             const std::function<result::Results(std::size_t)>& measure) {
  const InterruptScope interrupts;
  check_checkpoint(variants);
  // A mistake in the last call should not wait for the first to be measured.
  for (const auto& variant : variants) {
    if (variants.size() > 1 && !variant.job.call.empty() && variant.built.program)
      resolve_call(variant, variant.job.call);
  }
  result::Results results;
  for (std::size_t i = 0; i < variants.size() && !interrupted(); ++i) {
    try {
      std::ranges::move(measure(i), std::back_inserter(results));
    } catch (const RunError& error) {
      if (variants.size() == 1 || !variants[i].built.program) throw;
      const std::string& call = variants[i].job.call;
      results.push_back(blank_result(variants[i], call.empty() ? "benchmarks" : names_in(call).front()));
      results.back().faults.push_back({.kind = "not measured", .message = error.what()});
    } catch (const Interrupted&) {
      if (results.empty()) throw;
    }
  }
  return results;
}

result::Results run(const Request& request) {
  const std::vector<Job> jobs = jobs_of(request);
  std::vector<std::unique_ptr<Backend>> backends;
  for (const auto& job : jobs) {
    check_options(job);
    backends.push_back(make_backend(job));
  }
  std::vector<Variant> variants(jobs.size());
  run_in_parallel(jobs.size(), request.threads(),
                  [&](std::size_t i) { variants[i] = backends[i]->build(jobs[i]); });

  result::Results results =
      measure_each(variants, [&](std::size_t i) { return backends[i]->measure(variants[i]); });
  for (auto& result : results) {
    if (request.constant_time && !result.constant_time && result.worst)
      result.constant_time = judge_constant_time(result);
  }
  const bool whole_calls =
      !request.calls.empty() && request.search.shards == 0 && results.size() == variants.size();
  const bool all_began =
      std::ranges::all_of(results, [](const result::Result& result) { return result.inputs.has_value(); });
  if (whole_calls && all_began && !interrupted()) cross_check(variants, results);
  return results;
}

}  // namespace tickmark::measure
