#include "measure/probe/placement.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "measure/abi/frame.hpp"
#include "measure/probe/probe.hpp"

namespace tickmark::measure::probe {
namespace {

constexpr Address sram_start = 0x20000000;

// Data needs a memory of its own, or it would compete with fetches as it never does with code in flash.
const target::Memory* data_memory_beside(const target::Chip& chip, const target::Memory& code) {
  const auto found = std::ranges::find_if(chip.memories, [&](const target::Memory& memory) {
    return &memory != &code && memory.writable && memory.alias_of.empty() && memory.grant_delay == 0;
  });
  return found == chip.memories.end() ? nullptr : &*found;
}

}  // namespace

void place_for_board(toolchain::Build& plan, const Request& request) {
  auto& [code, data, stack, offset] = plan.placement;
  if (request.board.flash || request.board.attach || !(code + data + stack).empty()) return;
  if (plan.files.size() == 1 && program::is_linked_elf(plan.files.front())) return;

  // The STM32F4 can show SRAM1 at address 0, where the core fetches from it as it does from zero-wait flash.
  auto& chip = plan.chip;
  const auto *alias = chip.memory_at(0), *sram = chip.memory_at(sram_start);
  if (!find_device(chip, "stm32f4-syscfg") || chip.settings.wait_states != 0 || !alias || !sram) return;
  const auto* beside = data_memory_beside(chip, *sram);
  if (!beside) return;
  chip.settings.memory_at_zero = sram->name;
  code = alias->name;
  data = stack = beside->name;
}

target::Chip chip_after_reset(const Variant& variant) {
  return target::load_chip(variant.job.target.empty() ? default_target : variant.job.target);
}

bool is_ram(const target::Chip& chip, Address address) {
  const auto* view = chip.memory_at(address);
  return view && chip.backing(*view).writable && !chip.backing(*view).is_flash;
}

const target::Device* find_device(const target::Chip& chip, std::string_view kind) {
  const auto found = std::ranges::find(chip.devices, kind, &target::Device::kind);
  return found == chip.devices.end() ? nullptr : &*found;
}

void Load::add(const target::Chip& chip, Address address, const Bytes& bytes) {
  if (bytes.empty()) return;
  const Address last = address + bytes.size() - 1;
  if (!chip.memory_at(address) || !chip.memory_at(last) || is_ram(chip, address) != is_ram(chip, last)) {
    throw InputError("the program lies at {:#x} to {:#x}, outside the memories of {}; check --target",
                     address, last, chip.name);
  }
  (is_ram(chip, address) ? ram : flash)[physical(chip, address)] = bytes;
}

Load load_of(const Variant& variant) {
  const auto& chip = variant.chip;
  const auto& board = variant.request().board;
  if (board.flash && board.attach)
    throw InputError("--attach leaves the board's firmware alone, so drop --flash");
  Load load;
  for (const auto& segment : variant.program().segments()) load.add(chip, segment.load, segment.bytes);

  // An MSP430's vectors can only lie in flash, but we start a program in RAM without them.
  constexpr Address msp430_vectors = 0xFFE0;
  if (target::is_msp430(chip.core) && !variant.users_elf && is_ram(chip, variant.program().entry()) &&
      !board.flash)
    load.flash.erase(load.flash.lower_bound(msp430_vectors), load.flash.end());
  if (load.flash.empty() || board.flash || board.attach) return load;

  const auto* other_way = variant.users_elf ? "--attach measures the markers of an ELF that is already there"
                                            : "--code-in ram runs it from RAM, where the counts may differ";
  throw InputError(
      "this would overwrite the firmware in the flash of {}, since the program cannot run from RAM at the "
      "same "
      "speed.\n--flash allows that, and {}.",
      chip.name, other_way);
}

}  // namespace tickmark::measure::probe
