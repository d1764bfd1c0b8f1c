#include "measure/sweep/sweep.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "measure/call/scalar.hpp"
#include "measure/option_text.hpp"
#include "measure/sweep/checkpoint.hpp"
#include "measure/sweep/sweeper.hpp"
#include "measure/sweep/tally.hpp"

namespace tickmark::measure {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto part_time = 40ms;  // Long enough to hide the cost of a part, short enough to share work well.
constexpr auto thread_delay = 5ms;  // A sweep that ends sooner needs no second machine.

// Hands out stretches of inputs, and joins their results in the order of the inputs.
class Schedule {
 public:
  Schedule(const Request& request, result::Result& result, std::uint64_t begin, std::uint64_t end,
           Checkpoint& checkpoint)
      : request_(request),
        result_(result),
        checkpoint_(checkpoint),
        begin_(begin),
        end_(end),
        joined_(begin + result.inputs.value_or(0)),
        handed_out_(joined_),
        limits_(std::ranges::count(result.faults, cycle_limit, &result::Fault::kind)) {}

  std::uint64_t next() const { return joined_; }
  bool gave_up() const { return limits_ >= tolerated_limits && !request_.keep_going; }

  bool needs_another_thread() {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, thread_delay, [&] { return all_handed_out(); });
  }

  // The inputs of a thread that has failed will never be joined, so the others need not go on.
  void abandon() {
    const std::lock_guard lock(mutex_);
    handed_out_ = end_;
  }

  // Returns the routines of our own library that ran.
  std::set<std::string> work(PreparedMachine& prepared, const Inputs& inputs, bool warm) {
    Sweeper sweeper(prepared, inputs, warm);
    if (!sweeper.uses_rows()) prepared.watch_helpers();
    measure_parts(sweeper);
    if (!sweeper.uses_rows()) return prepared.helpers_seen();
    // A row would take the watch's breakpoints for the end of the call, so all that are linked count as run.
    std::set<std::string> linked;
    for (const auto& [entry, name] : helpers_of(prepared.variant().program())) linked.insert(name);
    return linked;
  }

 private:
  void measure_parts(Sweeper& sweeper) {
    for (std::uint64_t size = 1;;) {
      const auto [begin, end] = take(size);
      if (begin == end) return;
      const auto started = Clock::now();
      for (std::uint64_t index = begin; index < end;) {
        result::Result part;
        const std::uint64_t reached = sweeper.measure(index, end, part);
        if (!join(std::exchange(index, reached), std::move(part))) return;
      }
      size = Clock::now() - started < part_time ? 2 * (end - begin) : (end - begin + 1) / 2;
    }
  }

  bool all_handed_out() const { return handed_out_ == end_ || gave_up() || interrupted(); }

  std::pair<std::uint64_t, std::uint64_t> take(std::uint64_t size) {
    const std::lock_guard lock(mutex_);
    const std::uint64_t begin = handed_out_;
    if (!all_handed_out()) handed_out_ += std::min(size, (end_ - begin) / (2 * request_.threads()) + 1);
    if (all_handed_out()) changed_.notify_all();
    return {begin, handed_out_};
  }

  // A part ends at any input that passes the limit, so the sweep always gives up at the same one.
  bool join(std::uint64_t begin, result::Result part) {
    const std::lock_guard lock(mutex_);
    if (part.inputs != 0U) waiting_.emplace(begin, std::move(part));
    while (waiting_.contains(joined_) && !gave_up()) {
      result::Result next = std::move(waiting_.extract(joined_).mapped());
      joined_ += *next.inputs;
      limits_ += !next.faults.empty() && next.faults.back().kind == cycle_limit;
      append(result_, std::move(next));
    }
    if (checkpoint_.is_due()) checkpoint_.save(result_);
    if (request_.progress) request_.progress({result_.name, joined_ - begin_, end_ - begin_});
    return !gave_up() && !interrupted();
  }

  const Request& request_;
  result::Result& result_;
  Checkpoint& checkpoint_;
  const std::uint64_t begin_, end_;
  std::uint64_t joined_, handed_out_, limits_;
  std::map<std::uint64_t, result::Result> waiting_;
  std::mutex mutex_;
  std::condition_variable changed_;
};

std::uint64_t shard_boundary(std::uint64_t inputs, unsigned shards_before, unsigned shards) {
  return static_cast<std::uint64_t>(Wide{inputs} * shards_before / std::max(shards, 1U));
}

}  // namespace

std::string gave_up_note() {
  return fmt::format("It stopped after {} inputs had passed the cycle limit; --keep-going carries on.",
                     tolerated_limits);
}

