// Reads chip files, as docs/chips.md describes them. A file is applied on top of the one that it extends.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "target/chip.hpp"
#include "target/section.hpp"

namespace tickmark::target {

namespace fs = std::filesystem;

namespace {

constexpr unsigned extends_limit = 8, wait_state_limit = 15, memory_limit = 32;
constexpr std::uint64_t memory_size_limit = 256 << 20;
constexpr AddressRange core_registers{0xE0000000, 0x20000000};

fs::path chip_folder() { return data_directory() / "targets"; }

fs::path find_chip_file(const std::string& name, const fs::path& folder) {
  if (has_extension(name, ".toml")) return folder / name;
  const auto names = chip_names();
  if (std::ranges::find(names, name) == names.end()) {
    throw InputError("unknown target '{}'; give a .toml file or one of {}", name, fmt::join(names, ", "));
  }
  return chip_folder() / (name + ".toml");
}

void read_core(const Section& file, Chip& chip) {
  std::string name;
  file.read("core", name);
  std::vector<std::string_view> names;
  for (unsigned i = 0; i <= static_cast<unsigned>(Core::msp430); ++i) names.push_back(name_of(Core(i)));
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    file.refuse("core", fmt::format("core '{}' has no model; these have: {}", name, fmt::join(names, ", ")));
  }
  const auto core = Core(found - names.begin());
  if (file.has("extends") && is_msp430(core) != is_msp430(chip.core)) {
    file.refuse("core", fmt::format("core '{}' cannot replace '{}'; extend a chip of its own architecture",
                                    name, name_of(chip.core)));
  }
  chip.core = core;
  chip.evidence = "from the manual only";
  chip.error.clear();
}

void read_range(const Section& entry, const Chip& chip, AddressRange& range) {
  if (range.size == 0) {
    entry.require("address");
    entry.require("size");
  }
  entry.read("address", range.begin);
  entry.read_size("size", range.size);
  const Address top = is_msp430(chip.core) ? 0x10000 : core_registers.begin;
  if (range.end() > top) entry.refuse("size", fmt::format("this range must end by {:#x}", top));
}

void read_clock(const Section& table, const std::string& key, std::uint64_t& clock_hz) {
  std::string text;
  table.read(key, text);
  if (table.has(key)) table.blame(key, [&] { clock_hz = parse_clock(text); });
}

// Tables such as [memory.NAME] change the inherited entry of that name, add one, or remove one.
template <class Entry, class Read>
void read_entries(const Section& file, const std::string& key, std::map<std::string, Entry>& entries,
                  Read read) {
  const auto group = file.section(key);
  if (!group) return;
  for (const auto& name : group->keys()) {
    const auto entry = *group->section(name);
    bool remove = false;
    entry.read("remove", remove);
    if (!remove) {
      read(entry, name, entries[name]);
    } else if (!entries.erase(name)) {
      entry.refuse("remove", fmt::format("there is no {} '{}' to remove", key, name));
    }
  }
}

void read_memory(const Section& entry, const Chip& chip, Memory& memory) {
  entry.allow_only({"address", "size", "writable", "executable", "ignores_writes", "alias_of", "flash",
                    "grant_delay", "remove"});
  read_range(entry, chip, memory.range);
  if (memory.range.size > memory_size_limit) entry.refuse("size", "a memory can have 256M at most");
  entry.read("writable", memory.writable);
  entry.read("executable", memory.executable);
  entry.read("ignores_writes", memory.ignores_writes);
  entry.read("alias_of", memory.alias_of);
  entry.read("flash", memory.is_flash);
  entry.read("grant_delay", memory.grant_delay, 0, is_msp430(chip.core) ? 0 : 7);
}

void read_device(const Section& entry, const std::string& name, Device& device) {
  entry.allow_only({"kind", "address", "interrupt", "remove"});
  if (device.kind.empty()) {
    entry.require("address");
    device.kind = name;
  }
  entry.read("kind", device.kind);
  entry.read("address", device.address);
  if (entry.has("interrupt")) entry.read("interrupt", device.interrupt.emplace(), 0, 239);
}

void read_bridge(const Section& entry, const Chip& chip, Bridge& bridge) {
  entry.allow_only({"address", "size", "read_waits", "write_waits", "single_cycle", "remove"});
  read_range(entry, chip, bridge.range);
  entry.read("read_waits", bridge.read_waits, 0, wait_state_limit);
  entry.read("write_waits", bridge.write_waits, 0, wait_state_limit);
  entry.read("single_cycle", bridge.single_cycle);
}

void read_power_of_two(const Section& table, const std::string& key, unsigned& value, unsigned least,
                       unsigned most) {
  table.read(key, value, least, most);
  if (!std::has_single_bit(value)) table.refuse(key, fmt::format("'{}' must be a power of two", key));
}

void read_cache(const Section& flash, const std::string& key, unsigned flash_line_bytes, FlashCache& cache) {
  const auto table = flash.section(key);
  if (!table) return;
  table->allow_only({"lines", "ways", "line_bytes"});
  table->require("lines");
  cache = {};
  table->read("lines", cache.lines, 0, 4096);
  if (cache.lines == 0) return;
  cache = {.lines = cache.lines, .ways = cache.lines, .line_bytes = flash_line_bytes};
  read_power_of_two(*table, "lines", cache.lines, 1, 4096);
  read_power_of_two(*table, "ways", cache.ways, 1, std::min(cache.lines, 64U));
  read_power_of_two(*table, "line_bytes", cache.line_bytes, flash_line_bytes, 64);
  if (cache.ways > 64) table->refuse("lines", "a cache can have 64 ways at most; give 'ways'");
}

void read_flash(const Section& table, Flash& flash) {
  table.allow_only({"clock_limits", "line_bytes", "prefetch_lines", "prefetch_burst", "instruction_cache",
                    "data_cache", "evidence"});
  if (table.has("clock_limits")) flash.clock_limits.clear();
  std::vector<std::string> limits;
  table.read("clock_limits", limits);
  for (const auto& limit : limits) {
    table.blame("clock_limits", [&] { flash.clock_limits.push_back(parse_clock(limit)); });
  }
  if (limits.size() > wait_state_limit + 1 || !std::ranges::is_sorted(flash.clock_limits)) {
    table.refuse("clock_limits", "give the highest clock for 0, 1, ... wait states: rising, and 16 at most");
  }
  read_power_of_two(table, "line_bytes", flash.line_bytes, 4, 32);
  table.read("prefetch_lines", flash.prefetch_lines, 0, 3);
  table.read("prefetch_burst", flash.prefetch_burst, 0, 64);
  read_cache(table, "instruction_cache", flash.line_bytes, flash.instruction_cache);
  read_cache(table, "data_cache", flash.line_bytes, flash.data_cache);
  flash.evidence = "from the manual only";
  table.read("evidence", flash.evidence);
}

void read_switch(const Section& table, const std::string& key, bool exists, bool& value) {
  table.read(key, value);
  if (!exists && value && table.has(key)) {
    table.refuse(key, fmt::format("this chip has no model for '{}'; describe it under [flash]", key));
  }
  value = value && exists;
}

void read_settings(const Section& table, Chip& chip) {
  table.allow_only({"clock", "wait_states", "prefetch", "instruction_cache", "data_cache", "write_buffer",
                    "memory_at_zero"});
  auto& settings = chip.settings;
  read_clock(table, "clock", settings.clock_hz);
  if (table.has("clock")) table.blame("clock", [&] { chip = at_clock(chip, settings.clock_hz); });
  const bool has_flash = !chip.flash.clock_limits.empty();
  table.read("wait_states", settings.wait_states, settings.wait_states, has_flash ? wait_state_limit : 0);
  read_switch(table, "prefetch", chip.flash.prefetch_lines > 0, settings.prefetch);
  read_switch(table, "instruction_cache", chip.flash.instruction_cache.lines > 0, settings.instruction_cache);
  read_switch(table, "data_cache", chip.flash.data_cache.lines > 0, settings.data_cache);
  table.read("write_buffer", settings.write_buffer);
  table.read("memory_at_zero", settings.memory_at_zero);
}

void read_identity(const Section& table, Identity& identity) {
  table.allow_only({"address", "mask", "value"});
  for (const auto* key : {"address", "mask", "value"}) table.require(key);
  table.read("address", identity.address);
  table.read("mask", identity.mask);
  table.read("value", identity.value);
}

void read_core_options(const Section& file, Chip& chip) {
  for (const auto* key :
       {"cpuid", "interrupts", "priority_bits", "systick_divider", "vector_table", "flash", "bridge"}) {
    if (is_msp430(chip.core) && file.has(key))
      file.refuse(key, fmt::format("'{}' has no model on the {}; remove it", key, name_of(chip.core)));
  }
  file.read("fpu", chip.fpu);
  file.read("small_multiplier", chip.small_multiplier);
  file.read("cpuid", chip.cpuid);
  file.read("interrupts", chip.interrupts, 1, 240);
  file.read("priority_bits", chip.priority_bits, 2, 8);
  file.read("systick_divider", chip.systick_divider);
  file.read("vector_table", chip.vector_table);
  if (const auto identity = file.section("identity")) read_identity(*identity, chip.identity.emplace());
}

// A file can break these without naming them, by changing what they rest on.
void check_whole(const Section& file, const Chip& chip) {
  const auto needs = [&](bool fits, const char* key, std::string_view what, std::string_view remedy) {
    if (fits) return;
    file.refuse(file.has(key) ? key : "core",
                fmt::format("{} has no model on the {}; {}", what, name_of(chip.core), remedy));
  };
  needs(!chip.fpu || chip.core == Core::cortex_m4, "fpu", "'fpu'", "set it to false");
  needs(!chip.small_multiplier || is_armv6m(chip.core), "small_multiplier", "'small_multiplier'",
        "set it to false");
  needs(chip.interrupts <= 32 || !is_armv6m(chip.core), "interrupts", "'interrupts' above 32", "lower it");
  needs(chip.core == Core::cortex_m0plus || std::ranges::none_of(chip.bridges, &Bridge::single_cycle),
        "bridge", "a 'single_cycle' port", "only the Cortex-M0+ has one");

  const std::string& at_zero = chip.settings.memory_at_zero;
  const Section settings = file.section("settings").value_or(file);
  settings.blame("memory_at_zero", [&] {
    if (at_zero.empty() || chip.memory(at_zero).alias_of.empty()) return;
    throw InputError("'memory_at_zero' must name a memory that is no alias, not '{}'", at_zero);
  });
  for (const FlashCache& cache : {chip.flash.instruction_cache, chip.flash.data_cache}) {
    if (cache.lines != 0 && cache.line_bytes < chip.flash.line_bytes)
      file.refuse("flash", "a cache's 'line_bytes' cannot be below the flash's; describe the caches again");
  }
}

class ChipReader {
 public:
  Chip read(const fs::path& path) && {
    apply(path, 0);
    return std::move(chip_);
  }

