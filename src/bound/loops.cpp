// A loop is unrolled for as long as that is affordable, which keeps every address and value exact. Now and
// then it is surveyed: an invariant over its values tells whether a counter bounds it. One that is too long
// to unroll is summarised as a number of rounds times the cost of the dearest.

#include <fmt/core.h>

#include <algorithm>

#include "bound/explorer.hpp"

namespace tickmark::bound {
namespace {

// The work after which loops are summarised. It is more for as long as the result may still be exact.
constexpr std::uint64_t patience_on_one_path = 150'000'000, patience = 25'000'000;
constexpr std::uint64_t work_before_survey = 40'000, work_of_delay = 500'000;
constexpr std::uint64_t shortest_summarised = 12;
constexpr unsigned most_widenings = 64;

// Besides Plan::most_doubts, a loop without a counter is given up after fewer rounds if they are costly, or
// if it has run off the end of its data.
constexpr std::uint64_t few_doubts = 130, work_in_doubt = 6'000'000, most_stray_loads = 32;

std::int64_t plus_times(std::int64_t sum, std::uint64_t rounds, std::int64_t cycles, Address header) {
  std::int64_t product = 0;
  if (!__builtin_mul_overflow(rounds, cycles, &product) && product < static_cast<std::int64_t>(never) - sum) {
    return sum + product;
  }
  throw Obstacle{.at = header,
                 .problem = "this loop's bound exceeds 2^62 cycles",
                 .remedy = "Narrow the arguments, or lower the loop bounds.",
                 .is_final = true};
}

// Puts a variable back when its scope ends, also through an exception.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
  ~Override() { variable_ = std::move(old_); }

 private:
  T& variable_;
  T old_;
};

}  // namespace

// One trial round from a single state.
struct Explorer::Round {
  StatePtr back;
  Queue exits;
};

struct Explorer::Survey {
  Invariant invariant;
  Count count;
  bool can_end = false;
};

// One entry of a loop.
struct Explorer::Progress {
  LoopIndex index = no_loop;
  Address header = 0;
  bool in_arithmetic = false;
  std::uint64_t work_before = 0, stray_loads_before = 0, exits_seen = 0;
  std::uint64_t rounds = 0;
  std::uint64_t doubts = 0;     // Rounds in which it may have ended.
  bool may_have_ended = false;  // In the last round.

  bool annotation_read = false;
  const Annotations::Limit* annotation = nullptr;
  std::optional<std::uint64_t> most_rounds;  // As a survey has found.
  bool is_delay = false;                     // It does nothing but count to a known number.
  std::uint64_t surveyed_at = 0, next_survey = work_before_survey;  // In rounds, and in work.

  std::optional<std::uint64_t> limit() const {
    return annotation ? std::min(annotation->count, most_rounds.value_or(UINT64_MAX)) : most_rounds;
  }
};

void Explorer::run_loop(Frame& frame, LoopIndex index) {
  const Loop& loop = frame.routine->loops[index];
  const Block& header = frame.routine->blocks[loop.header];
  Progress progress{index,  header.first().address,  header.in_arithmetic,
                    work(), executor_.stray_loads(), frame.exits[index]};
  run_blocks(frame, loop.header + 1, loop.last, index);
  States states;
  while (take(frame, loop.header, states)) {
    if (states.front()->timeline.empty()) {
      Invariant invariant(joined(frame, index, states), header.live, context_.slot_bits);
      for (Waiting& exit : settle(frame, index, invariant).exits) deliver(frame, index, std::move(exit));
      return;
    }
    progress.may_have_ended = std::exchange(progress.exits_seen, frame.exits[index]) != frame.exits[index];
    progress.doubts += progress.may_have_ended;
    if (!goes_on(frame, progress, states)) break;
    ++progress.rounds;
    go_round(frame, index, states);
  }
  LoopReport& report = findings_.loops[progress.header];
  report = {frame.routine, index, std::max(report.rounds, progress.rounds), report.annotated};
}

void Explorer::go_round(Frame& frame, LoopIndex index, States& states) {
  const Loop& loop = frame.routine->loops[index];
  if (context_.waiting_loops.contains(frame.routine->blocks[loop.header].first().address)) {
    for (const StatePtr& state : states) executor_.forget_variables(*state);
  }
  run_block(frame, loop.header, states);
  run_blocks(frame, loop.header + 1, loop.last, index);
}

// An annotation cannot end a loop that certainly goes on, so it is first read when the loop may have ended.
void Explorer::read_annotation(Frame& frame, Progress& progress) {
  if (std::exchange(progress.annotation_read, true)) return;
  const auto& annotation = context_.annotations.limit_of(*frame.routine, progress.index);
  if (annotation && annotation->count >= progress.rounds) progress.annotation = &*annotation;
  if (annotation && !progress.annotation) findings_.contradicted.insert(progress.header);
}

