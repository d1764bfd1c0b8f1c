#include "measure/benchmarks/watch.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "measure/benchmarks/profiler.hpp"
#include "measure/benchmarks/regions.hpp"
#include "measure/benchmarks/simulated_board.hpp"
#include "measure/machine/running.hpp"

namespace tickmark::measure::benchmarks {
namespace {

constexpr std::uint64_t passes_on_a_board = 10;

// The compiler may copy a region, so its source line is what identifies it.
using Place = std::tuple<std::string, unsigned, std::string, Address>;

Place identify(const result::Location& at) {
  return {at.file, at.line, at.function, at.line == 0 ? at.address : 0};
}

class Watcher {
 public:
  // It ends once each region has been passed that often, or the program ends. `describe` adds to a result
  // after its region's first pass.
  Watcher(Board& board, const Variant& variant, std::uint64_t passes,
          std::function<void(result::Result&)> describe = {})
      : board_(board),
        variant_(variant),
        follower_(board, variant.program()),
        passes_(passes),
        describe_(std::move(describe)) {
    std::map<std::string, unsigned> namesakes;
    for (const auto& [address, kind] : follower_.sites().all()) {
      if (kind == Sites::Kind::start)
        regions_[identify(locate(variant.program(), address))].starts.push_back(address);
    }
    for (auto& [place, region] : regions_) {
      const std::string& function = std::get<2>(place);
      const unsigned number = ++namesakes[function];
      region.collector.emplace(
          blank_result(variant, number == 1 ? function : fmt::format("{} #{}", function, number)));
      for (const Address start : region.starts) by_start_[start] = &region;
    }
  }

  // `profiler` explains each region's slowest pass, or the one that the request names.
  result::Results watch(const std::function<bool()>& out_of_time, RegionProfiler* profiler = nullptr) {
    RegionFollower::Hooks hooks;
    if (profiler) hooks = {[=](Address at) { profiler->start(at); }, [=](Address at) { profiler->stop(at); }};
    bool stopped = false;
    try {
      follower_.reset();
      for (std::uint64_t total = 0; total < result::max_samples && !has_enough() && !out_of_time(); ++total) {
        auto region = follower_.next(hooks);
        if (!region || !take(*region, profiler)) break;
      }
    } catch (const Interrupted&) {
      stopped = true;
    }
    return results(stopped);
  }

 private:
  struct Region {
    std::vector<Address> starts;
    std::optional<Collector> collector;
    std::uint64_t passes = 0;
  };

  bool has_enough() const {
    return std::ranges::all_of(regions_, [&](const auto& entry) { return entry.second.passes >= passes_; });
  }

  // Returns whether the program can go on.
  bool take(RegionFollower::Region& pass, RegionProfiler* profiler) {
    if (!by_start_.contains(pass.start)) throw RunError("unbalanced markers. {}", pass.count.fault->message);
    Region& region = *by_start_.at(pass.start);
    const bool failed = pass.count.fault.has_value();
    if (region.passes >= passes_ && !failed) return true;
    if (!failed) pass.count.subtract(overhead(pass.stop));
    const result::Arguments args{static_cast<std::int64_t>(++region.passes)};
    region.collector->add({.args = args, .index = region.passes - 1}, {pass.count});
    result::Result& result = region.collector->result();
    if (describe_ && region.passes == 1) describe_(result);
    const std::string& input = variant_.request().input;
    if (profiler && !failed &&
        (input.empty() ? result.worst->args == args : result::to_text(args) == input)) {
      result.explanations = {profiler->explain(overhead(pass.stop).cycles)};
      result.explanations.front().args = args;
    }
    reported_ = failed;
    return !failed;
  }

  // There is no empty region to run, but a stop marker's pad can run again, which measures a halt and a
  // resume.
  const Count& overhead(Address stop) {
    if (overhead_) return *overhead_;
    overhead_ = steady_overhead([&] {
      const Halt halt = board_.run_from(stop - 2);
      if (halt.kind != Halt::Kind::marker || halt.pc != stop)
        throw RunError("the markers' cost cannot be measured");
      return Count{.cycles = halt.cycles.value_or(0), .counters = halt.counters};
    });
    overhead_->cycles += pads_after_start(variant_.program());
    return *overhead_;
  }

  result::Results results(bool stopped) {
    const Halt& last = follower_.halt();
    // Firmware that has done its work commonly idles for ever.
    const bool ended =
        last.kind == Halt::Kind::ended || (last.kind == Halt::Kind::failed && last.fault.kind == cycle_limit);
    result::Results results;
    for (auto& [place, region] : regions_) {
      if (region.passes == 0) continue;
      results.push_back(region.collector->finish(ended && region.passes < passes_ ? region.passes : 0));
      results.back().interrupted = stopped;
      results.back().code_bytes = region_bytes(variant_, {region.starts.front()});
    }
    if (results.empty() && stopped) throw Interrupted();
    if (results.empty()) throw RunError("the program reached none of its regions: {}", to_text(last.fault));
    if (last.kind == Halt::Kind::failed && !ended && !reported_) results.back().faults.push_back(last.fault);
    for (const auto& [place, region] : regions_) {
      if (region.passes != 0) continue;
      results.back().notes.push_back(fmt::format(
          "The region at {} was not reached.", place_of(locate(variant_.program(), region.starts.front()))));
    }
    return results;
  }

  Board& board_;
  const Variant& variant_;
  RegionFollower follower_;
  std::uint64_t passes_;
  std::function<void(result::Result&)> describe_;
  std::map<Place, Region> regions_;
  std::map<Address, Region*> by_start_;
  std::optional<Count> overhead_;
  bool reported_ = false;  // The fault that ended the run.
};

}  // namespace

result::Results watch_on(Board& board, const Variant& variant) {
  return Watcher(board, variant, variant.request().repeat.value_or(passes_on_a_board)).watch([] {
    return false;
  });
}

result::Results watch_on_simulator(const Variant& variant) {
  const Request& request = variant.request();
  SimulatedBoard board(variant);
  RegionProfiler profiler(board.machine(), variant);
  const auto describe = [&](result::Result& result) { describe_settings(board.machine(), result); };
  return Watcher(board, variant, request.repeat.value_or(result::max_samples), describe)
      .watch([&] { return board.machine().cpu().now > request.max_cycles; },
             request.explain ? &profiler : nullptr);
}

}  // namespace tickmark::measure::benchmarks
