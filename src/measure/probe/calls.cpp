#include "measure/probe/calls.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "measure/call/inputs.hpp"
#include "measure/machine/prepared.hpp"
#include "measure/probe/rig.hpp"
#include "measure/sweep/tally.hpp"

namespace tickmark::measure::probe {
namespace {

constexpr std::uint64_t calls_per_halt = 128;
constexpr unsigned most_limits = 3, most_faults = 16;  // Each costs a reset, and a limit a long wait too.

Call call_of(const Variant& variant) {
  auto call = resolve_call(variant, variant.job.call);
  require_pointees(call);
  return call;
}

Load load_with(const Variant& variant, const LoopCode& code) {
  if (variant.request().board.attach) {
    throw InputError(
        "--attach measures a program's own markers. A --call adds code, so it needs --flash or RAM");
  }
  auto load = load_of(variant);
  load.add(variant.chip, code.start, code.bytes);
  return load;
}

std::unique_ptr<PreparedMachine> simulator_for(const Variant& variant, const Call& call) {
  return variant.request().board.against_simulator ? std::make_unique<PreparedMachine>(variant, call, true)
                                                   : nullptr;
}

class Sweep {
 public:
  explicit Sweep(const Variant& variant)
      : variant_(variant),
        request_(variant.request()),
        call_(call_of(variant)),
        inputs_(call_, request_.seed,
                request_.constant_time ? Inputs::Coverage::sample_contents : Inputs::Coverage::sample),
        counter_(choose_counter(variant)),
        code_(build_loop(variant, call_.function.address)),
        simulator_(simulator_for(variant, call_)),
        board_(variant, load_with(variant, code_), false),
        repeats_(request_.repeat.value_or(1)),
        starts_(repeats_, Start::again),
        result_(blank_result(variant, call_.name)) {
    starts_.front() = Start::cold;
    if (simulator_) result_.against_simulator.emplace();
  }

  result::Result run() {
    result_.notes = call_.notes;
    const auto overhead = rig().overhead();
    if (!request_.cold && !board_.clocks().cache_flush().empty()) {
      starts_.resize(2 * repeats_, Start::again);
      starts_[repeats_] = Start::warm;
    }
    result_.notes.push_back(fmt::format("Timed on the board by {}, less the {} cycles of an empty lap.",
                                        counter_.name, overhead));
    try {
      while (next_ < inputs_.size() && !should_stop()) measure_some();
      if (result_.worst && limits_ == 0) result_.counters = rig().profile(inputs_.at(result_.worst->index));
    } catch (const Interrupted&) {
      result_.interrupted = true;
    } catch (const RunError& error) {
      add_fault({.kind = "board lost", .message = error.what()},
                inputs_.at(std::min(next_, inputs_.size() - 1)));
    }
    summarise(result_);
    result_.exhaustive = inputs_.exhaustive() && next_ == inputs_.size();
    result_.timer = counter_.name;
    result_.code_bytes = code_bytes(variant_, call_.function.address);
    board_.describe(result_);
    return result_;
  }

 private:
  Rig& rig() { return rig_ ? *rig_ : rig_.emplace(board_, variant_, call_, code_, counter_); }

  bool should_stop() {
    if (interrupted()) throw Interrupted();
    if (request_.keep_going || (limits_ < most_limits && result_.fault_count < most_faults)) return false;
    result_.notes.push_back(
        fmt::format("Stopped after {} of {} inputs; --keep-going carries on.", next_, inputs_.size()));
    return true;
  }

  void measure_some() {
    const auto count =
        std::min(inputs_.size() - next_,
                 rig().batches() ? std::max<std::uint64_t>(calls_per_halt / starts_.size(), 1) : 1);
    std::vector<Input> inputs(count);
    std::vector<Trial> trials;
    for (std::uint64_t i = 0; i < count; ++i) {
      inputs_.assign(next_ + i, inputs[i]);
      for (const auto start : starts_) trials.push_back({&inputs[i], start});
    }
    std::vector<Lap> laps;
    const auto halt = rig().time(trials, laps);
    const auto done = laps.size() / starts_.size();
    for (std::size_t i = 0; i < done; ++i, ++next_)
      add(inputs[i], std::span(laps).subspan(i * starts_.size(), starts_.size()));
    if (halt) rig_.reset();
    // The inputs before it may have used up the time, so only the first of a batch is known to be too slow.
    if (halt && done < count && (done == 0 || halt->fault.kind != cycle_limit)) {
      add_fault(halt->fault, inputs[done]);
      ++next_;
    }
    if (request_.progress) request_.progress({call_.name, next_, inputs_.size()});
  }

  void add(const Input& input, std::span<const Lap> laps) {
    const Address function = call_.function.address;
    result::Sample sample{
        .args = call_.describe(input), .returned = laps[repeats_ - 1].returned, .index = next_};
    for (std::size_t i = 0; i < laps.size(); ++i) {
      if (!laps[i].cycles) {
        const auto message = fmt::format(
            "The call outlasts the {} cycles that {} can count. In a benchmark file, its overflows are "
            "counted too.",
            counter_.mask, counter_.name);
        return add_fault({.kind = "counter range", .address = function, .message = message}, input);
      }
      if (*laps[i].cycles > request_.max_cycles) {
        return add_fault(
            {.kind = cycle_limit, .address = function, .message = "The call took longer than --max-cycles."},
            input);
      }
      if (i >= repeats_) sample.warm = std::max(sample.warm, laps[i].cycles);
      if (i < repeats_) sample.cycles = std::max(sample.cycles, *laps[i].cycles);
      if (i < repeats_ && repeats_ > 1) sample.repeats.push_back(*laps[i].cycles);
    }
    if (simulator_) compare(input, sample.args, *laps.front().cycles);
    add_sample(result_, std::move(sample));
  }

  void compare(const Input& input, const result::Arguments& args, Cycles cycles) {
    const auto outcome = simulator_->run(input);
    auto& deviations = *result_.against_simulator;
    if (!outcome.failure && outcome.cycles == cycles) return;
    if (outcome.failure && !std::exchange(simulator_failed_, true)) {
      result_.notes.push_back(fmt::format("Where the simulator shows 0 it did not finish, first with: {}.",
                                          simulator_->fault(input, *outcome.failure).kind));
    }
    if (deviations.size() < result::max_samples)
      deviations.push_back({args, cycles, outcome.failure ? 0 : outcome.cycles});
  }

  void add_fault(result::Fault fault, const Input& input) {
    fault.args = call_.describe(input);
    fault.index = next_;
    limits_ += fault.kind == cycle_limit;
    measure::add_fault(result_, std::move(fault));
  }

  const Variant& variant_;
  const Request& request_;
  const Call call_;
  const Inputs inputs_;
  const Counter counter_;
  const LoopCode code_;
  const std::unique_ptr<PreparedMachine> simulator_;
  ProbeBoard board_;
  std::optional<Rig> rig_;
  const std::size_t repeats_;
  std::vector<Start> starts_;  // Of each call of one input.
  result::Result result_;
  std::uint64_t next_ = 0;
  unsigned limits_ = 0;
  bool simulator_failed_ = false;
};

}  // namespace

result::Result measure_call(const Variant& variant) { return Sweep(variant).run(); }

}  // namespace tickmark::measure::probe
