#include "cli/common.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "measure/compile_commands.hpp"
#include "measure/option_text.hpp"
#include "report/report.hpp"

namespace tickmark::cli {
namespace {

constexpr unsigned max_jobs = 1024, max_repeat = 1'000'000, max_shards = 1'000'000;

measure::BoardRequest read_board(const Arguments& arguments) {
  measure::BoardRequest board{.probe = arguments.text("--probe"),
                              .serial = arguments.text("--serial"),
                              .flash = arguments.has("--flash"),
                              .attach = arguments.has("--attach"),
                              .against_simulator = arguments.has("--against-simulator")};
  board.baud = arguments.number("--baud", 1, UINT32_MAX).value_or(board.baud);
  for (const char* name : {"--flash", "--attach", "--against-simulator"}) {
    if (arguments.has(name) && board.probe.empty()) throw InputError("{} needs --probe", name);
  }
  return board;
}

measure::SearchRequest read_search(const Arguments& arguments) {
  measure::SearchRequest search{.exhaustive = arguments.has("--exhaustive"),
                                .bound = arguments.has("--bound"),
                                .tries = arguments.number("--tries", 1),
                                .checkpoint = arguments.text("--checkpoint")};
  if (arguments.has("--time")) search.time = measure::parse_duration(arguments.text("--time"));
  if (arguments.has("--shard")) {
    const std::string text = arguments.text("--shard");
    char rest = 0;
    if (std::sscanf(text.c_str(), "%9u/%9u%c", &search.shard, &search.shards, &rest) != 2 ||
        search.shard < 1 || search.shard > search.shards || search.shards > max_shards) {
      throw InputError("--shard {} is not I/N, with I from 1 to N and N at most {}", text, max_shards);
    }
  }
  return search;
}

}  // namespace

Options file_options() {
  return {{"FILE", "FILE", "C, C++, assembly, objects and archives, or one linked ELF", true}};
}

Options chip_options() {
  return {
      {"--target", "CHIP", "A name from `tickmark targets`, or a chip file; default stm32f407", true},
      {"--clock", "HZ", "The core clock, such as 168MHz, with the wait states that it needs"},
  };
}

Options compiler_options() {
  return {
      {"--flags", "TEXT", "Compiler flags, after the target's own and -O2; repeat it to compare", true},
      {"--cc", "PATH", "The compiler; repeat it to compare", true},
      {"-I", "DIR", "Add a folder of headers", true},
      {"-D", "MACRO", "Define a macro", true},
      {"--compile-commands", "PATH", "Compile each source as this compile_commands.json does"},
      {"--code-in", "MEMORY", "Where code and constants lie: flash, ram, or one of the chip's memories"},
      {"--data-in", "MEMORY", "Where variables and buffers lie"},
      {"--stack-in", "MEMORY", "Where the stack lies"},
  };
}

Options call_options() {
  return {
      {"--call", "EXPR", "What to call, with which inputs, such as 'f(0..9, any)'; repeat it to compare",
       true},
      {"--setup", "EXPR", "A call made once beforehand, not counted", true},
      {"--skip-startup", "", "Load an ELF's data and run its constructors, in place of its start-up code"},
      {"--seed", "N", "Seed `any`, bytes() and the search; default 1"},
  };
}

Options simulator_options() {
  return {
      {"--stub", "ADDRESS[:LENGTH]=VALUE", "Stand in for a peripheral register", true},
      {"--max-cycles", "N", "The limit for one call; default 10,000,000,000"},
      {.name = "--engine",
       .value = "NAME",
       .help = "Both give the same counts",
       .choices = {"jit", "interpreter"}},
      {"--semihosting-folder", "DIR", "Let the program open files in this folder"},
  };
}

Options sweep_options() {
  return {
      {.name = "--jobs",
       .value = "N",
       .help = "Threads and compilers at a time; default one for each core",
       .alias = "-j"},
      {"--keep-going", "", "Carry on after three inputs have passed --max-cycles"},
  };
}

Options shard_options() {
  return {
      {"--shard", "I/N", "Sweep only the Ith of N parts, for `tickmark merge` to join"},
      {"--checkpoint", "FILE", "Save progress there, and resume from it"},
  };
}

Options check_options() {
  return {
      {"--budget", "CYCLES", "Fail if any input takes longer"},
      {"--constant-time", "", "Fail if two inputs take different times"},
  };
}

Options board_options() {
  return {
      {"--probe", "HOST:PORT", "Measure on a board, through its GDB server or Black Magic device"},
      {"--serial", "DEVICE", "Read the library's output from a UART, a TCP port or a saved log"},
      {"--baud", "N", "The serial port's speed; default 115200"},
      {"--flash", "", "Allow programming the board's flash"},
      {"--attach", "", "Measure the ELF that is already on the board"},
      {"--against-simulator", "", "Run the same ELF on the simulator, and show the differences"},
  };
}

measure::Request read_request(const Arguments& arguments) {
  measure::Request request;
  for (const auto& file : arguments.all("FILE")) request.files.emplace_back(file);
  request.calls = arguments.all("--call");
  request.targets = arguments.all("--target");
  request.compilers = arguments.all("--cc");
  request.flags = arguments.all("--flags");
  for (const char* name : {"-I", "-D"}) {
    for (const auto& value : arguments.all(name)) request.common_flags.push_back(name + value);
  }
  request.setup = arguments.all("--setup");
  if (arguments.has("--clock")) request.clock_hz = parse_clock(arguments.text("--clock"));
  request.placement = {arguments.text("--code-in"), arguments.text("--data-in"),
                       arguments.text("--stack-in")};
  for (const auto& stub : arguments.all("--stub")) request.stubs.push_back(measure::parse_stub(stub));
  request.skip_startup = arguments.has("--skip-startup");

  request.repeat = arguments.number("--repeat", 1, max_repeat);
  request.max_cycles = arguments.number("--max-cycles", 1, never / 2).value_or(request.max_cycles);
  request.keep_going = arguments.has("--keep-going");
  request.cold = arguments.has("--cold");
  request.alignments = arguments.has("--alignments");
  request.seed = arguments.number("--seed").value_or(request.seed);
  if (arguments.text("--engine") == "interpreter") request.engine = sim::Engine::interpreter;
  // Threads beyond these would only cost memory.
  request.jobs =
      std::min<unsigned>(arguments.number("--jobs", 1, max_jobs).value_or(0), 2 * available_cores());
  request.budget = arguments.number("--budget");
  request.constant_time = arguments.has("--constant-time");

  request.timer = arguments.text("--timer");
  request.interrupt = arguments.text("--interrupt");
  request.filter = arguments.text("--filter");
  request.board = read_board(arguments);
  request.search = read_search(arguments);
  request.semihosting_folder = arguments.text("--semihosting-folder");
  if (arguments.has("--semihosting-folder") && !std::filesystem::is_directory(request.semihosting_folder))
    throw InputError("--semihosting-folder {} is not a folder; create it first",
                     arguments.text("--semihosting-folder"));
  request.explain = report::wants_explanation(format_of(arguments));
  request.log = write_log;
  if (isatty(STDERR_FILENO) || std::getenv("TICKMARK_PROGRESS")) request.progress = show_progress;
  if (arguments.has("--compile-commands"))
    measure::use_compile_commands(request, arguments.text("--compile-commands"));
  return request;
}

}  // namespace tickmark::cli
