#include "cli/common.hpp"
#include "cli/output.hpp"
#include "measure/backend.hpp"

namespace tickmark::cli {
namespace {

Command describe() {
  const Options own{
      {"--repeat", "N", "Calls for each input, without restoring state between them"},
      {"--cold", "", "Leave out the count with warm caches"},
      {"--alignments", "", "Also measure the code at each offset within a flash line"},
      {"--timer", "NAME", "Count on the target with dwt, systick, timer32 or timera"},
      {"--interrupt", "HANDLER", "Measure an interrupt routine: entry, body and return"},
      {"--filter", "TEXT", "Run only the benchmarks whose names contain it"},
  };
  return {"run", "Measure calls, or the benchmarks written with tickmark.h",
          file_options() + call_options() + chip_options() + compiler_options() + own + check_options() +
              simulator_options() + sweep_options() + shard_options() + board_options() + output_options(),
          [](const Arguments& arguments) {
            return report_results(arguments, measure::run(read_request(arguments)));
          },
          "tickmark run fut.c --call 'fut(-1000..1000)' --flags=-mfloat-abi=hard --flags=-mfloat-abi=soft"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
