#include "measure/search/search.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "measure/call/scalar.hpp"
#include "measure/search/corpus.hpp"
#include "measure/search/mutator.hpp"
#include "measure/sweep/checkpoint.hpp"
#include "measure/sweep/sweep.hpp"
#include "measure/sweep/tally.hpp"

namespace tickmark::measure {
namespace {

using Clock = std::chrono::steady_clock;

// Work is counted in observed cycles, so that it is the same on every host. Between two epochs the search
// is nothing but its result and a list of inputs, which is what a checkpoint holds.
constexpr std::uint64_t epoch_work = 8'000'000, usual_epochs = 8;
constexpr std::uint64_t work_of_a_try = 100, unobserved_speedup = 25;
constexpr Cycles observed_cycles = 200'000;  // Of one call, at most.
constexpr unsigned goal_patience = 24, max_climb = 16;

std::vector<std::uint64_t> flatten(const Input& input) {
  std::vector<std::uint64_t> numbers = input.values;
  for (const auto& buffer : input.buffers) numbers.insert(numbers.end(), buffer.begin(), buffer.end());
  return numbers;
}

Input unflatten(const Call& call, std::span<const std::uint64_t> numbers) {
  const auto next = [&] {
    if (numbers.empty()) throw InputError("the checkpoint is damaged; remove it to start afresh");
    return std::exchange(numbers, numbers.subspan(1)).front();
  };
  Input input;
  for (const auto& argument : call.arguments)
    input.values.push_back(argument.value_at(nearest_position(argument, next())));
  fill_buffers(call, input, false);
  for (auto& buffer : input.buffers) std::ranges::generate(buffer, next);
  return input;
}

std::uint64_t fingerprint(const Input& input) {
  std::uint64_t sum = 0;
  for (const Bits value : input.values) sum = Random::mix(sum + 1) ^ value;
  for (const auto& buffer : input.buffers) {
    for (const auto byte : buffer) sum = Random::mix(sum + 1) ^ byte;
  }
  return sum;
}

class Search {
 public:
  explicit Search(PreparedMachine& prepared)
      : prepared_(prepared),
        call_(prepared.call()),
        request_(prepared.variant().request()),
        checkpoint_(prepared.variant(), call_, Method::search),
        found_{blank_result(prepared)},
        random_(request_.seed),
        mutator_(call_, random_),
        feedback_(prepared.machine().model().architecture().flags()) {}

  Found run() {
    const InterruptScope interrupts;
    std::vector<Input> inputs = resume();
    try {
      while (!should_stop()) {
        run_epoch(inputs);
        if (should_stop()) break;
        ++epoch_;
        inputs = corpus_.inputs();
        save(inputs);
      }
    } catch (const Interrupted&) {
      // What has been found stands.
    }
    summarise(found_.result);
    found_.result.exhaustive = false;
    found_.result.interrupted = interrupted();
    found_.result.provenance.seed = request_.seed;
    if (gave_up()) found_.result.notes.push_back(gave_up_note());
    return std::move(found_);
  }

 private:
  std::uint64_t tries() const { return found_.result.inputs.value_or(0); }
  bool gave_up() const { return limits_ >= tolerated_limits && !request_.keep_going; }

  bool should_stop() const {
    const SearchRequest& bounds = request_.search;
    if (interrupted() || gave_up() || (bounds.tries && tries() >= *bounds.tries)) return true;
    if (bounds.time) return tries() != 0 && Clock::now() - began_ >= *bounds.time;
    return !bounds.tries && epoch_ >= usual_epochs;
  }

  // A checkpoint's samples are the slowest input, the fastest and the corpus; its tries are the epochs.
  void save(const std::vector<Input>& inputs) {
    if (!found_.result.worst || !checkpoint_.is_due()) return;
    result::Result state = found_.result;
    state.search = {.tries = epoch_};
    state.samples = {{.repeats = flatten(found_.slowest)}, {.repeats = flatten(found_.fastest)}};
    for (const auto& input : inputs) state.samples.push_back({.repeats = flatten(input)});
    checkpoint_.save(state);
  }

  std::vector<Input> resume() {
    auto state = checkpoint_.load();
    if (!state || !state->search || state->samples.size() < 2) return {};
    std::vector<Input> inputs;
    for (const auto& sample : std::exchange(state->samples, {}))
      inputs.push_back(unflatten(call_, sample.repeats));
    found_.slowest = inputs[0];
    found_.fastest = inputs[1];
    epoch_ = state->search->tries;
    limits_ = std::ranges::count(state->faults, cycle_limit, &result::Fault::kind);
    append(found_.result, std::move(*state));
    return {inputs.begin() + 2, inputs.end()};
  }

  void run_epoch(const std::vector<Input>& inputs) {
    random_ = Random(request_.seed, epoch_);
    corpus_ = {};
    tried_.clear();
    climber_ = found_.slowest;
    for (const auto& input : inputs) observe(input);
    work_ = 0;
    if (epoch_ == 0) {
      for (const auto& input : mutator_.boundary_inputs()) attempt(input);
    }
    while (work_ < epoch_work && !should_stop()) take_turn();
  }

