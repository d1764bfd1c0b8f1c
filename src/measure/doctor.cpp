#include "measure/doctor.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/parallel.hpp"
#include "measure/backend.hpp"
#include "toolchain/tools.hpp"

namespace tickmark::measure {
namespace {

struct Trial {
  const char *subject, *target, *compiler, *file, *source;
  Words programs;
};

constexpr const char* plain_source = "int triple(int x) { return 3 * x; }\n";
constexpr const char* c_source = "#include <stdlib.h>\nint triple(int x) { return atoi(\"3\") * x; }\n";
constexpr const char* cpp_source = "#include <algorithm>\nint triple(int x) { return std::max(3 * x, x); }\n";

Finding examine(const Trial& trial) {
  for (const auto& program : trial.programs) {
    if (!find_program(program))
      return {trial.subject, false,
              fmt::format("There is no {}. To get it: {}", program, toolchain::how_to_get(program))};
  }
  const TemporaryDirectory folder;
  write_file(folder.path() / trial.file, trial.source);
  try {
    const auto result = run({.files = {folder.path() / trial.file},
                             .calls = {"triple(2)"},
                             .targets = {trial.target},
                             .compilers = {trial.compiler}})
                            .front();
    if (result.samples.empty() || result::to_text(result.samples[0].returned.value_or(false)) != "6")
      throw RunError("its code gave a wrong result");
    return {trial.subject, true,
            fmt::format("{}, at {}", result.provenance.compiler, find_program(trial.compiler)->string())};
  } catch (const std::runtime_error& error) {
    return {trial.subject, false,
            fmt::format("{}\nTo get all of it: {}", error.what(), toolchain::how_to_get(trial.compiler))};
  }
}

}  // namespace

std::vector<Finding> examine_toolchains() {
  constexpr const char* gcc = "arm-none-eabi-gcc";
  const std::vector<Trial> trials{
      {"Cortex-M, C (the default)", default_target, gcc, "trial.c", c_source, {gcc}},
      {"Cortex-M, C++", default_target, gcc, "trial.cpp", cpp_source, {gcc}},
      {"Cortex-M with --cc clang", default_target, "clang", "trial.c", c_source, {"clang", "ld.lld", gcc}},
      {"MSP430 (the default)", "openmsp430", "clang", "trial.c", plain_source, {"clang", "ld.lld"}},
      {"MSP430 with --cc msp430-elf-gcc (optional)",
       "openmsp430",
       "msp430-elf-gcc",
       "trial.c",
       plain_source,
       {"msp430-elf-gcc"}},
  };
  std::vector<Finding> findings(trials.size());
  run_in_parallel(trials.size(), available_cores(), [&](std::size_t i) { findings[i] = examine(trials[i]); });
  return findings;
}

}  // namespace tickmark::measure
