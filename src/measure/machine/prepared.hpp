#pragma once

#include <memory>
#include <optional>
#include <string>

#include "measure/abi/frame.hpp"
#include "measure/machine/helper_watch.hpp"
#include "measure/machine/running.hpp"

namespace tickmark::measure {

struct Outcome {
  Cycles cycles = 0;
  std::optional<sim::Stop> failure;  // Set if the call did not return.
};

// A machine after start-up and --setup, from which every input of a call starts. The variant and the call
// outlive it. To profile or observe an input: `load`, start on `machine()`, then `finish`.
class PreparedMachine {
 public:
  enum class Caches : std::uint8_t { cold, warm };

  // A quiet one drops the program's output.
  PreparedMachine(const Variant& variant, const Call& call, bool quiet = false);

  // Restores the snapshot and puts the arguments in place, with the pc on the call instruction.
  void load(const Input& input, Caches caches = Caches::cold);
  void load_again(const Input& input);  // Leaves memory, devices and caches as the last call did.
  Outcome finish();                     // Runs the loaded call, within --max-cycles.

  Outcome run(const Input& input, Caches caches = Caches::cold) {
    load(input, caches);
    return finish();
  }

  // Carries on with a call that began at cycle `start` and has come to this stop.
  Outcome settle(sim::Stop stop, Cycles start);

  // These look at the call that has just ended.
  std::optional<result::Value> returned();
  Bytes buffer(const Input& input, std::size_t argument) const;
  result::Fault fault(const Input& input, const sim::Stop& failure, bool with_backtrace = true);

  // Between these two, `finish` notes which routines of our own library run. The machine has breakpoints on
  // them.
  void watch_helpers();
  std::set<std::string> helpers_seen();

  void restart_stack_watch();
  std::uint64_t stack_bytes() const;  // The most that any call has used since then.
  bool has_caches() const;

  sim::Machine& machine() { return *machine_; }
  const Variant& variant() const { return variant_; }
  const Call& call() const { return call_; }
  const Frame& frame() const { return frame_; }
  Address stack_limit() const { return stack_limit_; }

 private:
  void print(std::string_view text);
  Bytes read(AddressRange range) const;

  const Variant& variant_;
  const Call& call_;
  std::size_t printed_ = 0;
  std::unique_ptr<sim::Machine> machine_;
  Frame frame_;
  Loader loader_;
  ir::Slot stack_slot_ = 0;
  Address stack_limit_ = 0;
  bool has_caches_ = false;
  std::optional<HelperWatch> helpers_;
};

}  // namespace tickmark::measure