void Explorer::rely_on_annotation(const Progress& progress) {
  if (progress.most_rounds == progress.limit()) return;
  findings_.annotations.insert(progress.annotation->claim);
  findings_.loops[progress.header].annotated = true;
}

// Whether to unroll another round. If not, the states are impossible, or have been taken through the loop.
bool Explorer::goes_on(Frame& frame, Progress& progress, States& states) {
  if (progress.doubts > 0) read_annotation(frame, progress);
  if (progress.doubts > 0 && progress.limit() && progress.rounds >= *progress.limit()) {
    if (!progress.may_have_ended && progress.most_rounds != progress.limit()) suspect_waiting(progress);
    rely_on_annotation(progress);
    return false;
  }
  if (wants_survey(progress) && !goes_on_after_survey(frame, progress, states)) return false;
  if (!is_hopeless(progress)) return true;
  throw context_.annotations.unbounded_loop(*frame.routine, progress.index,
                                            "has no bound that the analysis can find", calls_of(frame));
}

bool Explorer::is_hopeless(const Progress& progress) const {
  if (progress.limit() || progress.doubts == 0) return false;
  if (progress.doubts < few_doubts) return progress.rounds > plan_.most_doubts;
  return progress.rounds > plan_.most_doubts || work() - progress.work_before > work_in_doubt ||
         executor_.stray_loads() - progress.stray_loads_before > most_stray_loads;
}

std::uint64_t Explorer::patience_left() const {
  const std::uint64_t usual = executor_.splits() == splits_in_surveys_ ? patience_on_one_path : patience;
  const std::uint64_t all = plan_.patient ? UINT64_MAX : static_cast<std::uint64_t>(usual * plan_.effort);
  return all - std::min(all, work());
}

bool Explorer::is_too_long(const Progress& progress, std::uint64_t limit) const {
  if (limit < progress.rounds + shortest_summarised) return false;
  const std::uint64_t per_round = (work() - progress.work_before) / progress.rounds + 1;
  return limit - progress.rounds > (progress.is_delay ? work_of_delay : patience_left()) / per_round;
}

bool Explorer::wants_survey(const Progress& progress) const {
  if (progress.rounds < 2) return false;
  if (is_hopeless(progress)) return true;
  if (progress.surveyed_at == 0 && progress.doubts > 0 && !progress.may_have_ended &&
      progress.in_arithmetic) {
    return true;
  }
  if (progress.rounds < 2 * progress.surveyed_at) return false;
  if (progress.limit() && !is_too_long(progress, *progress.limit())) return false;
  return patience_left() == 0 || work() - progress.work_before > progress.next_survey;
}

bool Explorer::goes_on_after_survey(Frame& frame, Progress& progress, States& states) {
  const std::uint64_t spent = work() - progress.work_before;
  const bool must_know = patience_left() == 0 || progress.limit() || is_hopeless(progress);
  progress.surveyed_at = progress.rounds;
  progress.next_survey = 4 * spent;
  const State entry = joined(frame, progress.index, states);
  const auto found =
      survey(frame, progress.index, entry, work_before_survey + (must_know ? 8 * spent : spent / 4));
  if (!found) return true;
  if (!found->can_end) {
    dismiss_endless(frame, progress);
    return false;
  }
  const Count& count = found->count;
  const bool only_by_width = count.only_by_width && progress.doubts > 0;
  if (count.most && !only_by_width) progress.most_rounds = progress.rounds + *count.most + 1;
  progress.is_delay = count.most == count.least && found->invariant.changes_only_counters();
  if (only_by_width || patience_left() == 0) read_annotation(frame, progress);
  if (progress.annotation && progress.annotation->count <= progress.rounds + count.least) {
    findings_.contradicted.insert(progress.header);
    progress.annotation = nullptr;
  }
  if (only_by_width && !progress.limit() && progress.rounds >= few_doubts) {
    Obstacle obstacle = context_.annotations.unbounded_loop(
        *frame.routine, progress.index, "is bounded only by the width of its counter", calls_of(frame));
    obstacle.remedy += " Or give the arguments a domain, as in --call 'f(0..100)'.";
    obstacle.is_final = true;
    throw obstacle;
  }
  if (!progress.limit() || !is_too_long(progress, *progress.limit())) return true;
  // While each round is certain, the loop may well end long before its counters say that it must.
  if (progress.doubts == 0 && patience_left() > 0 && !is_too_long(progress, progress.rounds + count.least))
    return true;
  summarise(frame, progress.index, entry, *found, *progress.limit() - progress.rounds - 1);
  rely_on_annotation(progress);
  progress.rounds = *progress.limit();
  return false;
}

