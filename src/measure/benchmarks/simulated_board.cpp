#include "measure/benchmarks/simulated_board.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "measure/machine/running.hpp"

namespace tickmark::measure::benchmarks {

constexpr Cycles least_patience = 100'000'000;

SimulatedBoard::SimulatedBoard(const Variant& variant, bool quiet)
    : variant_(variant), sites_(variant.program()) {
  sim::Options options;
  if (quiet) options.console = [](std::string_view) {};
  machine_ = load_machine(variant, options);
}

Halt SimulatedBoard::run_from_reset(std::span<const Address>) {
  if (variant_.request().setup.empty() && !variant_.request().skip_startup) return run(patience_outside());

  const Room room = start_up(*machine_, variant_);
  machine_->cpu().slots[machine_->model().architecture().stack_pointer()] = room.stack_pointer;
  return run_from(address_of(variant_.program(), variant_.users_elf ? "main" : "tickmark_ready"));
}

Halt SimulatedBoard::run_from(Address pc) {
  const auto site = sites_.all().find(pc - marker_bytes);
  const bool in_region = site != sites_.all().end() && site->second == Sites::Kind::start;
  machine_->jump_to(pc);
  return run(in_region ? variant_.request().max_cycles + pads_after_start(variant_.program()) + 2
                       : patience_outside());
}

// --max-cycles is meant for a region, so a small one does not cut start-up or set-up short.
Cycles SimulatedBoard::patience_outside() const {
  return std::max(variant_.request().max_cycles / 8 * 9, least_patience);
}

Halt SimulatedBoard::run(Cycles patience) {
  sim::Machine& machine = *machine_;
  const Cycles start = machine.cpu().now, asleep = machine.cycles_asleep();
  const auto exceptions = machine.exceptions_taken();
  const sim::Stop stop = run_until(machine, start + std::min(patience, never - start));

  using Kind = sim::Stop::Kind;
  Halt halt{.pc = machine.cpu().pc,
            .cycles = machine.cpu().now - start,
            .slept = machine.cycles_asleep() != asleep || stop.kind == Kind::asleep,
            .interrupted = machine.exceptions_taken() != exceptions};
  if (stop.kind == Kind::marker && sites_.all().contains(halt.pc)) return halt;
  halt.kind = stop.kind == Kind::exited || stop.kind == Kind::asleep ? Halt::Kind::ended : Halt::Kind::failed;
  halt.fault = describe_stop(machine, variant_, stop);
  auto& frames = halt.fault.backtrace;
  const auto is_runners = [](const result::Location& at) { return at.function.starts_with("tickmark_run_"); };
  frames.erase(std::ranges::find_if(frames.begin() + 1, frames.end(), is_runners), frames.end());
  return halt;
}

Bytes SimulatedBoard::read(Address address, std::size_t size) {
  Bytes bytes(size);
  if (!machine_->peek(address, bytes))
    throw RunError("the program points us to {:#x}, which is not memory", address);
  return bytes;
}

void SimulatedBoard::write(Address address, std::span<const std::uint8_t> bytes) {
  if (!machine_->poke(address, bytes))
    throw RunError("the program points us to {:#x}, which is not memory", address);
}

void SimulatedBoard::put_markers_back() {
  // The waiting marker has the same form, and its immediate makes no difference here.
  const Bytes marker = read(sites_.halting().at(0), std::size_t{2} * marker_bytes);
  for (const auto& [address, kind] : sites_.all()) write(address, marker);
}

Address SimulatedBoard::stack_pointer() const {
  return machine_->cpu().slots[machine_->model().architecture().stack_pointer()];
}

}  // namespace tickmark::measure::benchmarks
