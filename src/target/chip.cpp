#include "target/chip.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace tickmark::target {

std::string_view name_of(Core core) {
  constexpr std::array names{"cortex-m0", "cortex-m0plus", "cortex-m3", "cortex-m4", "openmsp430", "msp430"};
  return names.at(static_cast<std::size_t>(core));
}

const Memory& Chip::memory(const std::string& wanted) const {
  const auto found = std::ranges::find(memories, wanted, &Memory::name);
  if (found != memories.end()) return *found;
  std::vector<std::string> names;
  for (const auto& memory : memories) names.push_back(memory.name);
  throw InputError("{} has no memory named '{}'; it has {}", name, wanted, fmt::join(names, ", "));
}

const Memory* Chip::memory_at(Address address) const {
  const auto found = std::ranges::find_if(memories, [&](auto& one) { return one.range.contains(address); });
  return found == memories.end() ? nullptr : &*found;
}

const Memory& Chip::backing(const Memory& view) const {
  if (view.alias_of.empty()) return view;
  const bool remapped = view.range.begin == 0 && !settings.memory_at_zero.empty();
  return memory(remapped ? settings.memory_at_zero : view.alias_of);
}

Chip at_clock(Chip chip, std::uint64_t clock_hz) {
  if (clock_hz > chip.max_clock_hz) {
    throw InputError("{} runs at {} at most, not {}; choose a lower clock", chip.name,
                     format_clock(chip.max_clock_hz), format_clock(clock_hz));
  }
  auto& settings = chip.settings;
  settings.clock_hz = clock_hz;
  settings.wait_states =
      std::ranges::count_if(chip.flash.clock_limits, [&](auto top) { return top < clock_hz; });
  if (settings.wait_states > 0) {
    settings.prefetch = chip.flash.prefetch_lines > 0;
    settings.instruction_cache = chip.flash.instruction_cache.lines > 0;
    settings.data_cache = chip.flash.data_cache.lines > 0;
  }
  return chip;
}

std::string evidence_of(const Chip& chip) {
  if (chip.settings.wait_states == 0 || chip.flash.evidence.empty()) return chip.evidence;
  if (chip.flash.evidence == chip.evidence) return chip.evidence;
  return fmt::format("{}; flash timing {}", chip.evidence, chip.flash.evidence);
}

}  // namespace tickmark::target
