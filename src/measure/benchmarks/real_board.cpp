// Benchmarks on any board, where each halt is dear and nothing but memory can be restored.

#include <algorithm>

#include "base/error.hpp"
#include "measure/benchmarks/benchmarks.hpp"
#include "measure/benchmarks/session.hpp"
#include "measure/benchmarks/watch.hpp"

namespace tickmark::measure::benchmarks {
namespace {

class Sweep {
 public:
  Sweep(Board& board, const Variant& variant, const Timer& timer)
      : board_(board), variant_(variant), timer_(timer), repeats_(variant.request().repeat.value_or(1)) {
    restart();
    overhead_ = measure_overhead();
  }

  // Returns whether the board can go on.
  bool measure(const Benchmark& benchmark, result::Results& results) {
    const Request& request = variant_.request();
    Collector collector(blank_result(variant_, benchmark.name));
    bool usable = false;
    try {
      sweep(benchmark, collector);
      usable = true;
    } catch (const Interrupted&) {
      collector.result().interrupted = true;
    } catch (const RunError& error) {
      collector.add(result::Fault{.kind = "board lost", .message = error.what()});
    }
    result::Result& result = results.emplace_back(collector.finish(usable ? benchmark.inputs : 0));
    result.timer = timer_.name;
    result.code_bytes = region_bytes(variant_, benchmark);
    if (request.progress) request.progress({benchmark.name, benchmark.inputs, benchmark.inputs});
    return usable;
  }

 private:
  using Trial = Session::Trial;

  bool timed() const { return !timer_.name.empty(); }

  void restart() {
    session_.emplace(board_, variant_);
    if (timed()) session_->start_timer(timer_);
    if (session_->capacity() == 1) snapshot_ = board_.read(session_->data().begin, session_->data().size);
  }

  // As many trials as fit between two halts, or fewer if one fails.
  std::vector<Count> run(Address function, std::span<const Trial> trials) {
    if (!session_->is_waiting()) restart();
    if (session_->capacity() == 1 && trials.front().restore) board_.write(session_->data().begin, snapshot_);
    if (!timed()) return {session_->mark(function, trials.front().index)};
    return session_->time(function, trials.first(std::min(trials.size(), session_->capacity())));
  }

  Count measure_overhead() {
    std::vector<Count> batch;
    return steady_overhead([&] {
      if (batch.empty()) batch = run(session_->empty_region(), std::array<Trial, 4>{});
      const Count count = batch.front();
      batch.erase(batch.begin());
      return count;
    });
  }

  void sweep(const Benchmark& benchmark, Collector& collector) {
    const Request& request = variant_.request();
    const std::uint64_t total = std::uint64_t{benchmark.inputs} * repeats_;
    std::vector<Count> repeats;
    for (std::uint64_t next = 0; next < total && !collector.should_stop(request);) {
      if (interrupted()) throw Interrupted();
      std::vector<Trial> trials;
      for (std::uint64_t i = next; i < std::min(total, next + session_->capacity()); ++i) {
        trials.push_back({static_cast<std::uint32_t>(i / repeats_), i % repeats_ == 0});
      }
      for (Count& count : run(benchmark.run, trials)) {
        count.subtract(overhead_);
        repeats.push_back(count);
        next = count.fault ? (next / repeats_ + 1) * repeats_ : next + 1;
        if (next % repeats_ != 0) continue;
        collector.add({.args = benchmark.arguments(count.input), .index = next / repeats_ - 1},
                      std::exchange(repeats, {}));
      }
      if (request.progress) request.progress({benchmark.name, next / repeats_, benchmark.inputs});
    }
  }

  Board& board_;
  const Variant& variant_;
  Timer timer_;
  std::uint64_t repeats_;
  std::optional<Session> session_;
  Bytes snapshot_;  // Of the program's data, where the firmware keeps none.
  Count overhead_;
};

}  // namespace

result::Results measure_on(Board& board, const Variant& variant, const Timer& timer) {
  require_regions(variant, timer);
  if (!has_benchmarks(variant.program())) return watch_on(board, variant);
  if (timer.name.empty() && Sites(variant.program()).timed()) {
    throw InputError("{} has no halt markers; name the counter that it was built with, using --timer",
                     variant.program().name());
  }
  const auto benchmarks = benchmarks_of(variant);
  Sweep sweep(board, variant, timer);
  result::Results results;
  for (const auto& benchmark : benchmarks) {
    if (!sweep.measure(benchmark, results)) break;
  }
  return results;
}

}  // namespace tickmark::measure::benchmarks
