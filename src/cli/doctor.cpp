#include <fmt/core.h>

#include "base/files.hpp"
#include "cli/command.hpp"
#include "measure/doctor.hpp"

namespace tickmark::cli {
namespace {

int doctor(const Arguments&) {
  bool usable = false;
  for (const auto& finding : measure::examine_toolchains()) {
    write_standard_output(fmt::format("{:<8} {}\n         {}\n", finding.works ? "ok" : "missing",
                                      finding.subject, finding.detail));
    usable |= finding.works;
  }
  return usable ? done : check_failed;
}

Command describe() { return {"doctor", "Show which toolchains work, and how to get the others", {}, doctor}; }

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
