#include "measure/search/corpus.hpp"

#include <bit>
#include <set>

namespace tickmark::measure {
namespace {

constexpr std::size_t recent_inputs = 16;
constexpr unsigned tournament = 4;

}  // namespace

bool Corpus::offer(const Input& input, const Feedback& feedback) {
  std::shared_ptr<const Input> kept;
  const auto claim = [&](Measure measure, std::uint64_t key, std::int64_t score,
                         const Comparison& comparison) {
    const auto [place, is_new] = index_[static_cast<std::size_t>(measure)].try_emplace(key, records_.size());
    if (is_new && measure != Measure::count) goals_.push_back(records_.size());
    if (is_new) records_.push_back({.measure = measure, .score = INT64_MIN});
    Record& record = records_[place->second];
    if (score <= record.score) return false;
    if (!kept) kept = std::make_shared<Input>(input);
    record = {measure, score, kept, comparison, record.attempts};
    return true;
  };
  bool went_further = false;
  for (const auto& [key, count] : feedback.counts()) went_further |= claim(Measure::count, key, count, {});
  for (const auto& comparison : feedback.comparisons()) {
    claim(Measure::distance, comparison.key, -std::int64_t{comparison.distance()}, comparison);
    claim(Measure::differing_bits, comparison.key, -std::popcount(comparison.a ^ comparison.b), comparison);
  }
  if (went_further) recent_.push_back(kept);
  if (recent_.size() > recent_inputs) recent_.erase(recent_.begin());
  return kept != nullptr;
}

const Input& Corpus::pick(Random& random) const {
  return !recent_.empty() && random.one_in(2) ? *random.pick(recent_) : *random.pick(records_).input;
}

bool Corpus::is_open(std::size_t index) const {
  return !index_[static_cast<std::size_t>(Measure::distance)].contains(records_[index].comparison.key ^ 1);
}

std::optional<std::size_t> Corpus::pick_goal(Random& random) {
  std::erase_if(goals_, [&](std::size_t goal) { return !is_open(goal); });
  if (goals_.empty()) return {};
  // The latest goals lie deepest in the code.
  std::size_t chosen =
      goals_[goals_.size() - 1 - random.below(std::min<std::size_t>(goals_.size(), tournament))];
  for (unsigned round = 0; round < tournament; ++round) {
    const std::size_t rival = random.pick(goals_);
    if (records_[rival].attempts < records_[chosen].attempts) chosen = rival;
  }
  ++records_[chosen].attempts;
  return chosen;
}

std::vector<Input> Corpus::inputs() const {
  std::vector<Input> inputs;
  std::set<const Input*> listed;
  for (const auto& record : records_) {
    if (listed.insert(record.input.get()).second) inputs.push_back(*record.input);
  }
  return inputs;
}

}  // namespace tickmark::measure
