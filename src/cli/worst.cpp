#include "cli/bound.hpp"
#include "cli/common.hpp"
#include "cli/output.hpp"
#include "measure/backend.hpp"

namespace tickmark::cli {
namespace {

int worst(const Arguments& arguments) {
  measure::Request request = read_request(arguments);
  read_annotations(arguments, request);
  return report_results(arguments, measure::worst(request));
}

Command describe() {
  const Options own{
      {"--exhaustive", "", "Try every input, which proves the result"},
      {"--tries", "N", "End the search after this many inputs, repeatably"},
      {"--time", "TIME", "End the search after a time such as 10s"},
      {"--bound", "", "Show the static bound beside what was found"},
  };
  return {"worst", "Find the slowest and the fastest input",
          file_options() + call_options() + chip_options() + compiler_options() + own + check_options() +
              simulator_options() + sweep_options() + shard_options() + annotation_options() +
              output_options(),
          worst, "tickmark worst sort.c --call 'sort(bytes(32), 32)'"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
