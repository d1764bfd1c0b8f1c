#include <algorithm>

#include "base/error.hpp"
#include "measure/call/inputs.hpp"
#include "measure/machine/running.hpp"
#include "sim/devices/cortex_m/processor.hpp"

namespace tickmark::measure {
namespace {

// --max-cycles is meant for the measured call, so a small one does not cut start-up short.
constexpr Cycles least_patience = 200'000'000;

constexpr Address msp430_watchdog = 0x0120;
constexpr std::uint32_t msp430_watchdog_hold = 0x5A80;

bool is_arm(const Variant& variant) { return !target::is_msp430(variant.chip.core); }

std::uint32_t& stack_pointer(sim::Machine& machine) {
  return machine.cpu().slots[machine.model().architecture().stack_pointer()];
}

void load(sim::Machine& machine, const Variant& variant, Address address,
          std::span<const std::uint8_t> bytes) {
  if (machine.poke(address, bytes)) return;
  throw InputError(
      "{} has {} bytes at {:#x}, which do not fit the memories of {}; choose its chip with --target",
      variant.program().name(), bytes.size(), address, variant.chip.name);
}

// Runs until the pc reaches `goal`. Throws RunError if it does not.
void run_to(sim::Machine& machine, const Variant& variant, Address goal, Cycles patience,
            std::string_view what, std::string_view remedy = {}) {
  machine.set_breakpoint(goal);
  const sim::Stop stop = run_until(machine, machine.cpu().now + patience);
  machine.set_breakpoint(goal, false);
  if (stop.kind != sim::Stop::Kind::breakpoint)
    throw RunError("{} failed: {}{}", what, to_text(describe_stop(machine, variant, stop)), remedy);
}

void make_call(sim::Machine& machine, const Variant& variant, const CallSite& site, Address stack,
               std::string_view what) {
  load(machine, variant, site.call, site.code);
  stack_pointer(machine) = stack;
  machine.jump_to(site.call);
  run_to(machine, variant, site.resume, std::max(variant.request().max_cycles, least_patience), what);
}

std::vector<Address> constructors(const program::Program& program) {
  std::vector<Address> functions;
  for (const std::string array : {"preinit_array", "init_array"}) {
    const auto section = std::ranges::find(program.sections(), "." + array, &program::Section::name);
    const auto *begin = program.symbol("__" + array + "_start"), *end = program.symbol("__" + array + "_end");
    AddressRange range = section != program.sections().end() ? section->range : AddressRange{};
    if (begin && end && begin->address <= end->address)
      range = {begin->address, end->address - begin->address};
    for (Address at = range.begin; range.contains(at) && program.pointer_at(at);
         at += program.pointer_size()) {
      functions.push_back(*program.pointer_at(at) & ~1U);
    }
  }
  return functions;
}

void stand_in_for_startup(sim::Machine& machine, const Variant& variant) {
  for (const auto& segment : variant.program().segments())
    load(machine, variant, segment.range.begin, segment.bytes);
  if (is_arm(variant)) {
    sim::cortex_m::processor_of(machine).stand_in_for_startup(first_address(variant.program()));
  } else {
    machine.write(msp430_watchdog, 2, msp430_watchdog_hold);
  }
  const Address stack = initial_stack(variant);
  for (const Address constructor : constructors(variant.program())) {
    make_call(machine, variant, place_call(variant, constructor), stack, "a constructor");
  }
  stack_pointer(machine) = stack;
}

void run_startup(sim::Machine& machine, const Variant& variant) {
  const program::Program& program = variant.program();
  const program::Symbol* ready = program.symbol("tickmark_ready");
  if (!ready) ready = program.symbol("main");
  if (!ready)
    throw InputError("{} has no main, so the end of its start-up code is unknown; use --skip-startup",
                     program.name());
  run_to(machine, variant, ready->address, least_patience, "start-up",
         variant.users_elf ? "\nTo load the data and run the constructors without the ELF's own start-up "
                             "code, use --skip-startup."
                           : "");
}

void run_setup(sim::Machine& machine, const Variant& variant, const std::string& expression, Room& room) {
  const Call call = resolve_call(variant, expression);
  const Inputs inputs(call, variant.request().seed);
  if (inputs.size() != 1) throw InputError("--setup {} must give one value for each argument", expression);
  const Frame frame = allocate_frame(call, room);
  load_input(call, frame, inputs.at(0), loader_for(machine));
  stack_pointer(machine) = frame.stack_pointer;
  machine.watch_stack(room.stack_limit);
  make_call(machine, variant, call.site, frame.stack_pointer, "--setup " + expression);
}

}  // namespace

Address first_address(const program::Program& program) {
  const auto holds_entry = [&](const program::Segment& segment) {
    return segment.range.contains(program.entry());
  };
  const auto code = std::ranges::find_if(program.segments(), holds_entry);
  Address first = code == program.segments().end() ? program.entry() : code->range.begin;
  for (const auto& segment : program.segments()) {
    const bool nearby = (segment.range.begin ^ first) >> 24 == 0;
    if (nearby && !segment.bytes.empty()) first = std::min(first, segment.range.begin);
  }
  return first;
}

Address initial_stack(const Variant& variant) {
  const Address vector = variant.program().pointer_at(first_address(variant.program())).value_or(0);
  const target::Memory* memory = variant.chip.memory_at(vector - 1);
  if (is_arm(variant) && memory && memory->writable) return vector;
  return toolchain::stack_memory(variant.chip, variant.placement).range.end();
}

Loader loader_for(sim::Machine& machine) {
  return {[&machine](ir::Slot slot, std::uint32_t value) { machine.cpu().slots[slot] = value; },
          [&machine](Address address, std::span<const std::uint8_t> bytes) {
            if (!machine.poke(address, bytes))
              throw InputError("there is no memory at {:#x} for an argument", address);
          }};
}

std::unique_ptr<sim::Machine> load_machine(const Variant& variant, sim::Options options) {
  const Request& request = variant.request();
  options.engine = request.engine;
  options.semihosting_folder = request.semihosting_folder;
  if (!options.console) options.console = [&request](std::string_view text) { log(request, text); };
  auto machine = std::make_unique<sim::Machine>(variant.chip, std::move(options));
  for (const auto& stub : request.stubs) machine->stub(stub.range, stub.value);
  for (const auto& segment : variant.program().segments())
    load(*machine, variant, segment.load, segment.bytes);
  machine->reset();

  // A program in RAM or behind a boot loader has no vectors where the core looks, so start it as a debugger
  // would.
  if (variant.program().bytes_at(machine->cpu().pc).empty() || machine->cpu().pc == 0) {
    machine->jump_to(variant.program().entry());
    stack_pointer(*machine) = initial_stack(variant);
  }
  return machine;
}

Room start_up(sim::Machine& machine, const Variant& variant) {
  (variant.request().skip_startup ? stand_in_for_startup : run_startup)(machine, variant);
  Room room = room_of(variant, stack_pointer(machine));
  for (const auto& expression : variant.request().setup) run_setup(machine, variant, expression, room);
  stack_pointer(machine) = room.stack_pointer;
  return room;
}

void describe_settings(const sim::Machine& machine, result::Result& result) {
  const target::Chip& chip = machine.chip();
  result.evidence = target::evidence_of(chip);
  result.provenance.clock_hz = chip.settings.clock_hz;
  result.provenance.wait_states = chip.settings.wait_states;
}

}  // namespace tickmark::measure
