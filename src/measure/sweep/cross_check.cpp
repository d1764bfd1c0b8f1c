#include "measure/sweep/cross_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/call/inputs.hpp"
#include "measure/machine/prepared.hpp"

namespace tickmark::measure {
namespace {

using Kind = program::Type::Kind;

std::string argument_text(std::string call) {
  std::erase(call, ' ');
  return call.substr(std::min(call.find('('), call.size()));
}

// A buffer, or a scalar behind a reference, that the function may write.
bool is_output(const Argument& argument) {
  const program::Type& type = argument.type;
  return argument.in_memory() &&
         !(argument.by_address || type.target.empty() ? type : type.target[0]).is_const;
}

// Addresses differ between builds, and so may the padding of a structure.
bool returns_number(const Call& call) {
  return call.result.kind == Kind::integer || call.result.kind == Kind::boolean ||
         call.result.kind == Kind::floating;
}

// Values compare as numbers, whatever their types, and one NaN is as good as another.
bool agree(const result::Value& ours, const result::Value& theirs) {
  const auto canonical = [](const result::Value& value) {
    std::string text =
        std::holds_alternative<bool>(value) ? std::to_string(std::get<bool>(value)) : result::to_text(value);
    if (text.ends_with(".0")) text.resize(text.size() - 2);
    return text.find("nan") != text.npos ? "nan" : text;
  };
  return canonical(ours) == canonical(theirs);
}

class Comparison {
 public:
  Comparison(const Variant& ours, const Variant& theirs)
      : variants_{&ours, &theirs},
        calls_{resolve_call(ours, ours.job.call), resolve_call(theirs, theirs.job.call)} {
    for (std::size_t i = 0; i < std::min(calls_[0].arguments.size(), calls_[1].arguments.size()); ++i) {
      if (is_output(calls_[0].arguments[i]) && is_output(calls_[1].arguments[i])) outputs_.push_back(i);
    }
  }

  std::optional<result::Disagreement> compare(const result::Result& ours, const result::Result& theirs) {
    const bool listed = !ours.samples.empty() && !theirs.samples.empty();
    if (outputs_.empty() && listed) {
      compare_samples(ours.samples, theirs.samples);
    } else if ((compares_returns() || !outputs_.empty()) && ours.backend == "simulator" &&
               result::faulted_inputs(ours) + result::faulted_inputs(theirs) == 0) {
      run_side_by_side();
    }
    return found_;
  }

  bool left_inputs_out() const { return left_inputs_out_; }

 private:
  bool compares_returns() const { return returns_number(calls_[0]) && returns_number(calls_[1]); }

  // Returns true if they differ.
  bool note(const result::Arguments& args, const std::string& what, const result::Value& ours,
            const result::Value& theirs) {
    if (agree(ours, theirs)) return false;
    if (!found_) found_ = {.args = args, .what = what, .ours = ours, .theirs = theirs, .inputs = 0};
    ++found_->inputs;
    return true;
  }

  void compare_samples(const std::vector<result::Sample>& ours, const std::vector<result::Sample>& theirs) {
    if (!compares_returns()) return;
    for (const auto& sample : ours) {
      const auto other = std::ranges::lower_bound(theirs, sample.index, {}, &result::Sample::index);
      if (other == theirs.end() || !std::ranges::equal(sample.args, other->args, agree)) continue;
      if (sample.returned && other->returned)
        note(sample.args, "return value", *sample.returned, *other->returned);
    }
  }

  void run_side_by_side() {
    const std::uint64_t seed = variants_[0]->request().seed;
    const Inputs our_inputs(calls_[0], seed), their_inputs(calls_[1], seed);
    if (our_inputs.size() != their_inputs.size()) return;
    PreparedMachine ours(*variants_[0], calls_[0], true), theirs(*variants_[1], calls_[1], true);
    const std::uint64_t stride = (our_inputs.size() - 1) / result::max_samples + 1;
    left_inputs_out_ = stride > 1;
    for (std::uint64_t index = 0; index < our_inputs.size() && !interrupted(); index += stride) {
      const Input input = our_inputs.at(index), other = their_inputs.at(index);
      const result::Arguments args = calls_[0].describe(input);
      if (!std::ranges::equal(args, calls_[1].describe(other), agree) || ours.run(input).failure ||
          theirs.run(other).failure)
        continue;
      if (compares_returns() &&
          note(args, "return value", ours.returned().value_or(false), theirs.returned().value_or(false)))
        continue;
      for (const std::size_t i : outputs_) {
        if (note(args, fmt::format("buffer of argument {}", i + 1), result::value_of(ours.buffer(input, i)),
                 result::value_of(theirs.buffer(other, i))))
          break;
      }
    }
  }

  const Variant* variants_[2];
  Call calls_[2];
  std::vector<std::size_t> outputs_;
  std::optional<result::Disagreement> found_;
  bool left_inputs_out_ = false;
};

}  // namespace

void cross_check(const std::vector<Variant>& variants, result::Results& results) {
  std::map<std::string, std::size_t> first_with;  // By the text of the arguments.
  std::map<std::size_t, std::string> labels;
  for (std::size_t ours = 0; ours < results.size(); ++ours) {
    const std::size_t first = first_with.emplace(argument_text(variants[ours].job.call), ours).first->second;
    if (first == ours || !variants[first].built.program || !variants[ours].built.program) continue;
    Comparison comparison(variants[ours], variants[first]);
    if (auto disagreement = comparison.compare(results[ours], results[first])) {
      if (!labels.contains(first)) labels[first] = result::describe(results[first], results);
      disagreement->with = labels[first];
      results[ours].disagreements.push_back(*disagreement);
    }
    if (comparison.left_inputs_out()) {
      results[ours].notes.push_back(
          fmt::format("Outputs were cross-checked on at most {} evenly spaced inputs.", result::max_samples));
    }
  }
}

}  // namespace tickmark::measure