 private:
  struct PlacedMemory {
    Memory memory;
    std::string place;
    unsigned order = 0;  // Of two that clash, the one written later is at fault.
  };

  void apply(const fs::path& path, unsigned depth) {
    const auto file = Section::parse(path);
    file.allow_only({"extends",    "name",          "description",      "evidence",        "error",
                     "core",       "fpu",           "small_multiplier", "cpuid",           "identity",
                     "interrupts", "priority_bits", "vector_table",     "systick_divider", "flags",
                     "crystal",    "max_clock",     "clock_setup",      "code_in",         "data_in",
                     "stack_in",   "peripherals",   "settings",         "flash",           "memory",
                     "device",     "bridge"});
    if (file.has("extends")) {
      inherit(file, path, depth);
    } else {
      for (const auto* key : {"core", "max_clock", "settings", "code_in", "data_in"}) file.require(key);
      file.section("settings")->require("clock");
    }
    if (file.has("core")) read_core(file, chip_);
    chip_.name = path.stem().string();
    file.read("name", chip_.name);
    file.read("description", chip_.description);
    file.read("evidence", chip_.evidence);
    file.read("error", chip_.error);
    file.read("flags", chip_.flags);
    file.read("clock_setup", chip_.clock_setup);
    read_core_options(file, chip_);
    read_map(file);
    read_placement(file);
    read_timing(file);
    check_whole(file, chip_);
    if (path.parent_path() != chip_folder()) chip_.users_text += file.canonical_text();
  }

