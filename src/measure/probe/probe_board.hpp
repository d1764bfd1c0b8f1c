#pragma once

#include <set>

#include "measure/benchmarks/board.hpp"
#include "measure/probe/clocks.hpp"
#include "measure/probe/core.hpp"
#include "measure/probe/placement.hpp"
#include "measure/probe/probe.hpp"

namespace tickmark::measure::probe {

class ProbeBoard final : public benchmarks::Board {
 public:
  // Checks all that it can before it connects, and changes nothing until it knows the board.
  ProbeBoard(const Variant& variant, Load load, bool reads_counters);
  ~ProbeBoard() override;

  benchmarks::Halt run_from_reset(std::span<const Address> markers) override;
  benchmarks::Halt run_from(Address pc) override;
  Bytes read(Address address, std::size_t size) override;
  void write(Address address, std::span<const std::uint8_t> bytes) override;

  void reset(std::span<const Address> markers);  // Leaves the core about to run its start-up code.
  benchmarks::Halt run_to(Address address);      // Arriving counts as a marker.

  // Otherwise that is done only where the counters are read at halts.
  void empty_caches_at_halts() { empties_caches_ = true; }

  void check_settings();  // After code that may have changed the clock. Throws InputError as Clocks does.
  Cycles longest_run() const;  // No run that has reached its marker can have taken more.

  remote::Client& client() { return client_; }
  Core& core() { return *core_; }
  const Clocks& clocks() const { return clocks_; }

  void describe(result::Result& result) const;  // Adds what the board says about a measurement.

 private:
  void install();
  std::optional<Address> first_difference(const remote::Image& image);
  void verify(const remote::Image& image, std::string_view advice);
  void reset_chip();
  void arm(Address address);

  benchmarks::Halt run();
  std::optional<remote::StopReply> wait(remote::Deadline deadline);
  benchmarks::Halt failure(Address pc, std::optional<remote::StopReply> stop);
  void count(benchmarks::Halt& halt);
  benchmarks::Halt arrive(Address pc);
  remote::Client::Seconds patience() const;

  const Variant& variant_;
  Load load_;
  Clocks clocks_;
  std::shared_ptr<Connection> connection_ = hold_connection();
  remote::Client& client_;
  std::unique_ptr<Core> core_;
  const bool reads_counters_;
  bool empties_caches_ = reads_counters_;

  std::set<Address> markers_;
  std::optional<Address> reset_pc_;
  std::optional<Counts> counts_;
  std::optional<unsigned> own_wait_states_;
  bool has_profile_counters_ = false, counter_advances_ = false, past_first_marker_ = false, printed_ = false;
};

}  // namespace tickmark::measure::probe
