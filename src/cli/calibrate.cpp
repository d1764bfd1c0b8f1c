#include <algorithm>
#include <bit>

#include "base/clock.hpp"
#include "cli/common.hpp"
#include "cli/output.hpp"
#include "measure/benchmarks/calibration.hpp"
#include "measure/option_text.hpp"
#include "measure/variant.hpp"
#include "report/document.hpp"
#include "result/json_writer.hpp"

namespace tickmark::cli {
namespace {

using measure::benchmarks::Calibration;

std::string range_text(const Calibration& calibration) {
  const std::string power = fmt::format("2^{}", std::bit_width(calibration.range));
  if (calibration.clock_hz == 0) return power;
  const double seconds = static_cast<double>(calibration.range) / static_cast<double>(calibration.clock_hz);
  return fmt::format("{} ({})", power,
                     seconds < 1     ? fmt::format("{:.3g} ms", seconds * 1e3)
                     : seconds < 100 ? fmt::format("{:.3g} s", seconds)
                                     : measure::duration_text(seconds));
}

report::Table::Row row_of(const Calibration& calibration) {
  if (!calibration.problem.empty())
    return {{calibration.timer.label(), "", "does not work", "", ""}, report::Tone::bad};
  const auto accuracy = [](const Calibration::Quality& quality) {
    return quality.accuracy ? std::to_string(*quality.accuracy) : "?";
  };
  return {{calibration.timer.label(), std::to_string(calibration.resolution), range_text(calibration),
           fmt::format("{} / {}", accuracy(calibration.raw), accuracy(calibration.corrected)),
           fmt::format("{} / {}", calibration.raw.precision, calibration.corrected.precision)}};
}

void add_target(report::Document& document, const std::vector<Calibration>& calibrations) {
  const Calibration& first = calibrations.front();
  report::Table table{
      .columns = {{"counter", false}, {"resolution"}, {"range", false}, {"accuracy"}, {"precision"}}};
  for (const auto& calibration : calibrations) table.rows.push_back(row_of(calibration));
  document.insert(
      document.end(),
      {report::Heading{first.target,
                       first.clock_hz != 0 ? "in cycles, at " + format_clock(first.clock_hz) : "in ticks"},
       table});
  for (const auto& calibration : calibrations) {
    if (!calibration.problem.empty())
      document.emplace_back(report::Remark{report::Tone::bad, calibration.problem});
    if (const auto caveat = caveat_of(calibration); !caveat.empty())
      document.emplace_back(report::Remark{report::Tone::warning, caveat});
  }
}

void write_quality(result::JsonWriter& json, std::string_view name, const Calibration::Quality& quality) {
  json.key(name);
  const auto write_figures = [&] {
    json.optional("accuracy", quality.accuracy);
    json.required("precision", quality.precision);
  };
  json.object(write_figures, true);
}

void write_counter(result::JsonWriter& json, const Calibration& calibration) {
  json.required("target", calibration.target);
  json.required("name", calibration.timer.name);
  json.required("extended", calibration.timer.extended);
  if (!calibration.problem.empty()) return json.required("error", calibration.problem);
  json.required("resolution", calibration.resolution);
  const bool fits_a_double = calibration.range >> 53 == 0;
  json.required("range", fits_a_double ? result::Value(static_cast<std::int64_t>(calibration.range))
                                       : std::to_string(calibration.range));
  write_quality(json, "raw", calibration.raw);
  write_quality(json, "corrected", calibration.corrected);
  if (!calibration.timer.extended) return;
  json.required("interrupt_cost", calibration.interrupt_cost);
  json.optional("error_per_overflow", calibration.error_per_overflow);
  json.required("restart_bound", calibration.restart_bound);
  json.optional("note", caveat_of(calibration));
}

std::string to_json(const std::vector<Calibration>& calibrations) {
  result::JsonWriter json;
  json.object([&] {
    json.required("schema", 1);
    json.key("counters");
    json.array(calibrations, [&](const Calibration& calibration) {
      json.object([&] { write_counter(json, calibration); });
    });
  });
  return json.finish();
}

int calibrate(const Arguments& arguments) {
  const measure::Request request = read_request(arguments);
  std::vector<Calibration> all;
  report::Document document;
  for (const measure::Job& job : measure::jobs_of(request)) {
    const auto calibrations = measure::benchmarks::calibrate(job);
    add_target(document, calibrations);
    all.insert(all.end(), calibrations.begin(), calibrations.end());
  }
  document.emplace_back(report::Remark{
      report::Tone::faint,
      "Accuracy is the largest error against the true count, and precision the spread between laps of the "
      "same code. Each is raw / corrected."});
  write_output(arguments,
               wants_json(arguments) ? to_json(all) : report::to_terminal(document, style_of(arguments)));
  return std::ranges::all_of(all, &std::string::empty, &Calibration::problem) ? done : run_failed;
}

Options only(Options options, const Words& names) {
  std::erase_if(options, [&](const Option& option) { return std::ranges::count(names, option.name) == 0; });
  return options;
}

Command describe() {
  const Options timer{{"--timer", "NAME", "Measure only this counter: dwt, systick, timer32 or timera"}};
  const Options shared = only(compiler_options() + simulator_options() + board_options(),
                              {"--cc", "--code-in", "--engine", "--probe", "--flash"});
  return {"calibrate", "Measure the resolution, range, accuracy and precision of a target's counters",
          chip_options() + timer + shared + table_or_json_options(), calibrate,
          "tickmark calibrate --target openmsp430"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
