#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/common.hpp"
#include "cli/progress.hpp"
#include "gdbserver/server.hpp"
#include "measure/machine/firmware.hpp"
#include "measure/machine/running.hpp"

namespace tickmark::cli {
namespace {

// Firmware prints a character at a time, which would cost a system call each.
class Console {
 public:
  explicit Console(bool by_lines) : by_lines_(by_lines) {}

  void print(std::string_view text) {
    constexpr std::size_t longest_line = 4096;
    pending_ += text;
    if (!by_lines_ || text.find('\n') != text.npos || pending_.size() > longest_line) flush();
  }
  void flush() { write_standard_output(std::exchange(pending_, {})); }

 private:
  bool by_lines_;
  std::string pending_;
};

int debug(sim::Machine& machine, const measure::Variant& variant, std::uint16_t port) {
  remote::Listener listener(port);
  write_log(fmt::format("Waiting for GDB on 127.0.0.1:{}\n", listener.port()));
  const auto status = gdbserver::serve(machine, listener, [&](const sim::Stop& stop) {
    return measure::to_text(measure::describe_stop(machine, variant, stop));
  });
  return status.value_or(interrupted() ? interrupted_status() : done);
}

int run_to_end(sim::Machine& machine, const measure::Variant& variant, Console& console) {
  measure::Ending ending;
  try {
    ending = measure::run_firmware(machine, variant);
  } catch (const Interrupted&) {
    console.flush();
    throw;
  }
  console.flush();
  if (ending.fault) write_log(measure::to_text(*ending.fault) + "\n");
  for (const auto& note : ending.notes) write_log(note + "\n");
  write_log(fmt::format("{} after {} cycles\n",
                        ending.fault ? "Stopped" : fmt::format("Ended with status {}", ending.status),
                        machine.cpu().now));
  return ending.fault ? run_failed : ending.status;
}

int simulate(const Arguments& arguments) {
  const auto port = arguments.number("--gdb", 0, UINT16_MAX);
  const auto request = read_request(arguments);
  const auto jobs = measure::jobs_of(request);
  if (jobs.size() != 1)
    throw InputError("sim runs one program, so give --target, --flags and --cc once each");
  const auto variant = measure::build_firmware(jobs.front());

  Console console(!port);
  const auto print = [&](std::string_view text) { console.print(text); };
  const auto show_change = [&](Cycles at, std::string_view change) {
    print(fmt::format("{} at cycle {}\n", change, at));
  };
  const auto machine = measure::load_firmware(variant, {.console = print, .board_change = show_change});
  const InterruptScope interrupts;
  return port ? debug(*machine, variant, *port) : run_to_end(*machine, variant, console);
}

Command describe() {
  const Options own{
      {"FILE", "FIRMWARE", "A linked ELF, a .bin or .hex file, or sources with a main", true, true},
      {"--gdb", "PORT", "Wait at reset for a debugger on 127.0.0.1; port 0 picks a free one"},
  };
  return {"sim", "Run whole firmware from reset, with semihosting and UART output",
          own + chip_options() + compiler_options() + simulator_options(), simulate,
          "tickmark sim firmware.elf --target mps2-an386"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
