#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.hpp"

namespace tickmark::target {

enum class Core : std::uint8_t { cortex_m0, cortex_m0plus, cortex_m3, cortex_m4, openmsp430, msp430 };

constexpr bool is_msp430(Core core) { return core == Core::openmsp430 || core == Core::msp430; }
constexpr bool is_armv6m(Core core) { return core == Core::cortex_m0 || core == Core::cortex_m0plus; }
std::string_view name_of(Core core);  // As in a chip file: "cortex-m0plus".

struct Memory {
  std::string name;
  AddressRange range;
  bool writable = false;  // By the core. A loader or debugger can write any memory.
  bool executable = true;
  bool ignores_writes = false;  // Otherwise writing to read-only memory is a fault.
  std::string alias_of;         // If set, this is another view of that memory's bytes.
  bool is_flash = false;        // Wait states and the accelerator apply.
  unsigned grant_delay = 0;     // Cycles before the bus matrix lets a run of accesses in.
};

struct Device {
  std::string kind;
  Address address = 0;
  std::optional<unsigned> interrupt;
};

// Peripheral addresses whose accesses cost other than SRAM's.
struct Bridge {
  std::string name;
  AddressRange range;
  unsigned read_waits = 0, write_waits = 0;
  bool single_cycle = false;  // The Cortex-M0+ I/O port.
};

struct FlashCache {
  unsigned lines = 0;  // None if 0.
  unsigned ways = 0;
  unsigned line_bytes = 0;
};

struct Flash {
  std::vector<std::uint64_t> clock_limits;  // The highest clock for 0, 1, ... wait states. May be empty.
  unsigned line_bytes = 4;                  // What one read of the array yields.
  unsigned prefetch_lines = 0;              // How far the prefetcher reads ahead. None if 0.
  unsigned prefetch_burst = 0;              // It loses a cycle once in this many lines. Never if 0.
  FlashCache instruction_cache, data_cache;
  std::string evidence;  // For counts with wait states.
};

// What firmware or --clock can change about a chip's timing.
struct Settings {
  std::uint64_t clock_hz = 0;
  unsigned wait_states = 0;
  bool prefetch = false, instruction_cache = false, data_cache = false;
  bool write_buffer = true;
  std::string memory_at_zero;  // If set, the alias at address 0 shows this memory instead.

  bool operator==(const Settings&) const = default;
};

// A register that tells this chip from others with the same core.
struct Identity {
  Address address = 0;
  std::uint32_t mask = 0, value = 0;
};

struct Chip {
  std::string name, description;
  Core core{};
  bool fpu = false;
  bool small_multiplier = false;  // The 32-cycle one of ARMv6-M.
  std::uint32_t cpuid = 0;        // On Cortex-M. Its revision also selects pipeline details.
  std::optional<Identity> identity;
  unsigned interrupts = 32, priority_bits = 8;  // Of the NVIC.
  unsigned systick_divider = 1;  // Core cycles a tick of its reference clock: 1 none, 0 no model.
  Address vector_table = 0;      // Where a Cortex-M finds it at reset.

  std::vector<Memory> memories;                        // In address order.
  std::string code_memory, data_memory, stack_memory;  // Where programs go by default.
  std::vector<AddressRange> peripherals;               // Where devices lie, modelled or not.
  std::vector<Device> devices;  // Besides those of the core itself. Ordered by their names in the file.
  std::vector<Bridge> bridges;
  Flash flash;

  std::vector<std::string> flags;  // For the compiler.
  Settings settings;               // Out of reset, unless changed by `at_clock`.
  std::uint64_t max_clock_hz = 0, crystal_hz = 0;
  std::string clock_setup;  // The recipe that sets a board's clock, such as "stm32f4". May be empty.

  std::string evidence;  // "measured on this chip", "measured on this core" or "from the manual only".
  std::string error;     // Of the model against those measurements, in a few words. May be empty.

  // What the user's own chip files say, whatever their layout and comments. Empty for one of our chips.
  std::string users_text;

  const Memory& memory(const std::string& name) const;  // Throws InputError, listing the names.
  const Memory* memory_at(Address address) const;
  const Memory& backing(const Memory& memory) const;  // Itself, or what it is now an alias of.
};

// `name` is one of ours or the path of a TOML file. Throws InputError.
Chip load_chip(const std::string& name);
std::vector<std::string> chip_names();

// The chip with the wait states and accelerator that it needs at that clock. Throws InputError.
Chip at_clock(Chip chip, std::uint64_t clock_hz);

// What stands behind a count at the chip's present settings, for a result to state.
std::string evidence_of(const Chip& chip);

}  // namespace tickmark::target
