#include "result/comparison.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "result/labels.hpp"
#include "result/significance.hpp"

namespace tickmark::result {
namespace {

// How a result was built and measured, besides its name.
enum Setting : unsigned { call, target, flags, compiler, clock, wait_states, backend, timer, model, seed };
constexpr std::array setting_names{"call",        "target",  "flags", "compiler",     "clock",
                                   "wait states", "backend", "timer", "timing model", "seed"};

std::array<std::string, setting_names.size()> settings_of(const Result& result) {
  const auto& made = result.provenance;
  return {
      result.call,
      result.target,
      result.flags,
      made.compiler,
      result.backend == "host" ? "" : format_clock(made.clock_hz),  // The host's is measured, so it wavers.
      std::to_string(made.wait_states),
      result.backend,
      result.timer,
      made.timing_model,
      made.seed ? std::to_string(*made.seed) : ""};
}

// For each new result, the old one of the same name. The closest matches are made first.
std::vector<const Result*> match(const Results& before, const Results& after) {
  const std::vector<std::vector<Setting>> rounds{{call, target, flags, compiler, clock, backend, timer},
                                                 {call, target, flags, clock},
                                                 {call, target, flags},
                                                 {call, flags},
                                                 {call, target},
                                                 {call},
                                                 {target, flags},
                                                 {}};
  std::vector<const Result*> matches(after.size());
  std::vector<bool> taken(before.size());
  for (const auto& equal : rounds) {
    const auto key = [&](const Result& result) {
      const auto settings = settings_of(result);
      std::vector<std::string> parts{result.name};
      for (const auto setting : equal) parts.push_back(settings[setting]);
      return parts;
    };
    std::multimap<std::vector<std::string>, std::size_t> open;
    for (std::size_t i = 0; i < before.size(); ++i) {
      if (!taken[i]) open.emplace(key(before[i]), i);
    }
    for (std::size_t i = 0; i < after.size(); ++i) {
      if (matches[i]) continue;
      const auto [first, last] = open.equal_range(key(after[i]));
      if (first == last) continue;
      matches[i] = &before[first->second];
      taken[first->second] = true;
      open.erase(first);
    }
  }
  return matches;
}

std::vector<std::string> differences_between(const Result& before, const Result& after) {
  const auto was = settings_of(before), is = settings_of(after);
  const auto shown = [](const std::string& text) { return text.empty() ? "(none)" : text; };
  std::vector<std::string> differences;
  for (std::size_t i = 0; i < was.size(); ++i) {
    if (was[i] == is[i]) continue;
    differences.push_back(
        fmt::format("{} changed from {} to {}", setting_names[i], shown(was[i]), shown(is[i])));
  }
  if (before.provenance.tickmark != after.provenance.tickmark) {
    differences.push_back(fmt::format("Tickmark version changed from {} to {}", before.provenance.tickmark,
                                      after.provenance.tickmark));
  }
  if (before.inputs && after.inputs && before.inputs != after.inputs) {
    differences.push_back(
        fmt::format("number of inputs changed from {} to {}", *before.inputs, *after.inputs));
  }
  return differences;
}

// Noise moves the extremes and the mean, so only the median of noisy counts is gated.
std::vector<Change::Figure> figures_of(const Result& before, const Result& after, bool noisy) {
  std::vector<Change::Figure> figures;
  const auto add = [&](const char* name, auto was, auto is, bool gated) {
    figures.push_back({name, static_cast<double>(was), static_cast<double>(is), gated});
  };
  if (before.bound && after.bound) add("upper bound", before.bound->worst, after.bound->worst, true);
  if (before.cycles && after.cycles) {
    if (!noisy) add("max", before.cycles->max, after.cycles->max, true);
    add("median", before.cycles->median, after.cycles->median, true);
    if (noisy) add("max", before.cycles->max, after.cycles->max, false);
    add("mean", before.cycles->mean, after.cycles->mean, !noisy);
    add("min", before.cycles->min, after.cycles->min, false);
  }
  if (figures.empty() && worst_cycles(before) && worst_cycles(after)) {
    add("worst", *worst_cycles(before), *worst_cycles(after), true);
  }
  if (before.warm && after.warm) add("warm max", before.warm->max, after.warm->max, !noisy);
  if (before.code_bytes && after.code_bytes) add("code bytes", *before.code_bytes, *after.code_bytes, false);
  if (before.stack_bytes && after.stack_bytes)
    add("stack bytes", *before.stack_bytes, *after.stack_bytes, false);
  return figures;
}

bool is_exact(const Result& result) { return result.backend == "simulator" || result.backend == "analysis"; }

bool is_broken(const Result& before, const Result& after) {
  return faulted_inputs(after) > faulted_inputs(before) || after.interrupted ||
         after.unbounded.size() > before.unbounded.size() || (worst_cycles(before) && !worst_cycles(after));
}

Verdict verdict_of(const Change& change) {
  const auto any = [&](auto moved) {
    return std::ranges::any_of(change.figures, [&](const Change::Figure& figure) {
      return figure.gated && moved(figure.after, figure.before);
    });
  };
  if (!any(std::not_equal_to{})) return Verdict::same;
  if (change.p_value >= significance_level) return Verdict::noise;
  return any(std::greater{}) ? Verdict::slower : Verdict::faster;
}

bool exceeds(const Change::Figure& figure, const Tolerance& tolerance) {
  const double rise = figure.after - figure.before;
  return tolerance.percent ? rise * 100 > tolerance.amount * figure.before : rise > tolerance.amount;
}

Change change_between(const Result& before, const Result& after, const std::optional<Tolerance>& tolerance) {
  Change change{.differences = differences_between(before, after)};
  if (!is_exact(before) || !is_exact(after)) change.p_value = shift_probability(before, after);
  change.figures = figures_of(before, after, change.p_value.has_value());
  change.verdict = is_broken(before, after) ? Verdict::broken : verdict_of(change);
  if (!tolerance) return change;
  change.failed = change.verdict == Verdict::broken;
  for (auto& figure : change.figures) {
    figure.failed = change.verdict == Verdict::slower && figure.gated && exceeds(figure, *tolerance);
    change.failed |= figure.failed;
  }
  return change;
}

}  // namespace

Tolerance parse_tolerance(std::string_view text) {
  Tolerance tolerance{.percent = text.ends_with('%')};
  const char* end = text.data() + text.size() - tolerance.percent;
  const auto [stop, error] = std::from_chars(text.data(), end, tolerance.amount);
  if (error != std::errc{} || stop != end || !std::isfinite(tolerance.amount) || tolerance.amount < 0) {
    throw InputError("'{}' is not a regression limit; write a percentage such as 2%, or a number of cycles",
                     text);
  }
  return tolerance;
}

std::string to_text(const Tolerance& tolerance) {
  return fmt::format("{}{}", tolerance.amount,
                     tolerance.percent       ? "%"
                     : tolerance.amount == 1 ? " cycle"
                                             : " cycles");
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"same", "noise", "faster", "slower", "added", "vanished", "broken"};
  return names[static_cast<std::size_t>(verdict)];
}

Comparison compare(const Results& before, const Results& after, std::optional<Tolerance> tolerance) {
  const auto matches = match(before, after);
  const auto new_labels = named_labels(after), old_labels = named_labels(before);
  Comparison comparison{.tolerance = tolerance};
  std::vector<bool> survives(before.size());
  for (std::size_t i = 0; i < after.size(); ++i) {
    auto change =
        matches[i] ? change_between(*matches[i], after[i], tolerance) : Change{.verdict = Verdict::added};
    change.label = new_labels[i];
    if (matches[i]) survives[matches[i] - before.data()] = true;
    comparison.changes.push_back(std::move(change));
  }
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (!survives[i]) comparison.changes.push_back({old_labels[i], Verdict::vanished, tolerance.has_value()});
  }
  comparison.failed = std::ranges::any_of(comparison.changes, &Change::failed);
  return comparison;
}

}  // namespace tickmark::result
