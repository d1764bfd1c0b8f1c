#include "measure/benchmarks/calibration.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "measure/benchmarks/host_calibration.hpp"
#include "measure/benchmarks/regions.hpp"
#include "measure/benchmarks/simulated_board.hpp"
#include "measure/probe/probe.hpp"

namespace tickmark::measure::benchmarks {
namespace {

// As in runtime/benchmarks/calibrate.c: some straight routines, each a cycle shorter than the last, and a
// mixed one.
constexpr std::size_t straight_routines = 4, routines = 5, findings_bytes = 8 + 16 * routines;

struct Extremes {
  Cycles least = 0, most = 0;

  Cycles error_from(Cycles truth) const {
    return std::max(std::max(most, truth) - truth, truth - std::min(least, truth));
  }
};

struct Routine {
  std::optional<Cycles> truth;
  Extremes raw, corrected;
};

// The architecture lets a core abandon these and start them again. The simulator lets them finish.
Cycles restart_bound(const target::Chip& chip) {
  constexpr Cycles small_multiply = 32, longest_v6m_transfer = 10, longest_divide = 12,
                   longest_v7m_transfer = 15;
  if (is_msp430(chip.core)) return 0;
  if (!is_armv6m(chip.core)) return std::max(longest_divide, longest_v7m_transfer) - 1;
  return (chip.small_multiplier ? small_multiply : longest_v6m_transfer) - 1;
}

toolchain::Build plan_calibration(const Job& job, const Timer& timer) {
  toolchain::Build build = plan_build(job);
  build.files = {runtime_file("calibrate.c")};
  build.flags = {"-Os", "-DTICKMARK_HOSTED=0"};
  build.flags += timer_flags(build.chip, timer);
  build.entry = "main";
  if (!job.request->board.probe.empty()) {
    probe::place_for_board(build, *job.request);
  } else {
    make_room_for_library(build.chip);
  }
  return build;
}

// The firmware passes through an empty region and then each routine, all twice.
std::array<Routine, routines> true_counts(Board& board, const Variant& variant) {
  const Sites sites(variant.program());
  std::vector<std::optional<Cycles>> counts;
  Halt halt = board.run_from_reset(sites.halting());
  for (; halt.kind == Halt::Kind::marker && sites.at(halt.pc) != Sites::Kind::waiting;
       halt = board.run_from(halt.pc + marker_bytes)) {
    if (sites.at(halt.pc) == Sites::Kind::stop) counts.push_back(halt.cycles);
  }
  if (halt.kind != Halt::Kind::marker)
    throw RunError("the test stopped: {}. {}", halt.fault.kind, halt.fault.message);
  std::array<Routine, routines> found;
  for (std::size_t i = 0; i < routines && counts.at(1); ++i)
    found[i].truth = counts.at(2 * i + 3).value() - *counts[1];
  return found;
}

Calibration::Quality quality_of(std::span<const Routine> laps, Extremes Routine::*which) {
  Calibration::Quality quality;
  for (const Routine& routine : laps) {
    const Extremes& seen = routine.*which;
    quality.precision = std::max(quality.precision, seen.most - seen.least);
    if (routine.truth)
      quality.accuracy = std::max(quality.accuracy.value_or(0), seen.error_from(*routine.truth));
  }
  return quality;
}

// The smallest step between the readings of routines that differ by single cycles.
Cycles resolution_of(std::span<const Routine> straight) {
  Cycles smallest = 0;
  for (std::size_t i = 1; i < straight.size(); ++i) {
    const auto [low, high] = std::minmax(straight[i - 1].raw.least, straight[i].raw.least);
    if (high != low && (smallest == 0 || high - low < smallest)) smallest = high - low;
  }
  return smallest;
}

void measure(Board& board, const Variant& variant, Calibration& calibration) {
  auto laps = true_counts(board, variant);
  const Bytes findings = board.read(address_of(variant.program(), "tickmark_findings"), findings_bytes);
  auto fields = fields_of(findings);
  const unsigned problems = fields.fixed(4);
  require_working(calibration.timer.name, problems);
  if (const auto fault = fault_for(problems)) throw RunError("{}: {}", fault->kind, fault->message);
  calibration.interrupt_cost = fields.fixed(4);
  for (Routine& routine : laps) {
    for (Extremes* seen : {&routine.raw, &routine.corrected}) *seen = {fields.fixed(4), fields.fixed(4)};
  }
  const auto judged = std::span(laps).first(calibration.timer.extended ? straight_routines : routines);
  calibration.resolution = resolution_of(std::span(laps).first(straight_routines));
  calibration.raw = quality_of(judged, &Routine::raw);
  calibration.corrected = quality_of(judged, &Routine::corrected);
  if (!calibration.timer.extended) return;
  const auto mixed = quality_of(std::span(laps).last(1), &Routine::corrected);
  calibration.error_per_overflow = mixed.accuracy.value_or(mixed.precision);
  calibration.restart_bound = restart_bound(variant.chip);
}

}  // namespace

std::vector<Calibration> calibrate(const Job& job) {
  if (job.target == "host") return {calibrate_host()};
  const Request& request = *job.request;
  const target::Chip chip = plan_build(job).chip;
  std::vector<Timer> timers = timers_of(chip);
  if (!request.timer.empty()) {
    timer_flags(chip, {request.timer});  // Refuses one that is absent.
    std::erase_if(timers, [&](const Timer& timer) { return timer.name != request.timer; });
  }
  std::vector<Variant> variants(timers.size());
  run_in_parallel(timers.size(), request.threads(),
                  [&](std::size_t i) { variants[i] = build_variant(job, plan_calibration(job, timers[i])); });

  const auto connection = probe::hold_connection();
  std::vector<Calibration> calibrations;
  for (std::size_t i = 0; i < timers.size(); ++i) {
    const std::unique_ptr<Board> board = request.board.probe.empty()
                                             ? std::make_unique<SimulatedBoard>(variants[i])
                                             : probe::connect_board(variants[i]);
    Calibration& calibration = calibrations.emplace_back(Calibration{.target = chip.name,
                                                                     .timer = timers[i],
                                                                     .range = range_of(timers[i]),
                                                                     .clock_hz = chip.settings.clock_hz});
    try {
      measure(*board, variants[i], calibration);
    } catch (const RunError& error) {
      calibration.problem = error.what();
    }
  }
  return calibrations;
}

std::string caveat_of(const Calibration& calibration) {
  const Cycles overlap = calibration.error_per_overflow.value_or(0);
  if (overlap + calibration.restart_bound == 0) return {};
  std::string text = fmt::format("{} is off by at most {} cycles for each overflow in a lap.",
                                 calibration.timer.label(), overlap + calibration.restart_bound);
  if (overlap != 0) {
    text += fmt::format(
        " An interrupt empties the fetch queue and parts instructions that would have overlapped: up to {}, "
        "measured on mixed code.",
        overlap);
  }
  if (calibration.restart_bound != 0) {
    text += fmt::format(
        " A real core may also cut a divide, a slow multiply or a load or store multiple short and start it "
        "again: up to {}, from the manual.",
        calibration.restart_bound);
  }
  return text;
}

}  // namespace tickmark::measure::benchmarks