  void inherit(const Section& file, const fs::path& path, unsigned depth) {
    std::string name;
    file.read("extends", name);
    if (depth == extends_limit) file.refuse("extends", "'extends' goes in a circle, or more than 8 deep");
    fs::path base;
    file.blame("extends", [&] { base = find_chip_file(name, path.parent_path()); });
    if (std::error_code ignored; !fs::exists(base, ignored))
      file.refuse("extends", fmt::format("there is no file {}", base.string()));
    apply(base, depth + 1);
    if (chip_.evidence == "measured on this chip") chip_.evidence = "measured on this core";
    if (chip_.flash.evidence == "measured on this chip") chip_.flash.evidence = "measured on a related chip";
  }

  void read_map(const Section& file) {
    read_entries(file, "memory", memories_, [&](auto& entry, auto& name, PlacedMemory& placed) {
      placed.memory.name = name;
      placed.place = entry.place();
      placed.order = ++entries_read_;
      read_memory(entry, chip_, placed.memory);
    });
    if (memories_.size() > memory_limit) file.refuse("memory", "a chip can have 32 memories at most");
    read_entries(file, "device", devices_, read_device);
    read_entries(file, "bridge", bridges_, [&](auto& entry, auto& name, Bridge& bridge) {
      bridge.name = name;
      read_bridge(entry, chip_, bridge);
    });
    if (bridges_.size() > memory_limit) file.refuse("bridge", "a chip can have 32 bridges at most");
    if (file.has("peripherals")) chip_.peripherals.clear();
    for (const auto& entry : file.sections("peripherals")) {
      entry.allow_only({"address", "size"});
      read_range(entry, chip_, chip_.peripherals.emplace_back());
    }

    chip_.memories.clear();
    chip_.devices.clear();
    chip_.bridges.clear();
    for (const auto& entry : memories_) chip_.memories.push_back(checked(entry.second));
    for (const auto& entry : devices_) chip_.devices.push_back(entry.second);
    for (const auto& entry : bridges_) chip_.bridges.push_back(entry.second);
    std::ranges::sort(chip_.memories, {}, [](const Memory& memory) { return memory.range.begin; });
  }