  void take_turn() {
    const auto turn = found_.result.worst ? random_.below(64) : 0;
    if (turn < 10) return void(attempt(random_input(call_, random_)));
    if (turn < 12) return void(attempt(mutator_.vary(found_.fastest)));
    if (turn < 40 || corpus_.empty()) return climb();
    if (turn < 60) return void(attempt(mutator_.vary(corpus_.pick(random_))));
    if (const auto goal = corpus_.pick_goal(random_)) pursue(*goal);
  }

  // Long calls climb on the JIT alone, which tries many inputs in the time that observing one takes.
  void climb() {
    const Cycles steps = std::clamp<Cycles>(found_.result.worst->cycles / 400, 1, max_climb);
    for (Cycles step = 0; step < steps; ++step) attempt(mutator_.vary(climber_), step == 0);
  }

  // Works on one decision for as long as that brings it nearer to flipping.
  void pursue(std::size_t goal) {
    for (unsigned fruitless = 0; fruitless < goal_patience && corpus_.is_open(goal); ++fruitless) {
      const Corpus::Record record = corpus_.at(goal);
      const Input input =
          random_.one_in(2) ? mutator_.aim(*record.input, record.comparison) : mutator_.vary(*record.input);
      const auto reached = follow_slope(*record.input, record.comparison, input);
      // Solving from a new place gets out of a near miss that no small step improves.
      if (reached && random_.one_in(2)) follow_slope(input, *reached, mutator_.nudge(input));
      if (corpus_.at(goal).score > record.score) fruitless = 0;
    }
  }

  // Tries `next` and where it points, seen from `known`. Gives the same comparison in `next`, if it got
  // there.
  std::optional<Comparison> follow_slope(const Input& known, const Comparison& comparison,
                                         const Input& next) {
    if (!attempt(next)) return {};
    const auto found = std::ranges::find(feedback_.comparisons(), comparison.key, &Comparison::key);
    if (found == feedback_.comparisons().end()) return {};
    const Comparison reached = *found;
    for (const auto& guess : mutator_.extrapolate(known, comparison, next, reached)) attempt(guess);
    if (reached.distance() != comparison.distance() && random_.one_in(2))
      attempt(mutator_.stride(known, next));
    return reached;
  }

  // Returns true if the input is new, has returned and has been observed.
  bool attempt(const Input& input, bool observed = true) {
    work_ += work_of_a_try;
    if (should_stop() || !tried_.insert(fingerprint(input)).second) return false;
    result::Result& result = found_.result;
    prepared_.restart_stack_watch();
    const Outcome outcome = prepared_.run(input);
    work_ += outcome.cycles / unobserved_speedup;
    result.stack_bytes = std::max(result.stack_bytes.value_or(0), prepared_.stack_bytes());
    if (request_.progress) request_.progress({result.name, tries(), request_.search.tries.value_or(0)});
    if (outcome.failure) {
      limits_ += outcome.failure->kind == sim::Stop::Kind::limit;
      add_fault(result, prepared_.fault(input, *outcome.failure, result.faults.size() < max_backtraces));
      return false;
    }

    const bool slowest = !result.worst || outcome.cycles > result.worst->cycles;
    const bool fastest = !result.best || outcome.cycles < result.best->cycles;
    if (slowest) found_.slowest = input;
    if (fastest) found_.fastest = input;
    // Taking ties lets the climb cross a plateau.
    if (slowest || outcome.cycles == result.worst->cycles) climber_ = input;
    add_sample(
        result,
        {.args = slowest || fastest ? call_.describe(input) : result::Arguments{}, .cycles = outcome.cycles},
        false);
    if (observed || slowest) observe(input);
    return observed || slowest;
  }

  void observe(const Input& input) {
    sim::Machine& machine = prepared_.machine();
    prepared_.load(input);
    const Cycles start = machine.cpu().now;
    feedback_.clear();
    machine.observe(&feedback_);
    machine.run(start + observed_cycles);
    machine.observe(nullptr);
    work_ += machine.cpu().now - start;
    corpus_.offer(input, feedback_);
  }

  PreparedMachine& prepared_;
  const Call& call_;
  const Request& request_;
  const Clock::time_point began_ = Clock::now();
  Checkpoint checkpoint_;
  Found found_;
  std::uint64_t epoch_ = 0, limits_ = 0;

  // Of the present epoch.
  Random random_;
  Mutator mutator_;
  Feedback feedback_;
  Corpus corpus_;
  Input climber_;
  std::unordered_set<std::uint64_t> tried_;
  std::uint64_t work_ = 0;
};

}  // namespace

Found search(PreparedMachine& prepared) { return Search(prepared).run(); }

}  // namespace tickmark::measure
