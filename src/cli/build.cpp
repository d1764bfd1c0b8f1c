#include "base/error.hpp"
#include "cli/common.hpp"
#include "cli/output.hpp"
#include "measure/backend.hpp"

namespace tickmark::cli {
namespace {

int build(const Arguments& arguments) {
  const measure::Request request = read_request(arguments);
  const auto jobs = measure::jobs_of(request);
  if (jobs.size() != 1)
    throw InputError("build makes one program; give --call, --target, --cc and --flags once each");
  std::string extension = std::filesystem::path(arguments.text("--output")).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const measure::Variant variant = measure::build_for_export(jobs.front());
  write_output(arguments,
               toolchain::image(variant.program(), extension.empty() ? "elf" : extension.substr(1)));
  return done;
}

Command describe() {
  Options files = file_options();
  files.front().required = true;
  const Options own{
      {"--timer", "NAME", "The counter that the benchmarks use: dwt, systick, timer32 or timera"},
      {.name = "--output",
       .value = "FILE",
       .help = "The .elf, .bin or .hex file to write",
       .required = true,
       .alias = "-o"},
  };
  return {"build", "Write the firmware that run would execute",
          files + call_options() + chip_options() + compiler_options() + own, build,
          "tickmark build main.c --target openmsp430-de1soc -o main.bin"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
