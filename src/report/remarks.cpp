#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/parts.hpp"
#include "report/document.hpp"
#include "report/text.hpp"
#include "result/labels.hpp"

namespace tickmark::report {
namespace {

using result::Result;
using result::Results;
using Remarks = std::vector<Remark>;

constexpr std::size_t most_faults = 3, most_frames = 12, most_deviations = 10;

std::string more(std::size_t total, std::size_t shown, std::string_view noun) {
  return fmt::format("… and {}", counted(total - shown, fmt::format("more {}", noun)));
}

std::string over_budget_text(const Result& result) {
  const auto worst = *result::worst_cycles(result);
  const bool counted_over = result.cycles && result.cycles->max == worst;
  const auto subject = counted_over && result.worst ? call_text(result, result.worst->args) : result.name;
  return fmt::format("{} {} {}, which is {} over its budget of {}.", subject,
                     counted_over ? "takes" : "may take", counted(worst, "cycle"),
                     number(worst - *result.budget), number(*result.budget));
}

void add_faults(Remarks& remarks, const Result& result) {
  // Inputs that fail in the same way need only one report.
  std::vector<const result::Fault*> shown;
  for (const auto& fault : result.faults) {
    const auto alike = [&](const auto* other) {
      return other->kind == fault.kind && other->backtrace == fault.backtrace;
    };
    if (shown.size() == most_faults) break;
    if (!fault.backtrace.empty() && std::ranges::any_of(shown, alike)) continue;
    shown.push_back(&fault);
    Remark remark{Tone::bad, fmt::format("{} stopped: {} at 0x{:08x}.", call_text(result, fault.args),
                                         fault.kind, fault.address)};
    if (!fault.message.empty()) remark.details.push_back(fault.message);
    for (const auto& frame : first_of(fault.backtrace, most_frames)) {
      remark.details.push_back((&frame == fault.backtrace.data() ? "in " : "called from ") +
                               location_text(frame));
    }
    if (fault.backtrace.size() > most_frames)
      remark.details.push_back(more(fault.backtrace.size(), most_frames, "frame"));
    remarks.push_back(std::move(remark));
  }
  if (const auto total = result::faulted_inputs(result); total > shown.size()) {
    remarks.push_back(
        {Tone::bad, fmt::format("In all, {} faulted. The figures leave them out.", counted(total, "input"))});
  }
}

void add_coverage(Remarks& remarks, const Result& result) {
  if (result.interrupted) {
    remarks.push_back({Tone::warning, fmt::format("Stopped early: the figures cover only {}.",
                                                  counted(result.inputs.value_or(0), "input"))});
  }
  if (result.shard && result.shard->count > 1) {
    remarks.push_back(
        {Tone::warning, fmt::format("This is shard {} of {}. Join their JSON with `tickmark merge`.",
                                    result.shard->index, result.shard->count)});
  }
  if (!result.search || !result.cycles) return;
  const auto& search = *result.search;
  const auto cycles = counted(result.cycles->max, "cycle");
  auto remark = search.proven
                    ? Remark{Tone::good, fmt::format("Proven: no input takes more than {}. All {} were run.",
                                                     cycles, number(result.inputs.value_or(search.tries)))}
                    : Remark{Tone::warning, fmt::format("Not proven: {} is only the worst found in {} tries.",
                                                        cycles, number(search.tries))};
  if (!search.reproduce.empty()) remark.text += " To reproduce it:";
  remark.command = search.reproduce;
  remarks.push_back(std::move(remark));
}

Remark constant_time_remark(const Result& result) {
  const auto& verdict = *result.constant_time;
  const auto inputs = counted(result.inputs.value_or(0), "input");
  if (verdict.constant && !verdict.proven) {
    return {Tone::warning,
            fmt::format("Constant time: no count differed among {}. That is not a proof, since "
                        "other inputs were not tried.",
                        inputs)};
  }
  if (verdict.constant) {
    return {Tone::good,
            fmt::format("Constant time, proven: {}.", result.cycles ? "no count differed among all " + inputs
                                                                    : "the two bounds are equal")};
  }
  Remark remark{Tone::bad, verdict.differing.empty() ? "Constant time is not proven: the bounds differ."
                                                     : "Not constant time."};
  for (const auto& sample : verdict.differing) {
    remark.details.push_back(
        fmt::format("{} takes {}", call_text(result, sample.args), counted(sample.cycles, "cycle")));
  }
  if (verdict.parts) remark.details.push_back("Their timing parts in " + location_text(*verdict.parts));
  if (auto why = joined({verdict.instruction, verdict.cause}, ": "); !why.empty())
    remark.details.push_back(why);
  return remark;
}

void add_disagreements(Remarks& remarks, const Result& result) {
  for (const auto& found : result.disagreements) {
    remarks.push_back({Tone::warning,
                       fmt::format("Disagrees with {} on {}.", found.with, counted(found.inputs, "input")),
                       {fmt::format("For {} the {} is {} here and {} there.", call_text(result, found.args),
                                    found.what, input_text({found.ours}), input_text({found.theirs}))}});
  }
  if (!result.against_simulator) return;
  const auto& deviations = *result.against_simulator;
  if (deviations.empty())
    return remarks.push_back({Tone::good, "The board and the simulator agree on every input."});
  Remark remark{Tone::warning, fmt::format("The board and the simulator differ on {}.",
                                           counted(deviations.size(), "input"))};
  for (const auto& [args, board, simulator] : first_of(deviations, most_deviations)) {
    remark.details.push_back(fmt::format("{}: board {}, simulator {} ({})", call_text(result, args),
                                         number(board), number(simulator), difference(simulator, board)));
  }
  if (deviations.size() > most_deviations)
    remark.details.push_back(more(deviations.size(), most_deviations, "input"));
  remarks.push_back(std::move(remark));
}

void add_alignments(Remarks& remarks, const Result& result) {
  std::vector<std::string> offsets;
  for (const auto& [offset, cycles] : result.alignments)
    offsets.push_back(fmt::format("+{}: {}", offset, number(cycles.max)));
  if (!offsets.empty())
    remarks.push_back({Tone::plain, "Max cycles by code offset:", {joined(offsets, ", ")}});
}

Remarks remarks_on(const Result& result) {
  Remarks remarks;
  add_faults(remarks, result);
  for (const auto& [at, problem, remedy] : result.unbounded) {
    remarks.push_back({Tone::bad, "No bound: " + problem, {"in " + location_text(at)}});
    if (!remedy.empty()) remarks.back().details.push_back(remedy);
  }
  if (result::over_budget(result)) remarks.push_back({Tone::bad, over_budget_text(result)});
  add_coverage(remarks, result);
  if (result.constant_time) remarks.push_back(constant_time_remark(result));
  add_disagreements(remarks, result);
  add_alignments(remarks, result);
  if (result.bound && !result.bound->assumptions.empty()) {
    remarks.push_back({Tone::plain, "The bounds hold for Tickmark's model of the chip, and assume:",
                       result.bound->assumptions});
  }
  for (const auto& note : result.notes) remarks.push_back({Tone::plain, note});
  return remarks;
}

// Says once, without a label, what holds for every result.
void add_labelled_remarks(Document& document, const Results& results) {
  const auto key = [](const Remark& remark) {
    return remark.text + joined(remark.details, "\n") + remark.command;
  };
  std::vector<Remarks> all;
  std::map<std::string, std::size_t> holds_for;
  for (const auto& result : results) {
    for (const auto& remark : all.emplace_back(remarks_on(result))) ++holds_for[key(remark)];
  }
  const auto labels = result::short_labels(results);
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (auto& remark : all[i]) {
      const bool universal = holds_for[key(remark)] == all.size();
      if (!universal) remark.text = fmt::format("{}: {}", labels[i], remark.text);
      if (!universal || i == 0) document.push_back(std::move(remark));
    }
  }
}

void add_evidence(Document& document, const Results& results) {
  std::vector<std::string> said;
  for (const auto& result : results) {
    auto evidence = joined({result.evidence, result.bound ? result.bound->model_error : ""}, ". Its error: ");
    if (evidence.empty()) continue;
    auto text =
        fmt::format("Timing model of {}: {}{}", result.target, evidence, evidence.ends_with('.') ? "" : ".");
    if (std::ranges::find(said, text) != said.end()) continue;
    said.push_back(text);
    document.push_back(Remark{Tone::faint, std::move(text)});
  }
}

}  // namespace

void add_remarks(Document& document, const Results& results) {
  add_labelled_remarks(document, results);
  const auto within_budget = [](const Result& result) { return result.budget && !result.interrupted; };
  if (const std::size_t met = std::ranges::count_if(results, within_budget);
      met > 0 && exit_code(results) == 0) {
    document.push_back(
        Remark{Tone::good, met == 1 ? "Within budget." : fmt::format("All {} budgets are met.", met)});
  }
  add_evidence(document, results);
}

std::vector<std::string> failures(const Results& results) {
  const auto labels = result::short_labels(results);
  std::vector<std::string> sentences;
  for (std::size_t i = 0; i < results.size(); ++i) {
    for (const auto& remark : remarks_on(results[i])) {
      if (remark.tone != Tone::bad) continue;
      auto sentence =
          printable(results.size() > 1 ? fmt::format("{}: {}", labels[i], remark.text) : remark.text);
      for (const auto& detail : remark.details) sentence += "\n  " + printable(detail);
      sentences.push_back(std::move(sentence));
    }
  }
  return sentences;
}

}  // namespace tickmark::report