// An annotation ends a loop that nothing in the call does, as when it waits for a flag. The user means it to
// go round until then, so the analysis starts again, and lets any variable change in each round.
void Explorer::suspect_waiting(const Progress& progress) {
  if (context_.waiting_loops.insert(progress.header).second) throw Outdated();
}

// The compiler's arithmetic returns for all operands, so a state in which it would hang is no real one.
// That ends the loops that normalise a double, where no single word is known to be nonzero.
void Explorer::dismiss_endless(const Frame& frame, const Progress& progress) {
  if (progress.doubts > 0 && progress.in_arithmetic) {
    findings_.routines_return = true;
    return;
  }
  const auto& annotation = context_.annotations.limit_of(*frame.routine, progress.index);
  if (annotation && annotation->count > 0) suspect_waiting(progress);
  if (!annotation || (annotation->count > 0 && progress.doubts == 0)) {
    throw context_.annotations.endless_loop(*frame.routine, progress.index, progress.doubts > 0,
                                            calls_of(frame));
  }
  findings_.annotations.insert(annotation->claim);
}

State Explorer::joined(const Frame& frame, LoopIndex index, const States& states) {
  State all = *states.front();
  const ir::SlotSet live = frame.routine->blocks[frame.routine->loops[index].header].live;
  for (const StatePtr& state : std::span(states).subspan(1)) merge(all, State(*state), live);
  return all;
}

Explorer::Round Explorer::try_round(Frame& frame, LoopIndex index, const State& header) {
  const Override<Queue> others(frame.waiting, {});
  const Override trial(frame.trial, index);
  States states;
  states.push_back(std::make_unique<State>(header));
  go_round(frame, index, states);
  Round round;
  if (take(frame, frame.routine->loops[index].header, states)) {
    round.back = std::make_unique<State>(joined(frame, index, states));
  }
  round.exits = std::move(frame.waiting);
  return round;
}

// Returns the round that the invariant first covers.
Explorer::Round Explorer::settle(Frame& frame, LoopIndex index, Invariant& invariant) {
  for (unsigned widenings = 0; widenings < most_widenings; ++widenings) {
    Round round = try_round(frame, index, invariant.header());
    if (!round.back || !invariant.widen(*round.back)) return round;
  }
  throw context_.annotations.unbounded_loop(*frame.routine, index, "has values that do not settle",
                                            calls_of(frame));
}

// A survey follows values only, and leaves no findings. It gives nothing if it costs too much, or if the
// vaguer values meet an obstacle that the true ones may not.
std::optional<Explorer::Survey> Explorer::survey(Frame& frame, LoopIndex index, State entry,
                                                 std::uint64_t most_work) {
  const Override limit(plan_.most_work, std::min(plan_.most_work, work() + most_work));
  const Override findings(findings_, Findings());
  const std::uint64_t splits_before = executor_.splits();
  entry.timeline.clear();
  std::optional<Survey> found =
      Survey{{entry, frame.routine->blocks[frame.routine->loops[index].header].live, context_.slot_bits}};
  try {
    const Round round = settle(frame, index, found->invariant);
    std::vector<const State*> exits;
    for (const Waiting& exit : round.exits) exits.push_back(exit.state.get());
    found->count = round.back ? found->invariant.count(*round.back, exits) : Count{0, 0};
    found->can_end = !exits.empty() || !round.back;
  } catch (const Obstacle&) {
    found.reset();
  } catch (const OutOfWork&) {
    found.reset();
  }
  splits_in_surveys_ += executor_.splits() - splits_before;
  return found;
}

// Takes the entry state through at most `most` jumps back, and then out of the loop.
void Explorer::summarise(Frame& frame, LoopIndex index, const State& entry, const Survey& survey,
                         std::uint64_t most) {
  summarised_ = true;
  Invariant invariant = survey.invariant.narrowed(entry, most);
  Round round = settle(frame, index, invariant);
  const Address header = frame.routine->blocks[frame.routine->loops[index].header].first().address;
  Timing before = Clock::extremes(entry.timeline);
  if (round.back) {
    const Timing each = Clock::extremes(round.back->timeline);
    before.best = plus_times(before.best, std::min(survey.count.least, most), each.best, header);
    before.worst = plus_times(before.worst, most, std::max<std::int64_t>(each.worst, 0), header);
    before.worst_path.add(each.worst_path, static_cast<std::int64_t>(most));
  }
  for (Waiting& exit : round.exits) {
    for (Timing& timing : exit.state->timeline) {
      timing.best += before.best;
      timing.worst += before.worst;
      const Trace last_round = std::exchange(timing.worst_path, before.worst_path);
      timing.worst_path.add(last_round, 1);
    }
    deliver(frame, index, std::move(exit));
  }
}

}  // namespace tickmark::bound
