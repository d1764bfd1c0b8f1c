#include "measure/replay/replay.hpp"

#include <algorithm>

#include "cli/common.hpp"
#include "cli/output.hpp"

namespace tickmark::cli {
namespace {

int replay(const Arguments& arguments) {
  const auto request = read_request(arguments);
  std::vector<measure::Replayed> cases;
  for (const auto& file : arguments.all("CASES")) {
    std::ranges::move(measure::replay(file, {request.engine, request.max_cycles}), std::back_inserter(cases));
  }
  write_output(arguments, wants_json(arguments) ? measure::replay_json(cases) : measure::replay_table(cases));
  return std::ranges::all_of(cases, &measure::Replayed::passed) ? done : check_failed;
}

Command describe() {
  Options options{{.name = "CASES",
                   .value = "FILE",
                   .help = "One JSON object a line",
                   .repeats = true,
                   .required = true}};
  for (const auto& option : simulator_options()) {
    if (option.name == "--engine" || option.name == "--max-cycles") options.push_back(option);
  }
  return {"replay", "Run recorded cases and compare them with what was measured",
          options + table_or_json_options(), replay, "tickmark replay cases.jsonl"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