result::Result blank_result(PreparedMachine& prepared) {
  const Call& call = prepared.call();
  result::Result result = blank_result(prepared.variant(), call.name);
  result.code_bytes = code_bytes(prepared.variant(), call.function.address);
  result.notes = call.notes;
  // The program's start-up may have set the clock itself.
  describe_settings(prepared.machine(), result);
  return result;
}

result::Result sweep(PreparedMachine& prepared, const Inputs& inputs, bool warm) {
  const Variant& variant = prepared.variant();
  const Request& request = variant.request();
  const unsigned shard = request.search.shard, shards = request.search.shards;
  const std::uint64_t begin = shard_boundary(inputs.size(), shard - 1, shards),
                      end = shard_boundary(inputs.size(), shard, shards);

  const InterruptScope interrupts;
  Checkpoint checkpoint(variant, prepared.call(), inputs.exhaustive() ? Method::every_input : Method::sample);
  result::Result result = blank_result(prepared);
  if (auto saved = checkpoint.load()) append(result, std::move(*saved));
  Schedule schedule(request, result, begin, end, checkpoint);
  std::vector<std::set<std::string>> helpers(std::clamp<std::uint64_t>(end - begin, 1, request.threads()));
  run_in_parallel(helpers.size(), request.threads(), [&](std::size_t thread) {
    try {
      if (thread == 0) {
        helpers[thread] = schedule.work(prepared, inputs, warm);
      } else if (schedule.needs_another_thread()) {
        PreparedMachine own(variant, prepared.call(), true);
        helpers[thread] = schedule.work(own, inputs, warm);
      }
    } catch (...) {
      schedule.abandon();
      throw;
    }
  });
  checkpoint.save(result);
  for (std::size_t i = 1; i < helpers.size(); ++i) helpers[0].merge(helpers[i]);
  note_helpers(helpers[0], result.notes);

  const bool complete = schedule.next() == end;
  summarise(result);
  result.exhaustive = complete && shards <= 1 && inputs.exhaustive();
  result.interrupted = !complete && !schedule.gave_up();
  if (!inputs.exhaustive()) result.provenance.seed = request.seed;
  if (shards != 0) result.shard = {shard, shards, checkpoint.identity(), complete ? 0 : schedule.next()};
  if (!complete && schedule.gave_up()) result.notes.push_back(gave_up_note());
  if (inputs.size() <= result::max_samples && !lists_samples(prepared, inputs)) {
    result.notes.push_back(fmt::format(
        "The inputs are not listed one by one, since their buffers and repeats would take over {} MiB.",
        max_listed_bytes >> 20));
  }
  return result;
}

double cost_per_input(PreparedMachine& prepared) {
  constexpr unsigned sampled = 32;
  constexpr Cycles patience = 4'000'000, overhead = 40, overhead_per_buffer = 200;
  const Call& call = prepared.call();
  Random random(0);
  Cycles total = 0;
  for (unsigned i = 0; i < sampled; ++i) {
    prepared.load(random_input(call, random));
    sim::Machine& machine = prepared.machine();
    const Cycles start = machine.cpu().now;
    machine.run(start + std::min(patience, prepared.variant().request().max_cycles));
    total += machine.cpu().now - start;
  }
  const auto buffers = std::ranges::count_if(call.arguments, &Argument::in_memory);
  return static_cast<double>(total) / sampled + static_cast<double>(overhead + overhead_per_buffer * buffers);
}

void refuse_if_endless(PreparedMachine& prepared, double inputs) {
  constexpr double hour = 3600, jit_rate = 2e9, interpreter_rate = 5e7;  // Cycles a second on a thread.
  const Request& request = prepared.variant().request();
  const double calls = inputs * request.repeat.value_or(1);
  if (calls <= result::max_samples) return;
  const double rate =
      (request.engine == sim::Engine::interpreter ? interpreter_rate : jit_rate) * request.threads();
  const double seconds = calls * cost_per_input(prepared) / rate / std::max(request.search.shards, 1U);
  const double allowed = request.search.checkpoint.empty() ? 6 * hour : 30 * 24 * hour;
  if (seconds <= allowed) return;
  const bool countless = inputs > 1e100;
  throw InputError(
      "{} has {} inputs, too many to finish: the estimated time is {}, and the limit is {}.\nNarrow the "
      "domains, let `tickmark worst` "
      "search without --exhaustive, or spread the sweep with --shard.{}",
      prepared.call().name, countless ? "over 1e100" : fmt::format("{:.3g}", inputs),
      countless ? "over 1e80 years" : duration_text(seconds), duration_text(allowed),
      request.search.checkpoint.empty() ? " With --checkpoint the limit is 30 days." : "");
}

}  // namespace tickmark::measure
