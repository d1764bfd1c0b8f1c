#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/clock.hpp"
#include "report/document.hpp"
#include "report/text.hpp"
#include "result/labels.hpp"

namespace tickmark::report {
namespace {

using result::Result;
using result::Results;
using Describe = std::function<std::string(const Result&)>;

// What every result says, or nothing if they differ.
std::string common(const Results& results, const Describe& describe) {
  const auto first = describe(results.front());
  return std::ranges::all_of(results, [&](const Result& other) { return describe(other) == first; }) ? first
                                                                                                     : "";
}

std::string number_or_nothing(const std::optional<std::uint64_t>& value) {
  return value ? number(*value) : "";
}

std::string span_text(Cycles low, Cycles high) {
  return low == high ? number(low) : fmt::format("{}–{}", number(low), number(high));
}

std::string method_text(const Result& result) {
  const auto* place = result.backend == "probe"    ? "on a board"
                      : result.backend == "serial" ? "from a board's log"
                                                   : "";
  return joined({place, result.timer.empty() ? "" : "counted by " + result.timer}, ", ");
}

Heading heading_of(const Results& results) {
  const auto subject = common(results, [](const Result& r) { return r.call.empty() ? r.name : r.call; });
  const auto target = common(results, &Result::target);
  const auto clock = common(results, [](const Result& r) { return format_clock(r.provenance.clock_hz); });
  const auto waits = common(results, [](const Result& r) {
    return r.provenance.wait_states ? counted(r.provenance.wait_states, "wait state") : "";
  });
  const auto inputs =
      common(results, [](const Result& r) { return r.inputs > 1 ? counted(*r.inputs, "input") : ""; });
  const auto title = subject.empty() ? counted(results.size(), "measurement") : subject;
  return {joined({joined({title, target}, " on "), clock}, " at "),
          joined({inputs, waits, common(results, &Result::flags), common(results, method_text)}, ", ")};
}

class Figures {
 public:
  explicit Figures(const Results& results) : results_(results) {
    const auto labels = result::short_labels(results);
    table_.columns.push_back({"", false});
    for (std::size_t i = 0; i < results.size(); ++i) {
      const bool failed = result::faulted_inputs(results[i]) > 0 || result::over_budget(results[i]);
      table_.rows.push_back({{labels[i]}, failed ? Tone::bad : Tone::plain});
    }
  }

  // Adds a column, unless no result has the figure.
  void add(std::string title, const Describe& describe, bool numeric = true) {
    if (std::ranges::all_of(results_, [&](const Result& r) { return describe(r).empty(); })) return;
    table_.columns.push_back({std::move(title), numeric});
    for (std::size_t i = 0; i < results_.size(); ++i) table_.rows[i].cells.push_back(describe(results_[i]));
  }

  // Adds a column that shows one member of an optional part of the result.
  template <class Part, class Member>
  void add(std::string title, std::optional<Part> Result::*part, Member Part::*member) {
    add(std::move(title), [=](const Result& r) { return r.*part ? number(*(r.*part).*member) : ""; });
  }

  Table finish() { return std::move(table_); }

