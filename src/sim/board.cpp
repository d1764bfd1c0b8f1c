#include "sim/board.hpp"

#include <algorithm>

namespace tickmark::sim {
namespace {

// Only chips with flash can have caches, and the others may have far more memory.
std::size_t cacheable_size(const target::Chip& chip) {
  const auto is_ram = [](const target::Memory& memory) { return memory.writable && !memory.is_flash; };
  return std::ranges::all_of(chip.memories, is_ram) ? 0 : Memory::size_of(chip);
}

}  // namespace

Board::Board(const target::Chip& chip, Options options)
    : chip(chip),
      options(std::move(options)),
      model(timing::make_model(chip)),
      arena(sizeof(Registers) + Memory::size_of(chip) + Caches::bytes_for(cacheable_size(chip)) + 256),
      registers(*new (arena.take<Registers>()) Registers),
      cpu(registers.cpu),
      memory(chip, arena.take<std::uint8_t>(Memory::size_of(chip))),
      caches(memory, cacheable_size(chip), arena),
      sites(memory, Memory::size_of(chip)),
      stack_pointer(model->architecture().stack_pointer()) {
  caches.reshape(model->caches());
}

Device* Board::device_at(Address address) const {
  for (auto attached = devices.rbegin(); attached != devices.rend(); ++attached) {
    if (attached->range.contains(address)) return attached->device.get();
  }
  return nullptr;
}

void Board::find_zone(Address address) {
  recent_zone = *std::ranges::find_if(model->zones(),
                                      [&](const timing::Zone& zone) { return zone.range.contains(address); });
}

Device& Board::reach_device(Address address) {
  need_attention();
  if (Device* device = device_at(address)) return *device;
  const bool peripheral = std::ranges::any_of(
      chip.peripherals, [&](const AddressRange& range) { return range.contains(address); });
  throw Fault{peripheral ? FaultKind::unmodelled_peripheral : FaultKind::unmapped_access, address};
}

const Region& Board::region_of_byte(Address address) const {
  if (const Region* region = memory.region_at(address)) return *region;
  throw Fault{FaultKind::unmapped_access, address};
}

std::uint32_t Board::read_across(Address address, unsigned bytes) {
  std::uint32_t value = 0;
  for (unsigned i = 0; i < bytes; ++i)
    value |= memory.read(region_of_byte(address + i).offset_of(address + i), 1) << 8 * i;
  return value;
}

void Board::write_across(Address address, unsigned bytes, std::uint32_t value) {
  for (unsigned i = 0; i < bytes; ++i) {
    const Region& region = region_of_byte(address + i);
    if (region.writable) {
      memory.write(region.offset_of(address + i), value >> 8 * i, 1);
    } else if (!region.ignores_writes) {
      throw Fault{FaultKind::read_only_write, address};
    }
  }
}

void Board::lower_stack_floor(Address stack_pointer) {
  if (stack_pointer >= registers.stack_floor) return;
  if (stack_pointer < stack_limit) throw Fault{FaultKind::stack_overflow, stack_pointer};
  registers.stack_floor = stack_pointer;
}

}  // namespace tickmark::sim