  Memory checked(const PlacedMemory& placed) const {
    const auto& memory = placed.memory;
    for (const auto& [name, other] : memories_) {
      if (other.order >= placed.order || !other.memory.range.overlaps(memory.range)) continue;
      throw InputError("{}: memory '{}' overlaps '{}' ({:#x} to {:#x}); move, shrink or remove one",
                       placed.place, memory.name, name, other.memory.range.begin,
                       other.memory.range.end() - 1);
    }
    if (memory.alias_of.empty()) return memory;
    const auto real = memories_.find(memory.alias_of);
    if (real == memories_.end() || !real->second.memory.alias_of.empty()) {
      throw InputError("{}: 'alias_of' must name a memory that is no alias, not '{}'", placed.place,
                       memory.alias_of);
    }
    // A view follows its memory, so that a file that extends ours need only change the latter.
    auto view = real->second.memory;
    view.name = memory.name;
    view.alias_of = memory.alias_of;
    view.range = {memory.range.begin, std::min(memory.range.size, view.range.size)};
    view.executable = memory.executable;
    return view;
  }

  void read_placement(const Section& file) {
    file.read("code_in", chip_.code_memory);
    file.read("data_in", chip_.data_memory);
    if (file.has("data_in")) chip_.stack_memory = chip_.data_memory;
    file.read("stack_in", chip_.stack_memory);
    const auto check = [&](const char* key, const std::string& name, bool Memory::*able, const char* what) {
      file.blame(key, [&] {
        if (!(chip_.memory(name).*able))
          throw InputError("'{}' needs {} memory, unlike '{}'", key, what, name);
      });
    };
    check("code_in", chip_.code_memory, &Memory::executable, "executable");
    check("data_in", chip_.data_memory, &Memory::writable, "writable");
    check("stack_in", chip_.stack_memory, &Memory::writable, "writable");
  }

  void read_timing(const Section& file) {
    read_clock(file, "crystal", chip_.crystal_hz);
    read_clock(file, "max_clock", chip_.max_clock_hz);
    if (const auto flash = file.section("flash")) read_flash(*flash, chip_.flash);
    const auto& limits = chip_.flash.clock_limits;
    if (!limits.empty() && limits.back() < chip_.max_clock_hz) {
      file.refuse(file.has("max_clock") ? "max_clock" : "flash",
                  fmt::format("the flash's 'clock_limits' end at {}, below 'max_clock'",
                              format_clock(limits.back())));
    }
    const auto settings = file.section("settings");
    if (!(settings && settings->has("clock")) && (file.has("flash") || file.has("max_clock"))) {
      file.blame("max_clock", [&] { chip_ = at_clock(chip_, chip_.settings.clock_hz); });
    }
    if (settings) read_settings(*settings, chip_);
  }

  Chip chip_;
  std::map<std::string, PlacedMemory> memories_;
  std::map<std::string, Device> devices_;
  std::map<std::string, Bridge> bridges_;
  unsigned entries_read_ = 0;
};

}  // namespace

Chip load_chip(const std::string& name) { return ChipReader().read(find_chip_file(name, {})); }

std::vector<std::string> chip_names() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(chip_folder())) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem().string());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace tickmark::target
