// Benchmarks on the simulator, where every input starts from one snapshot.

#include <algorithm>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "measure/backend.hpp"
#include "measure/benchmarks/agreement.hpp"
#include "measure/benchmarks/benchmarks.hpp"
#include "measure/benchmarks/profiler.hpp"
#include "measure/benchmarks/session.hpp"
#include "measure/benchmarks/simulated_board.hpp"
#include "measure/benchmarks/watch.hpp"
#include "measure/machine/helper_watch.hpp"
#include "measure/machine/prepared.hpp"

namespace tickmark::measure::benchmarks {
namespace {

struct Measured {
  std::vector<Count> repeats;
  std::optional<Count> warm;
};

// One chip, waiting for its next input. Without a timer it gives true counts, whatever the program's edges.
class Bench {
 public:
  Bench(const Variant& variant, const Timer& timer, bool quiet)
      : variant_(variant), board_(variant, quiet), session_(board_, variant), timed_(!timer.name.empty()) {
    if (timed_) session_.start_timer(timer);
    if (!timed_ && session_.sites().timed()) board_.put_markers_back();
    stack_limit_ = room_of(variant, board_.stack_pointer()).stack_limit;
    machine().watch_stack(stack_limit_);
    machine().save();
    cold_overhead_ = steady_overhead([&] { return pass_from_snapshot(session_.empty_region(), 0, true); });
    warm_overhead_ = steady_overhead([&] { return pass_from_snapshot(session_.empty_region(), 0, false); });
  }

  Measured measure(const Benchmark& benchmark, std::uint32_t index) {
    const Request& request = variant_.request();
    Measured measured{{pass_from_snapshot(benchmark.run, index, true)}};
    measured.repeats.back().subtract(cold_overhead_);
    while (measured.repeats.size() < request.repeat.value_or(1) && !measured.repeats.back().fault) {
      measured.repeats.emplace_back(pass(benchmark.run, index, false)).subtract(warm_overhead_);
    }
    if (!measured.repeats.back().fault && !request.cold && has_caches()) {
      measured.warm.emplace(pass_from_snapshot(benchmark.run, index, false)).subtract(warm_overhead_);
    }
    return measured;
  }

  result::Explanation explain(const Benchmark& benchmark, std::uint32_t index) {
    RegionProfiler profiler(machine(), variant_);
    machine().restore();
    const auto at_start = [&](Address marker) {
      machine().empty_caches();
      profiler.start(marker);
    };
    const Count count =
        session_.mark(benchmark.run, index, {at_start, [&](Address marker) { profiler.stop(marker); }});
    result::Explanation explanation = profiler.explain(cold_overhead_.cycles);
    explanation.args = benchmark.arguments(count.input);
    return explanation;
  }

  std::set<std::string> helpers_in(const Benchmark& benchmark, std::uint32_t index) {
    const auto helpers = helpers_of(variant_.program());
    std::set<std::string> called;
    if (helpers.empty()) return called;
    for (const auto& instruction : explain(benchmark, index).instructions) {
      if (helpers.contains(instruction.at.address)) called.insert(helpers.at(instruction.at.address));
    }
    return called;
  }

  void describe(result::Result& result) { describe_settings(machine(), result); }

  std::uint64_t take_stack_bytes() { return std::exchange(stack_bytes_, 0); }

 private:
  sim::Machine& machine() { return board_.machine(); }
  bool has_caches() { return !machine().model().caches().empty(); }

  Count pass_from_snapshot(Address run, std::uint32_t index, bool cold) {
    machine().restore();
    return pass(run, index, cold);
  }

  // On a board the timer's own code stays in the caches, and so it does here.
  Count time(Address run, std::uint32_t index, bool cold) {
    const auto time_once = [&](Address function) {
      return session_.time(function, std::array{Session::Trial{index}}).front();
    };
    if (cold && has_caches()) {
      machine().empty_caches();
      time_once(session_.empty_region());
    }
    return time_once(run);
  }

  Count pass(Address run, std::uint32_t index, bool cold) {
    if (timed_) return time(run, index, cold);
    Address stack_at_start = 0;
    const auto at_start = [&](Address) {
      if (cold) machine().empty_caches();
      machine().watch_stack(stack_limit_);
      stack_at_start = board_.stack_pointer();
    };
    const auto at_stop = [&](Address) {
      stack_bytes_ = std::max<std::uint64_t>(stack_bytes_, stack_at_start - machine().lowest_stack_pointer());
    };
    return session_.mark(run, index, {at_start, at_stop});
  }

  const Variant& variant_;
  SimulatedBoard board_;
  Session session_;
  bool timed_;
  Address stack_limit_ = 0;
  Count cold_overhead_, warm_overhead_;
  std::uint64_t stack_bytes_ = 0;
};

// One thread's chips.
struct Worker {
  Worker(const Variant& variant, const Timer& timer, bool quiet) : truth(variant, {}, quiet) {
    if (!timer.name.empty()) timed.emplace(variant, timer, true);
  }

  Bench truth;
  std::optional<Bench> timed;
};

class Sweep {
 public:
  Sweep(const Variant& variant, const Timer& timer) : variant_(variant), timer_(timer) {
    workers_.resize(variant.request().threads());
    workers_.front() = std::make_unique<Worker>(variant, timer, false);
  }

