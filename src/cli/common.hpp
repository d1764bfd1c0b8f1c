#pragma once

#include "cli/command.hpp"
#include "measure/request.hpp"

// The options that several commands share, and what they mean.
namespace tickmark::cli {

Options file_options();       // FILE...
Options chip_options();       // --target, --clock
Options compiler_options();   // --flags, --cc, -I, -D, --code-in, --data-in, --stack-in
Options call_options();       // --call, --setup, --skip-startup, --seed
Options simulator_options();  // --stub, --max-cycles, --engine, --semihosting-folder
Options sweep_options();      // --jobs, --keep-going
Options shard_options();      // --shard, --checkpoint
Options check_options();      // --budget, --constant-time
Options board_options();      // --probe, --serial, --baud, --flash, --attach, --against-simulator

// Reads all of the above that were given, and those of `run` and `worst`. Warnings and progress go to
// standard error.
measure::Request read_request(const Arguments& arguments);

}  // namespace tickmark::cli
