#include "measure/backend.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "measure/benchmarks/benchmarks.hpp"
#include "measure/probe/calls.hpp"
#include "measure/probe/probe.hpp"
#include "measure/probe/probe_board.hpp"

namespace tickmark::measure {
namespace {

using benchmarks::Timer;

constexpr std::uint64_t most_marked_laps = 16;  // Each takes three halts.

Variant build_for_board(const Job& job, toolchain::Build plan) {
  const auto asked = plan.placement.code;
  probe::place_for_board(plan, *job.request);
  try {
    return build_variant(job, plan);
  } catch (const InputError& error) {
    if (plan.placement.code == asked ||
        !std::string_view(error.what()).starts_with("the program is too large"))
      throw;
    throw InputError(
        "{}\nIt was built to run from RAM, to spare the board's firmware. --flash gives it more room.",
        error.what());
  }
}

void compare(result::Result& board, const result::Results& simulated) {
  const auto twin = std::ranges::find(simulated, board.name, &result::Result::name);
  if (twin == simulated.end()) return;
  auto& deviations = board.against_simulator.emplace();
  auto next = twin->samples.begin();
  for (const auto& sample : board.samples) {
    const auto same = std::ranges::find(next, twin->samples.end(), sample.args, &result::Sample::args);
    const Cycles cycles = same == twin->samples.end() ? 0 : same->cycles;
    if (same != twin->samples.end()) next = same + 1;
    if (cycles != sample.cycles) deviations.push_back({sample.args, sample.cycles, cycles});
  }
}

class BoardBackend : public Backend {
  const std::shared_ptr<probe::Connection> connection_ = probe::hold_connection();
};

class CallBackend final : public BoardBackend {
 public:
  Variant build(const Job& job) const override { return build_for_board(job, plan_build(job)); }
  result::Results measure(const Variant& variant) override { return {probe::measure_call(variant)}; }
};

// A few inputs are measured between halt markers, and more by a timer on the board.
class BenchmarkBackend final : public BoardBackend {
 public:
  Variant build(const Job& job) const override {
    const auto& request = *job.request;
    if (request.timer.empty()) {
      auto marked = build_for_board(job, benchmarks::plan(job));
      const auto cheapest = benchmarks::timers_of(marked.chip).front().name;
      const bool is_short = benchmarks::count_inputs(marked) * request.repeat.value_or(1) <= most_marked_laps;
      if (marked.users_elf || request.board.attach || (is_short && cheapest == "dwt")) return marked;
      timer_.name = cheapest;
    } else {
      timer_.name = request.timer;
    }
    timer_.extended = timer_.name == "timera";
    toolchain::Build plan = benchmarks::plan(job, timer_, true);
    for (const auto* kind : {"stm32f4-flash", "stm32l4-flash"}) {
      const auto* flash = probe::find_device(plan.chip, kind);
      if (flash && !program::is_linked_elf(plan.files.front()))
        plan.flags.push_back(fmt::format("-DTICKMARK_FLASH_ACR={:#x}", flash->address));
    }
    return build_for_board(job, plan);
  }

  result::Results measure(const Variant& variant) override {
    const bool compares = variant.request().board.against_simulator;
    const auto simulated = compares ? benchmarks::simulate(variant, timer_) : result::Results{};
    probe::ProbeBoard board(variant, probe::load_of(variant), timer_.name.empty());
    if (variant.users_elf) board.empty_caches_at_halts();
    auto results = benchmarks::measure_on(board, variant, timer_);
    for (auto& result : results) {
      board.describe(result);
      compare(result, simulated);
    }
    return results;
  }

 private:
  mutable Timer timer_;  // `build` chooses it.
};

}  // namespace

std::unique_ptr<Backend> make_probe_backend(const Job& job) {
  if (!job.request->interrupt.empty())
    throw InputError("--interrupt needs the simulator, so drop it or --probe");
  if (job.call.empty()) return std::make_unique<BenchmarkBackend>();
  return std::make_unique<CallBackend>();
}

}  // namespace tickmark::measure
