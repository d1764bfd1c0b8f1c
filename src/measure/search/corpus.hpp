#pragma once

#include <array>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "measure/call/call.hpp"
#include "measure/call/random.hpp"
#include "measure/search/feedback.hpp"

namespace tickmark::measure {

// The inputs that are best at something: taking a path most often, or coming nearest to flipping a decision.
class Corpus {
 public:
  enum class Measure : std::uint8_t { count, distance, differing_bits };

  struct Record {
    Measure measure{};
    std::int64_t score = 0;
    std::shared_ptr<const Input> input;
    Comparison comparison;  // Unless it is a count.
    unsigned attempts = 0;  // At flipping it.
  };

  // Returns true if the input has set a record.
  bool offer(const Input& input, const Feedback& feedback);

  bool empty() const { return records_.empty(); }
  const Record& at(std::size_t index) const { return records_[index]; }
  const Input& pick(Random& random) const;

  // The record of a decision that no input has taken the other way, favouring those least worked on.
  std::optional<std::size_t> pick_goal(Random& random);
  bool is_open(std::size_t index) const;

  std::vector<Input> inputs() const;

 private:
  std::vector<Record> records_;
  std::array<std::unordered_map<std::uint64_t, std::size_t>, 3> index_;  // By measure and key.
  std::vector<std::size_t> goals_;
  std::vector<std::shared_ptr<const Input>> recent_;
};

}  // namespace tickmark::measure
