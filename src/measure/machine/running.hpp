#pragma once

#include <memory>
#include <string>

#include "measure/abi/frame.hpp"
#include "result/result.hpp"
#include "sim/machine.hpp"

// Loading, starting and stopping the machine of a variant.
namespace tickmark::measure {

constexpr const char* cycle_limit = "cycle limit";  // A kind of fault.
constexpr Cycles run_slice = 1 << 24;               // Between looks at Ctrl-C.

Loader loader_for(sim::Machine& machine);

// A machine with the program loaded and the request's stubs in place, out of reset. Its console is the
// request's log, unless `options` has one.
std::unique_ptr<sim::Machine> load_machine(const Variant& variant, sim::Options options = {});

// Runs a loaded machine's start-up and then the --setup calls. Throws RunError if they fail.
Room start_up(sim::Machine& machine, const Variant& variant);

// A program may have set the clock itself, so a result states the settings that the machine has come to.
void describe_settings(const sim::Machine& machine, result::Result& result);

// Runs until something stops it or the cycle `limit` has come. Throws Interrupted on Ctrl-C.
sim::Stop run_until(sim::Machine& machine, Cycles limit);

// Why a machine has stopped where it should not have, with a remedy and a backtrace, but no arguments.
result::Fault describe_stop(sim::Machine& machine, const Variant& variant, const sim::Stop& stop);
result::Fault name_stop(const Variant& variant, const sim::Stop& stop, Address pc);  // With no backtrace.
std::string to_text(const result::Fault& fault);

}  // namespace tickmark::measure
