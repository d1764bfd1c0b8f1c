#pragma once

#include <any>
#include <optional>

#include "sim/board.hpp"
#include "sim/jit/jit.hpp"

namespace tickmark::sim {

// Runs a board: chooses an engine for each stretch of code, and attends to the system between them.
struct Core {
  Core(const target::Chip& chip, Options options);

  Stop run(Cycles limit);
  Stop step();

  // From the start of that run, finishes the batch's runs for as long as generated code can do so alone.
  // Returns the run that it has left in progress.
  std::size_t run_ahead(const Batch& batch, std::size_t run);

  void charge(timing::Event event, Address resume);
  void apply(const target::Settings& settings);
  [[gnu::noinline]] void apply_next_settings();

  // Not while an instruction runs; then set Board::translations_stale.
  void forget_translations();

  // Modes that firmware can change, and that a snapshot therefore covers.
  struct Modes {
    target::Settings settings;
    bool counts_events = false, traps_unaligned = false;
    bool stack_watch_suspended = false;
    Cycles cycles_asleep = 0;
  };
  struct Snapshot {
    Cpu cpu;
    Cycles deadline = 0;
    Modes modes;
    std::vector<std::any> parts;
  };

  Board board;
  Interpreter interpreter{board};
  std::unique_ptr<jit::Jit> jit = jit::Jit::make(board, interpreter);
  std::optional<target::Settings> next_settings;
  std::optional<Address> suspended_floor;
  Cycles cycles_asleep = 0;
  std::uint64_t exceptions_taken = 0;
  Snapshot snapshot;
  std::optional<std::pair<Address, timing::State>> last_settled;

 private:
  bool carry_on(Cycles limit);
  [[gnu::noinline]] void fetch_and_run(Cycles limit);
  void attend();
  [[gnu::noinline]] void report(timing::Event event, const timing::Step& step, Address from);
  void sleep_until(Cycles time);
  Site* fetch();
  void leave_through_pc();
  void raise(Fault fault);
  void forget_code();
  void forget_waypoints();
  Stop take_stop() { return *std::exchange(board.stop, std::nullopt); }
};

}  // namespace tickmark::sim
