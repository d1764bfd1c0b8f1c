#include "measure/probe/probe_board.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/process.hpp"
#include "measure/abi/frame.hpp"
#include "measure/machine/running.hpp"
#include "measure/option_text.hpp"
#include "remote/encoding.hpp"

namespace tickmark::measure::probe {

struct Connection {
  std::optional<remote::Client> client;
};

namespace {

using namespace std::chrono_literals;
using benchmarks::Halt;
using Breakpoint = remote::Client::Breakpoint;

constexpr auto shortest_patience = 3s, usual_patience = 10s, erase_time = 60s;

remote::Client& connect(Connection& connection, const Request& request) {
  if (!request.stubs.empty() && !request.board.against_simulator) {
    throw InputError("a board has real peripherals, so --stub does not apply to --probe");
  }
  if (request.skip_startup) throw InputError("a board must run its start-up code, so drop --skip-startup");
  auto& client = connection.client;
  if (client && client->is_usable()) return *client;
  client.reset();
  return client.emplace(
      remote::Link::open(request.board.probe, remote::Link::Use::converse, request.board.baud),
      [&request](std::string_view text) { log(request, text); });
}

double fastest_clock(const target::Chip& chip) {
  return static_cast<double>(std::max(chip.max_clock_hz, chip.settings.clock_hz));
}

Halt ending(Address pc) {
  return {.kind = Halt::Kind::ended,
          .pc = pc,
          .fault = {.kind = "exit",
                    .address = pc,
                    .message = "The program ended, as after exit, abort or a failed assertion."}};
}

}  // namespace

ProbeBoard::ProbeBoard(const Variant& variant, Load load, bool reads_counters)
    : variant_(variant),
      load_(std::move(load)),
      clocks_(variant),
      client_(connect(*connection_, variant.request())),
      core_((target::is_msp430(variant.chip.core) ? make_msp430_core : make_cortex_m_core)(client_, variant)),
      reads_counters_(reads_counters) {
  core_->identify();
  install();
}

// The firmware that the board starts from may run again, as it would after a reset.
ProbeBoard::~ProbeBoard() {
  try {
    if (client_.is_running()) client_.interrupt();
    client_.clear_breakpoints();
    core_->release();
    if (reset_pc_) reset_chip();
  } catch (const RunError&) {
    // The board is out of reach, and whatever put it there has been reported.
  }
}

void ProbeBoard::install() {
  if (variant_.request().board.attach) {
    // Variables in RAM have changed since they were loaded.
    for (const auto& segment : variant_.program().segments()) {
      if (segment.writable && !segment.executable) load_.ram.erase(physical(variant_.chip, segment.load));
    }
    load_.flash.merge(load_.ram);
    if (const auto address = first_difference(load_.flash)) {
      throw InputError(
          "the board does not hold {}: they differ at {:#x}. --flash, in place of --attach, programs it",
          variant_.program().name(), *address);
    }
    return;
  }
  const bool boots_ours = !load_.flash.empty() || is_ram(variant_.chip, variant_.chip.vector_table);
  if (boots_ours && variant_.chip.settings.memory_at_zero.empty()) client_.stay_halted();
  if (!first_difference(load_.flash)) return;
  if (!variant_.request().board.flash)
    throw InputError("this would overwrite the board's flash; --flash allows that");
  reset_chip();  // The old firmware's interrupts, DMA and clock must not disturb the programming.
  if (target::is_msp430(variant_.chip.core)) client_.monitor("erase", erase_time);
  client_.program_flash(load_.flash);
  verify(load_.flash, "Is the flash write-protected, and does the server know the chip?");
}

std::optional<Address> ProbeBoard::first_difference(const remote::Image& image) {
  for (const auto& [address, bytes] : image) {
    const auto found = client_.read(address, bytes.size());
    const auto differing = std::ranges::mismatch(bytes, found).in1;
    if (differing != bytes.end()) return address + (differing - bytes.begin());
  }
  return {};
}

void ProbeBoard::verify(const remote::Image& image, std::string_view advice) {
  if (const auto address = first_difference(image)) {
    throw RunError("the board does not hold what was written to {:#x}. {}", *address, advice);
  }
}

// Each server has its own command, and some fail in silence. A reset shows by moving the pc.
void ProbeBoard::reset_chip() {
  constexpr Address nowhere = 0x0FFE;
  const auto before = client_.read_register(core_->pc());
  client_.write_register(core_->pc(), nowhere);
  for (const auto* command : {"reset halt", "reset", "system_reset"}) {
    if (client_.attached_by_scan()) {
      client_.restart();  // Black Magic's own `reset` would drop the target.
    } else {
      client_.monitor(command);
    }
    if (const auto pc = client_.read_register(core_->pc()); pc != nowhere) {
      reset_pc_ = pc;
      return;
    }
  }
  client_.write_register(core_->pc(), before);
  throw RunError("{} did not reset the board. Check the reset configuration of the server", client_.name());
}

void ProbeBoard::reset(std::span<const Address> markers) {
  client_.clear_breakpoints();
  reset_chip();
  clocks_.set_up(client_);
  for (const auto& [address, bytes] : load_.ram) client_.write(address, bytes);
  verify(load_.ram, "Check --target.");
  if (!variant_.chip.settings.memory_at_zero.empty()) {
    verify({{0, remote::to_bytes(variant_.program().pointer_at(0).value_or(0))},
            {4, remote::to_bytes(variant_.program().pointer_at(4).value_or(0))}},
           "Its RAM did not appear at address 0; --flash does without that.");
  }
  core_->enter();

  markers_ = {markers.begin(), markers.end()};
  past_first_marker_ = false;
  if (!core_->halts_by_itself()) {
    for (const Address marker : markers_) arm(marker);
    for (const Address trap : core_->failure_traps()) client_.set_breakpoint(trap, Breakpoint::hardware);
  }
  if (!reads_counters_) return;
  has_profile_counters_ = core_->start_profile_counters();
  counts_ = core_->counts();
}

// A breakpoint in software is only for RAM, since some servers would reprogram flash for one.
void ProbeBoard::arm(Address address) {
  const auto& chip = variant_.chip;
  if (client_.set_breakpoint(address, Breakpoint::hardware)) return;
  if (is_ram(chip, address) && physical(chip, address) == address &&
      client_.set_breakpoint(address, Breakpoint::software)) {
    return;
  }
  throw RunError("{} has no breakpoint left for {:#x}. A lap timer needs fewer: try --timer", client_.name(),
                 address);
}

Bytes ProbeBoard::read(Address address, std::size_t size) {
  return client_.read(physical(variant_.chip, address), size);
}

void ProbeBoard::write(Address address, std::span<const std::uint8_t> bytes) {
  if (!bytes.empty() && !is_ram(variant_.chip, address))
    throw RunError("{:#x} is not in the board's RAM", address);
  client_.write(physical(variant_.chip, address), bytes);
}

Halt ProbeBoard::run_from_reset(std::span<const Address> markers) {
  reset(markers);
  return run();
}

// Servers disagree on whether to go past a BKPT, so we never ask them to.
Halt ProbeBoard::run_from(Address pc) {
  client_.write_register(core_->pc(), pc);
  // A region between markers starts with cold caches, as on the simulator.
  for (const auto& poke : empties_caches_ ? clocks_.cache_flush() : std::vector<Poke>{})
    client_.write_word(poke.address, poke.value);
  return run();
}

Halt ProbeBoard::run_to(Address address) {
  arm(address);
  markers_.insert(address);
  auto halt = run();
  markers_.erase(address);
  client_.clear_breakpoint(address);
  return halt;
}

Halt ProbeBoard::run() {
  for (const auto deadline = remote::after(patience());;) {
    client_.resume();
    const auto stop = wait(deadline);
    if (stop && stop->exited) return ending(0);
    const Address pc = client_.read_register(core_->pc());
    if (markers_.contains(pc)) return arrive(pc);
    const auto call = stop ? core_->serve_host(pc) : Core::HostCall::none;
    if (call == Core::HostCall::exit) return ending(pc);
    if (call == Core::HostCall::none) return failure(pc, stop);
    if (remote::Clock::now() > deadline) return failure(pc, {});
    printed_ = true;
  }
}

// Nothing if we had to halt the board ourselves.
std::optional<remote::StopReply> ProbeBoard::wait(remote::Deadline deadline) {
  do {
    if (const auto stop = client_.wait(std::min(deadline, remote::after(100ms)))) return stop;
    if (interrupted()) throw Interrupted();
  } while (remote::Clock::now() < deadline);
  client_.interrupt();
  return {};
}

// A board gives no warning before its counter wraps, so we stop it sooner.
remote::Client::Seconds ProbeBoard::patience() const {
  const double hz = variant_.chip.settings.clock_hz, max_cycles = variant_.request().max_cycles;
  if (variant_.request().max_cycles == Request{}.max_cycles) return usual_patience;
  const double until_wrap = 0.8 * UINT32_MAX / (own_wait_states_ ? fastest_clock(variant_.chip) : hz);
  return shortest_patience + remote::Client::Seconds(std::min(2 * max_cycles / hz, until_wrap));
}

Cycles ProbeBoard::longest_run() const {
  constexpr double late_halt = 1;  // Seconds.
  return static_cast<Cycles>((patience().count() + late_halt) * fastest_clock(variant_.chip));
}

void ProbeBoard::check_settings() {
  if (const auto wait_states = clocks_.changed_by_firmware(client_)) own_wait_states_ = wait_states;
}

Halt ProbeBoard::arrive(Address pc) {
  if (!std::exchange(past_first_marker_, true)) {
    check_settings();
    if (!core_->halts_by_itself()) client_.set_breakpoint(*reset_pc_, Breakpoint::hardware);
  }
  Halt halt{.kind = Halt::Kind::marker, .pc = pc};
  if (counts_) count(halt);
  return halt;
}

// A counter that is off need not read 0, so only its advance shows that it works.
void ProbeBoard::count(Halt& halt) {
  const auto before = *std::exchange(counts_, core_->counts());
  const std::uint32_t cycles = (*counts_)[0] - before[0];
  counter_advances_ |= cycles != 0;
  if (counter_advances_) halt.cycles = cycles;
  if (!has_profile_counters_) return;
  for (std::size_t i = 1; i < before.size(); ++i)
    halt.counters[counter_names[i]] = ((*counts_)[i] - before[i]) & 0xFF;
  halt.slept = halt.counters["sleep"] != 0;
  halt.interrupted = halt.counters["exc"] != 0;
}

Halt ProbeBoard::failure(Address pc, std::optional<remote::StopReply> stop) {
  auto fault = core_->examine(pc);
  if (!fault.kind.empty()) return {.kind = Halt::Kind::failed, .pc = pc, .fault = fault};
  const bool has_left = variant_.program().bytes_at(pc).empty();
  if (pc == reset_pc_) {
    fault = {.kind = "reset", .address = pc};
    fault.message =
        "The board was reset, by a watchdog, its reset pin, a dip in power or the program itself.";
  } else if (stop) {
    fault.kind = "unexpected halt";
    fault.message = fmt::format("The board halted where there is no marker, with signal {}.", stop->code);
  } else {
    fault.kind = cycle_limit;
    fault.message =
        fmt::format("The board reached no marker within {}. {}", duration_text(patience().count()),
                    has_left ? "It may have been reset." : "A larger --max-cycles waits longer.");
  }
  return {.kind = Halt::Kind::failed, .pc = pc, .fault = fault};
}

void ProbeBoard::describe(result::Result& result) const {
  result.backend = "probe";
  result.evidence.clear();  // No model is behind these counts.
  result.provenance.timing_model.clear();
  if (printed_)
    result.notes.push_back("The program printed through semihosting, whose halts may add to a count.");
  if (!own_wait_states_) return;
  result.provenance.clock_hz = 0;
  result.provenance.wait_states = *own_wait_states_;
  result.notes.push_back("The program set its own clock or wait states, so no time is given.");
}

std::shared_ptr<Connection> hold_connection() {
  thread_local std::weak_ptr<Connection> held;
  const auto connection = held.expired() ? std::make_shared<Connection>() : held.lock();
  held = connection;
  return connection;
}

std::unique_ptr<benchmarks::Board> connect_board(const Variant& variant) {
  return std::make_unique<ProbeBoard>(variant, load_of(variant), true);
}

}  // namespace tickmark::measure::probe
