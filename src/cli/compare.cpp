#include "cli/output.hpp"
#include "report/report.hpp"
#include "result/comparison.hpp"
#include "result/json.hpp"

namespace tickmark::cli {
namespace {

int compare(const Arguments& arguments) {
  std::optional<result::Tolerance> tolerance;
  if (arguments.has("--max-regression"))
    tolerance = result::parse_tolerance(arguments.text("--max-regression"));
  const auto before = result::read_results(arguments.text("OLD"));
  const auto after = result::read_results(arguments.text("NEW"));
  const auto comparison = result::compare(before, after, tolerance);

  write_output(arguments, report::render(comparison, format_of(arguments), style_of(arguments)));
  log_failures(arguments, report::failures(comparison));
  return comparison.failed ? check_failed : done;
}

Command describe() {
  Options output = output_options();
  output.front().choices = {"table", "json", "csv", "markdown", "html"};
  const Options own{
      {.name = "OLD", .value = "FILE", .help = "The baseline, as JSON", .required = true},
      {.name = "NEW", .value = "FILE", .help = "The results to hold against it", .required = true},
      {"--max-regression", "LIMIT",
       "Fail if anything has vanished or is slower by more than this percentage (2%) or cycles (5)"},
  };
  return {"compare", "Show what changed between two result files", own + output, compare,
          "tickmark compare baseline.json new.json --max-regression 2%"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
