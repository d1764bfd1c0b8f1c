#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "measure/abi/frame.hpp"
#include "measure/probe/counter.hpp"
#include "measure/probe/loop.hpp"

namespace tickmark::measure::probe {

// How one call of an input begins.
enum class Start : std::uint8_t {
  cold,   // From the state after start-up and --setup, with empty caches.
  warm,   // From that state, with the caches as they are.
  again,  // From whatever the last call left.
};

struct Trial {
  const Input* input = nullptr;
  Start start = Start::cold;
};

struct Lap {
  std::optional<Cycles> cycles;  // Nothing if it was past the counter's range.
  std::optional<result::Value> returned;
};

// A board after start-up and --setup, ready to time a call: what PreparedMachine is to the simulator.
// After a failure, make a new one. Its arguments outlive it.
class Rig {
 public:
  // Resets the board. Throws RunError if start-up fails, or if the counter is dead or unsteady.
  Rig(ProbeBoard& board, const Variant& variant, const Call& call, const LoopCode& code,
      const Counter& counter);

  // Appends a lap for each trial, up to the one that ended in the halt that it then gives.
  std::optional<benchmarks::Halt> time(std::span<const Trial> trials, std::vector<Lap>& laps);

  std::map<std::string, std::uint64_t> profile(const Input& input);  // Empty without the DWT's counters.

  Cycles overhead() const { return overhead_; }
  bool batches() const { return saved_.empty() && streams_buffers_; }  // Otherwise each input takes a halt.

 private:
  struct Placed {
    Call call;
    Frame frame;
    Input input;
  };

  void start_up();
  std::vector<Placed> lay_out();
  void run_setup(const Placed& setup);
  void take_snapshot(const std::vector<Placed>& setups);
  std::optional<AddressRange> heap();
  void calibrate();

  Script script_for(Start start, Script::Command command, bool profiles = false) const;
  Run run_for(const Script& script, const Trial& trial) const;
  Lap lap_of(const Bytes& output) const;
  std::vector<Bytes> run_all(std::span<const Run> runs, std::string_view what);

  ProbeBoard& board_;
  const Variant& variant_;
  const Call& call_;
  const LoopCode& code_;
  const Counter& counter_;
  const unsigned word_bytes_;

  Frame frame_;
  std::optional<Loop> loop_;
  std::vector<AddressRange> places_, buffers_;  // Where an input goes, besides and in its buffers.
  bool streams_buffers_ = true;
  std::vector<std::pair<AddressRange, Address>> kept_;  // The copy of each stretch of data, on the board
  remote::Image saved_;                                 // or, if there is no room, here.
  Cycles overhead_ = 0;
};

}  // namespace tickmark::measure::probe
