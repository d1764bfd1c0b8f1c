#include <fmt/core.h>

#include <array>

#include "measure/machine/running.hpp"

namespace tickmark::measure {
namespace {

constexpr std::size_t max_frames = 12;

std::string advice(const Fault& fault, const Variant& variant) {
  const std::string& chip = variant.chip.name;
  const bool msp430 = target::is_msp430(variant.chip.core);
  switch (fault.kind) {
    case FaultKind::unmodelled_peripheral:
      return fmt::format("{} has no model of this peripheral. To stand in for it, add --stub {:#x}=VALUE.",
                         chip, fault.address);
    case FaultKind::unmapped_access: return fmt::format("{} has no memory at that address.", chip);
    case FaultKind::unsupported_instruction:
      return fmt::format("The core of {} lacks it; check --target against the compiler's flags.", chip);
    case FaultKind::fpu_disabled:
      return "The start-up code left the FPU off; enable it with --setup, or use --skip-startup.";
    case FaultKind::watchdog_reset:
      return fmt::format("The watchdog reset the chip. Serve it, or hold it in --setup{}.",
                         msp430 ? " with WDTCTL = WDTPW | WDTHOLD" : "");
    case FaultKind::unmodelled_setting:
      return fmt::format("The code put a device of {} in a mode that has no model{}.", chip,
                         msp430 ? ", such as ACLK or a divided MCLK" : "");
    default: return {};
  }
}

std::string instruction_at(sim::Machine& machine, Address pc) {
  Bytes bytes(6);
  while (!bytes.empty() && !machine.peek(pc, bytes)) bytes.pop_back();
  const isa::Architecture& architecture = machine.model().architecture();
  return architecture.disassemble(architecture.decode(pc, machine.cpu().mode, bytes));
}

std::vector<result::Location> backtrace(sim::Machine& machine, const program::Program& program, Address pc) {
  const auto read_pointer = [&](Address address) -> std::optional<Address> {
    std::array<std::uint8_t, 4> bytes{};
    if (!machine.peek(address, std::span(bytes).first(program.pointer_size()))) return {};
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | Address{bytes[3]} << 24;
  };
  std::vector<result::Location> locations;
  for (const Address address : program.backtrace({pc, machine.cpu().slots, read_pointer}, max_frames)) {
    for (const auto& line : program.lines_at(address)) {
      if (locations.empty() || line.function != "tickmark_call_site")
        locations.push_back({address, line.function, short_path(line.file), line.line});
    }
  }
  return locations;
}

}  // namespace

sim::Stop run_until(sim::Machine& machine, Cycles limit) {
  while (true) {
    const sim::Stop stop = machine.run(std::min(limit, machine.cpu().now + run_slice));
    if (stop.kind != sim::Stop::Kind::limit || machine.cpu().now >= limit) return stop;
    if (interrupted()) throw Interrupted();
  }
}

result::Fault name_stop(const Variant& variant, const sim::Stop& stop, Address pc) {
  using Kind = sim::Stop::Kind;
  result::Fault fault{.address = pc};
  switch (stop.kind) {
    case Kind::limit:
      fault.kind = cycle_limit;
      fault.message = "The code had not finished. If it is no endless loop, raise --max-cycles.";
      break;
    case Kind::breakpoint:
    case Kind::marker:
      fault.kind = "breakpoint";
      fault.message = "The code halted on a breakpoint instruction.";
      break;
    case Kind::exited:
      fault.kind = "exit";
      fault.message =
          fmt::format("The program ended with status {}, as after exit, abort or a failed assertion.",
                      static_cast<int>(stop.code));
      break;
    case Kind::asleep:
      fault.kind = "endless sleep";
      fault.message = "The core went to sleep with nothing to wake it.";
      break;
    case Kind::fault:
      fault.kind = name_of(stop.fault.kind);
      fault.address = stop.fault.address;
      fault.message = advice(stop.fault, variant);
  }
  return fault;
}

result::Fault describe_stop(sim::Machine& machine, const Variant& variant, const sim::Stop& stop) {
  const Address pc = machine.cpu().pc;
  result::Fault fault = name_stop(variant, stop, pc);
  fault.backtrace =
      backtrace(machine, variant.program(), stop.kind == sim::Stop::Kind::fault ? stop.fault.pc : pc);
  if (fault.kind.ends_with("instruction")) {
    fault.message = fmt::format("The instruction is `{}`.{}{}", instruction_at(machine, stop.fault.pc),
                                fault.message.empty() ? "" : " ", fault.message);
  }
  if (fault.backtrace.front().function == "tickmark_unhandled")
    fault.message = "An exception was taken that has no handler.";
  return fault;
}

std::string to_text(const result::Fault& fault) {
  std::string text = fmt::format("{} at {:#010x}", fault.kind, fault.address);
  for (const auto& [address, function, file, line] : fault.backtrace) {
    text += fmt::format("\n  {:#010x} {}{}", address, function,
                        file.empty() ? "" : fmt::format(" ({}:{})", file, line));
  }
  return fault.message.empty() ? text : text + "\n" + fault.message;
}

}  // namespace tickmark::measure
