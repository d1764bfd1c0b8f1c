#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/variant.hpp"
#include "sim/machine.hpp"

// Whole firmware, run from reset as on a board.
namespace tickmark::measure {

// One linked ELF, .bin or .hex file, or sources that have a `main`. Throws InputError.
Variant build_firmware(const Job& job);

// Faults go to the firmware's own handlers. The console is the request's log, unless `options` has one.
std::unique_ptr<sim::Machine> load_firmware(const Variant& variant, sim::Options options = {});

struct Ending {
  int status = 0;                      // The firmware's own.
  std::optional<result::Fault> fault;  // Set if it did not end of its own accord.
  std::vector<std::string> notes;
};

// Runs until it exits, faults or passes --max-cycles. Throws Interrupted on Ctrl-C.
Ending run_firmware(sim::Machine& machine, const Variant& variant);

}  // namespace tickmark::measure