 private:
  const Results& results_;
  Table table_;
};

void add_counts(Figures& figures, const Results& results) {
  const auto single = [](const Result& r) {
    return !r.cycles || (r.inputs <= 1 && r.cycles->min == r.cycles->max);
  };
  if (common(results, [](const Result& r) { return number_or_nothing(r.inputs); }).empty()) {
    figures.add("inputs", [](const Result& r) { return number_or_nothing(r.inputs); });
  }
  figures.add("lower bound", &Result::bound, &result::Bound::best);
  if (std::ranges::all_of(results, single)) {
    figures.add("cycles", &Result::cycles, &result::Statistics::max);
  } else {
    figures.add("min cycles", &Result::cycles, &result::Statistics::min);
    figures.add("median", &Result::cycles, &result::Statistics::median);
    figures.add("max", &Result::cycles, &result::Statistics::max);
  }
  figures.add("upper bound", &Result::bound, &result::Bound::worst);
}

void add_ratio_and_time(Figures& figures, const Results& results) {
  Cycles least = never;
  for (const auto& result : results) least = std::min(least, headline_cycles(result).value_or(never));
  if (results.size() > 1 && least > 0) {
    figures.add("ratio", [=](const Result& r) {
      const auto cycles = headline_cycles(r);
      return cycles ? fmt::format("{:.2f}x", static_cast<double>(*cycles) / static_cast<double>(least)) : "";
    });
  }
  const bool on_host = std::ranges::any_of(results, [](const Result& r) { return r.backend == "host"; });
  const bool spread = std::ranges::any_of(results, [](const Result& r) { return r.inputs > 1 || r.bound; });
  figures.add(spread && !on_host ? "max time" : "time", [](const Result& r) {
    const auto cycles = headline_cycles(r);
    return cycles && r.provenance.clock_hz ? duration(*cycles, r.provenance.clock_hz) : "";
  });
}

std::string extreme_text(const Result& result, const std::optional<result::Sample>& extreme) {
  if (!extreme || !result.cycles || result.inputs <= 1 || extreme->args.empty()) return "";
  return result.cycles->min == result.cycles->max ? "all equal" : input_text(extreme->args);
}

std::string alignment_text(const Result& result) {
  if (result.alignments.empty()) return "";
  const auto [low, high] =
      std::ranges::minmax(result.alignments, {}, [](const auto& a) { return a.cycles.max; });
  return span_text(low.cycles.max, high.cycles.max);
}

std::string returned_text(const Result& result) {
  const bool one = result.samples.size() == 1 && result.samples[0].returned;
  return one ? input_text({*result.samples[0].returned}) : "";
}

void add_details(Figures& figures) {
  figures.add("budget", [](const Result& r) { return number_or_nothing(r.budget); });
  figures.add("warm cycles",
              [](const Result& r) { return r.warm ? span_text(r.warm->min, r.warm->max) : ""; });
  figures.add("warm bounds", [](const Result& r) {
    return r.bound && r.bound->warm ? span_text(r.bound->warm->best, r.bound->warm->worst) : "";
  });
  figures.add("max by alignment", alignment_text);
  figures.add("entry", &Result::interrupt, &result::InterruptParts::entry);
  figures.add("body", &Result::interrupt, &result::InterruptParts::body);
  figures.add("return", &Result::interrupt, &result::InterruptParts::exit);
  for (const std::string counter : {"cpi", "exc", "sleep", "lsu", "fold"}) {
    figures.add(counter + " count", [&](const Result& r) {
      return r.counters.contains(counter) ? number(r.counters.at(counter)) : "";
    });
  }
  figures.add("faults", [](const Result& r) { return faulted_inputs(r) ? number(faulted_inputs(r)) : ""; });
  figures.add("code bytes", [](const Result& r) { return number_or_nothing(r.code_bytes); });
  figures.add("stack bytes", [](const Result& r) {
    return number_or_nothing(r.bound && r.bound->stack_bytes ? r.bound->stack_bytes : r.stack_bytes);
  });
}

// A long table is easier to read without the last two.
void add_inputs(Figures& figures, const Results& results) {
  const auto slowest = [](const Result& r) { return extreme_text(r, r.worst); };
  const auto fastest = [](const Result& r) { return extreme_text(r, r.best); };
  figures.add("slowest input", slowest, false);
  if (results.size() > 2 && !results.front().search) return;
  figures.add("fastest input", fastest, false);
  if (std::ranges::all_of(results, [](const Result& r) { return r.inputs <= 1; }))
    figures.add("returned", returned_text, false);
}

}  // namespace

void add_summary(Document& document, const Results& results) {
  if (results.empty()) return document.push_back(Remark{.text = "Nothing was measured."});
  document.push_back(heading_of(results));
  Figures figures(results);
  add_counts(figures, results);
  add_ratio_and_time(figures, results);
  add_details(figures);
  add_inputs(figures, results);
  if (auto table = figures.finish(); table.columns.size() > 1)
    document.push_back(Summary{std::move(table), &results});
}

}  // namespace tickmark::report
