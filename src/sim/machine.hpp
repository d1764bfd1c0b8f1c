#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "base/fault.hpp"
#include "sim/batch.hpp"
#include "sim/cpu.hpp"
#include "sim/observer.hpp"
#include "sim/part.hpp"
#include "sim/profile.hpp"
#include "target/chip.hpp"
#include "timing/model.hpp"

namespace tickmark::sim {

enum class Engine : std::uint8_t {
  jit,
  interpreter,
  eager_jit,  // Translates code as it first runs, so that a short test reaches the JIT on its second run.
};

struct Options {
  Engine engine = Engine::jit;
  bool deliver_faults = false;  // To the firmware's handlers and reset logic, instead of stopping the run.
  std::function<void(std::string_view text)> console;                    // Semihosting and UART output.
  std::function<void(Cycles at, std::string_view change)> board_change;  // Displays and LEDs.
  std::filesystem::path semihosting_folder;                              // Empty: no host file opens.
};

struct Stop {
  enum class Kind : std::uint8_t {
    limit,       // The given time has come.
    breakpoint,  // The instruction at a breakpoint is about to execute.
    marker,      // The core halted on a BKPT or its equivalent, with pc on it; `code` is its immediate.
    exited,      // Through semihosting; `code` is the status.
    asleep,      // With nothing that could wake the core.
    fault,
  };
  Kind kind{};
  std::uint32_t code = 0;
  Fault fault;
};

struct Core;

// One simulated chip. Use each from one thread at a time.
class Machine {
 public:
  explicit Machine(const target::Chip& chip, Options options = {});
  ~Machine();

  const target::Chip& chip() const;
  const Options& options() const;
  const timing::Model& model() const;
  System& system();
  Cpu& cpu() { return *cpu_; }

  // Memory starts as zeros. These act as a loader does: no time passes, flash is writable, and devices
  // are out of reach. They return false, having done nothing, unless every byte is in a memory.
  [[nodiscard]] bool poke(Address address, std::span<const std::uint8_t> bytes);
  [[nodiscard]] bool peek(Address address, std::span<std::uint8_t> bytes) const;

  // An access as the core makes it, devices included, at the present cycle. Throws Fault.
  std::uint32_t read(Address address, unsigned bytes);
  void write(Address address, unsigned bytes, std::uint32_t value);
  void write_words(Address address, std::span<const std::uint32_t> words);

  // Reads of these addresses give the value, repeated every word; writes vanish. It hides any device.
  void stub(AddressRange range, std::uint32_t value);

  void reset();              // Call it once memory is loaded.
  void jump_to(Address pc);  // With a full fetch queue and no pending stall.

  // Runs to the first instruction boundary at or after cycle `limit`, unless something stops it earlier.
  // A breakpoint stops it even on the first instruction; `step` ignores that one.
  Stop run(Cycles limit);
  Stop step();
  void set_breakpoint(Address address, bool armed = true);

  // One snapshot of the core, memory and devices. Restoring costs only as much as the run changed.
  void save();
  void restore();  // Caches keep their contents.
  void empty_caches();

  // Far quicker than restoring and running one at a time. Returns how many runs reached a breakpoint
  // before one did not, and leaves the machine in need of a `restore`.
  std::size_t run_batch(const Batch& batch);

  // A stack pointer below `limit` is a stack overflow. Also starts `lowest_stack_pointer` afresh, which
  // `restore` leaves alone.
  void watch_stack(Address limit);
  Address lowest_stack_pointer() const;

  Cycles cycles_in_generated_code() const;  // Ever, whatever was restored.

  void observe(Observer* observer);
  void start_profile(std::vector<AddressRange> functions = {});  // Sorted; they reveal tail calls.
  Profile finish_profile();

  // For the System and its devices.
  Device& attach(AddressRange range, std::unique_ptr<Device> device);  // Later ones hide earlier ones.
  void charge(timing::Event event, Address resume);                    // Passes its time and sets the pc.
  void stop(Stop stop);  // From `serve` with Kind::marker, the instruction is abandoned and costs nothing.
  void configure(const target::Settings& settings);  // Takes effect after the present instruction.
  void apply_settings();  // What `configure` asked for takes effect now. Not during an instruction.
  void count_events(bool enabled);
  void trap_unaligned(bool enabled);
  void suspend_stack_watch(bool suspended);  // While another stack is in use.
  Cycles cycles_asleep() const;
  std::uint64_t exceptions_taken() const;  // Ever, whatever was restored.

 private:
  void restore_parts();

  std::unique_ptr<Core> core_;
  Cpu* cpu_;
};

// Each attaches the chip's devices to the machine.
std::unique_ptr<System> make_cortex_m_system(Machine& machine);
std::unique_ptr<System> make_msp430_system(Machine& machine);

}  // namespace tickmark::sim
