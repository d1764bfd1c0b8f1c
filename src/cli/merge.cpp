#include "cli/output.hpp"
#include "measure/backend.hpp"

namespace tickmark::cli {
namespace {

int merge(const Arguments& arguments) {
  const auto names = arguments.all("SHARD");
  return report_results(arguments, measure::merge({names.begin(), names.end()}));
}

Command describe() {
  const Options shards{{"SHARD", "FILE", "The JSON result of each --shard run, in any order", true, true}};
  return {"merge", "Join the results of --shard runs", shards + output_options(), merge,
          "tickmark merge shard-*.json"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
