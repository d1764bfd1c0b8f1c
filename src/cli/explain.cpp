#include "measure/explain/explain.hpp"

#include "cli/common.hpp"
#include "cli/output.hpp"

namespace tickmark::cli {
namespace {

int explain(const Arguments& arguments) {
  measure::Request request = read_request(arguments);
  request.input = arguments.text("--input");
  return report_results(arguments, measure::explain(request));
}

Command describe() {
  const Options own{
      {"--filter", "TEXT", "Explain only the benchmarks whose names contain this"},
      {"--input", "N", "Explain this input of a benchmark, not its slowest"},
      {"--interrupt", "HANDLER", "Explain an interrupt routine"},
      {"--budget", "CYCLES", "Fail if any input takes longer"},
  };
  return {"explain", "Show the cycles of each function, source line and instruction, with reasons",
          file_options() + call_options() + chip_options() + compiler_options() + simulator_options() +
              sweep_options() + own + output_options(),
          explain, "tickmark explain fut.c --call 'fut(-1000..1000)' --flags=-mfloat-abi=soft"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
