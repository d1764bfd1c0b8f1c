#include "cli/bound.hpp"

#include "cli/common.hpp"
#include "cli/output.hpp"
#include "measure/bounds/bound.hpp"
#include "measure/option_text.hpp"

namespace tickmark::cli {
namespace {

constexpr unsigned max_effort = 10'000;

int run(const Arguments& arguments) {
  measure::Request request = read_request(arguments);
  read_annotations(arguments, request);
  return report_results(arguments, measure::static_bounds(request));
}

Command describe() {
  const Options own{{"--cold", "", "Leave out the bounds for warm caches"}};
  return {"bound", "Prove best-case and worst-case bounds, without trying inputs",
          file_options() + call_options() + chip_options() + compiler_options() + annotation_options() + own +
              check_options() + simulator_options() + output_options(),
          run, "tickmark bound filter.c --call 'step(0..100, any)' --clock 168MHz --budget 2000"};
}

const Registration registration{describe};

}  // namespace

Options annotation_options() {
  return {
      {"--loop-bound", "PLACE=N", "The loop at FILE:LINE or FUNCTION+OFFSET runs at most N times", true},
      {"--recursion", "FUNCTION=N", "At most N calls of the function are in progress at a time", true},
      {"--call-targets", "PLACE=F,G", "The indirect call or jump there goes only to these functions", true},
      {"--time-limit", "TIME",
       "For the analysis of one call, counted in work so that load cannot change a result; default 50s"},
      {"--effort", "N", "Spend N times the usual work on tightening the bounds; 0 is quickest"},
  };
}

void read_annotations(const Arguments& arguments, measure::Request& request) {
  bound::Options& options = request.bound;
  options.loop_bounds = arguments.all("--loop-bound");
  options.recursion = arguments.all("--recursion");
  options.call_targets = arguments.all("--call-targets");
  if (arguments.has("--time-limit"))
    options.time_limit = measure::parse_duration(arguments.text("--time-limit"));
  options.effort = arguments.number("--effort", 0, max_effort).value_or(1);
}

}  // namespace tickmark::cli