  result::Result measure(const Benchmark& benchmark) {
    const Request& request = variant_.request();
    Collector collector(blank_result(variant_, benchmark.name));
    Agreement agreement(timer_, variant_.chip);
    std::optional<std::uint32_t> chosen;
    try {
      for (std::uint64_t done = 0; done < benchmark.inputs && !collector.should_stop(request);) {
        for (auto& [truth, reading] : measure_wave(benchmark, done)) {
          if (collector.should_stop(request)) break;
          if (reading) judge(agreement, truth, *reading);
          const result::Arguments args = benchmark.arguments(truth.repeats.front().input);
          const bool is_chosen = !request.input.empty() && result::to_text(args) == request.input;
          if (is_chosen && !truth.repeats.back().fault) chosen = done;
          collector.add({.args = args, .index = done++}, truth.repeats, truth.warm);
        }
        if (request.progress) request.progress({benchmark.name, done, benchmark.inputs});
      }
    } catch (const Interrupted&) {
      collector.result().interrupted = true;
    }
    result::Result result = collector.finish(benchmark.inputs);
    if (!timer_.name.empty()) agreement.annotate(result);
    add_details(benchmark, result);
    if (chosen) result.explanations = {workers_.front()->truth.explain(benchmark, *chosen)};
    return result;
  }

 private:
  struct Pair {
    Measured truth;
    std::optional<Measured> reading;
  };

  // Waves grow, so that a sweep that has to stop has done little in vain.
  std::vector<Pair> measure_wave(const Benchmark& benchmark, std::uint64_t first) {
    constexpr std::uint64_t largest_wave = 8192, smallest_share = 8;
    std::vector<Pair> wave(std::min({first / 2 + 1, largest_wave, benchmark.inputs - first}));
    const std::size_t shares = std::clamp<std::size_t>(wave.size() / smallest_share, 1, workers_.size());
    run_in_parallel(shares, shares, [&](std::size_t share) {
      auto& worker = workers_[share];
      if (!worker) worker = std::make_unique<Worker>(variant_, timer_, true);
      for (std::size_t i = share; i < wave.size(); i += shares) {
        if (interrupted()) throw Interrupted();
        wave[i].truth = worker->truth.measure(benchmark, first + i);
        if (worker->timed && !wave[i].truth.repeats.back().fault) {
          wave[i].reading = worker->timed->measure(benchmark, first + i);
        }
      }
    });
    return wave;
  }

  // Puts the readings in the place of the true counts.
  static void judge(Agreement& agreement, Measured& truth, const Measured& reading) {
    for (std::size_t i = 0; i < reading.repeats.size(); ++i) {
      truth.repeats[i] = agreement.judge(truth.repeats[i], reading.repeats[i]);
    }
    if (truth.warm && reading.warm) truth.warm = agreement.judge(*truth.warm, *reading.warm);
  }

  void add_details(const Benchmark& benchmark, result::Result& result) {
    std::uint64_t stack_bytes = 0;
    for (const auto& worker : workers_) {
      if (worker) stack_bytes = std::max(stack_bytes, worker->truth.take_stack_bytes());
    }
    Bench& bench = workers_.front()->truth;
    bench.describe(result);
    result.code_bytes = region_bytes(variant_, benchmark);
    if (!result.worst || result.interrupted) return;
    result.stack_bytes = stack_bytes;
    note_helpers(bench.helpers_in(benchmark, result.worst->index), result.notes);
    if (!variant_.request().explain || !variant_.request().input.empty()) return;
    result.explanations = {bench.explain(benchmark, result.worst->index)};
    if (result.best->cycles < result.worst->cycles) {
      result.explanations.push_back(bench.explain(benchmark, result.best->index));
    }
  }

  const Variant& variant_;
  Timer timer_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

class BenchmarkBackend final : public Backend {
 public:
  Variant build(const Job& job) const override { return build_variant(job, plan(job, {job.request->timer})); }

  result::Results measure(const Variant& variant) override {
    const Timer timer{variant.request().timer};
    result::Results results = simulate(variant, timer);
    if (timer.name.empty() || variant.users_elf || std::ranges::none_of(results, went_past_range))
      return results;

    const Timer wider = wider_than(timer).value();
    result::Results again = simulate(build_variant(variant.job, plan(variant.job, wider)), wider);
    for (std::size_t i = 0; i < again.size(); ++i) {
      if (!went_past_range(results[i])) continue;
      results[i] = std::move(again[i]);
      results[i].notes.push_back(widening_note(timer));
    }
    return results;
  }
};

}  // namespace

result::Results simulate(const Variant& variant, const Timer& timer) {
  require_regions(variant, timer);
  if (!has_benchmarks(variant.program())) return watch_on_simulator(variant);
  result::Results results;
  const auto benchmarks = benchmarks_of(variant);
  Sweep sweep(variant, timer);
  for (const auto& benchmark : benchmarks) {
    if (results.emplace_back(sweep.measure(benchmark)).interrupted) break;
  }
  return results;
}

}  // namespace tickmark::measure::benchmarks

namespace tickmark::measure {

std::unique_ptr<Backend> make_benchmark_backend(const Job&) {
  return std::make_unique<benchmarks::BenchmarkBackend>();
}

}  // namespace tickmark::measure
