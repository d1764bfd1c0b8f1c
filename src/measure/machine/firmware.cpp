#include "measure/machine/firmware.hpp"

#include <algorithm>
#include <array>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "measure/machine/raw_image.hpp"
#include "measure/machine/running.hpp"
#include "sim/devices/cortex_m/processor.hpp"

namespace tickmark::measure {
namespace {

using Kind = sim::Stop::Kind;

constexpr Cycles slice_cycles = 10'000'000;  // Between looks for a loop that nothing can end.

bool is_arm(const sim::Machine& machine) { return !target::is_msp430(machine.chip().core); }

// The markers of tickmark.h only serve measurements, so firmware that has them runs on.
bool is_measuring_marker(const sim::Machine& machine, const sim::Stop& stop) {
  return stop.kind == Kind::marker && (!is_arm(machine) || (stop.code >= 1 && stop.code <= 3));
}

bool spins_for_good(sim::Machine& machine) {
  constexpr std::array<std::uint8_t, 2> branch_to_self{0xFE, 0xE7};
  std::array<std::uint8_t, 2> code{};
  return is_arm(machine) && machine.cpu().mode == 0 && !machine.cpu().asleep &&
         machine.peek(machine.cpu().pc, code) && code == branch_to_self &&
         !sim::cortex_m::processor_of(machine).can_be_interrupted();
}

sim::Stop run_to_end(sim::Machine& machine, Cycles limit) {
  while (true) {
    if (interrupted()) throw Interrupted();
    const auto stop = run_until(machine, std::min(limit, machine.cpu().now + slice_cycles));
    if (is_measuring_marker(machine, stop)) {
      machine.jump_to(machine.cpu().pc + 2);
    } else if (stop.kind != Kind::limit || machine.cpu().now >= limit || spins_for_good(machine)) {
      return stop;
    }
  }
}

std::optional<std::string> handled_fault(sim::Machine& machine) {
  const auto fault = is_arm(machine) ? sim::cortex_m::processor_of(machine).delivered_fault() : std::nullopt;
  if (!fault) return {};
  return fmt::format("Earlier, the firmware carried on from a fault: {} at {:#x}, with the pc at {:#x}.",
                     name_of(fault->kind), fault->address, fault->pc);
}

// The counts are those of the settings, but a real chip would not run at them.
std::optional<std::string> overclocking(const target::Chip& chip) {
  const auto& settings = chip.settings;
  const auto clock = format_clock(settings.clock_hz);
  if (settings.clock_hz > chip.max_clock_hz) {
    return fmt::format("The firmware set the clock to {}, above the limit of {}, if its crystal is {}.",
                       clock, chip.name, format_clock(chip.crystal_hz));
  }
  const auto needed = target::at_clock(chip, settings.clock_hz).settings.wait_states;
  if (settings.wait_states >= needed) return {};
  return fmt::format("The firmware set {} wait states, but the flash needs {} at {}.", settings.wait_states,
                     needed, clock);
}

}  // namespace

Variant build_firmware(const Job& job) {
  auto plan = plan_build(job);
  plan.entry = "main";
  if (plan.files.size() != 1 || !is_raw_image(plan.files.front())) return build_variant(job, plan);
  return {job, plan.chip, plan.placement, {read_raw_image(plan.files.front(), plan.chip)}, true};
}

std::unique_ptr<sim::Machine> load_firmware(const Variant& variant, sim::Options options) {
  options.deliver_faults = true;
  return load_machine(variant, std::move(options));
}

Ending run_firmware(sim::Machine& machine, const Variant& variant) {
  const Cycles limit = machine.cpu().now + variant.request().max_cycles;
  const auto stop = run_to_end(machine, limit);
  Ending ending;
  if (stop.kind == Kind::exited) {
    ending.status = static_cast<int>(stop.code & 0xFF);
  } else if (stop.kind != Kind::asleep || is_arm(machine)) {  // MSP430 programs end in a low-power mode.
    ending.fault = describe_stop(machine, variant, stop);
  }
  if (stop.kind == Kind::limit && machine.cpu().now < limit) {
    ending.fault->kind = "endless loop";
    ending.fault->message = "The instruction branches to itself, and no interrupt is on its way.";
  }
  const bool failed = ending.fault || ending.status != 0;
  if (auto note = failed ? handled_fault(machine) : std::nullopt) ending.notes.push_back(*note);
  if (auto note = overclocking(machine.chip())) ending.notes.push_back(*note);
  return ending;
}

}  // namespace tickmark::measure
