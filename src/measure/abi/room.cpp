#include <algorithm>

#include "base/error.hpp"
#include "measure/abi/frame.hpp"

namespace tickmark::measure {
namespace {

constexpr unsigned site_alignment = 16, least_stack = 32;
constexpr AddressRange msp430_vectors{0xFFE0, 32};

bool is_stack_reserve(const program::Section& section) {
  std::string name = section.name;
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name.find("stack") != name.npos;
}

// What the program takes up, in physical addresses and in order. Space set aside for the stack is free.
std::vector<AddressRange> occupied(const Variant& variant) {
  const program::Program& program = variant.program();
  std::vector<AddressRange> ranges;
  for (const auto& section : program.sections()) {
    if (!is_stack_reserve(section)) ranges.push_back(section.range);
  }
  for (const auto& segment : program.segments()) {
    if (program.sections().empty()) ranges.push_back(segment.range);
    if (segment.load != segment.range.begin && !segment.bytes.empty())
      ranges.push_back({segment.load, segment.bytes.size()});
  }
  const program::Symbol* heap = program.symbol("tickmark_heap");
  const program::Symbol* heap_limit = program.symbol("tickmark_heap_limit");
  if (heap && heap_limit && program.symbol("_sbrk"))
    ranges.push_back({heap->address, heap_limit->address - heap->address});
  if (program.isa() == program::Isa::msp430) ranges.push_back(msp430_vectors);
  for (auto& range : ranges) range.begin = physical(variant.chip, range.begin);
  std::ranges::sort(ranges, {}, &AddressRange::begin);
  return ranges;
}

AddressRange largest(const std::vector<AddressRange>& gaps) {
  return gaps.empty() ? AddressRange{} : *std::ranges::max_element(gaps, {}, &AddressRange::size);
}

std::optional<Address> free_site(const Variant& variant, const target::Memory& memory, Address function) {
  const program::Program& program = variant.program();
  if (const auto* reserved = program.symbol("tickmark_call_site");
      reserved && memory.range.contains(reserved->address)) {
    return reserved->address;
  }
  std::vector<AddressRange> gaps = gaps_in(variant, memory);
  std::erase_if(gaps,
                [](AddressRange gap) { return gap.size < call_site_bytes + -gap.begin % site_alignment; });
  if (gaps.empty()) return {};
  // Among data, the middle is as far as can be from both the heap and the stack.
  const bool holds_data = std::ranges::any_of(program.segments(), [&](const program::Segment& segment) {
    return segment.writable && memory.writable && segment.range.overlaps(memory.range);
  });
  const auto after = std::ranges::find_if(gaps, [&](AddressRange gap) { return gap.begin > function; });
  const AddressRange gap = holds_data ? largest(gaps) : after != gaps.end() ? *after : gaps.back();
  const Address first = gap.begin + -gap.begin % site_alignment;
  return first +
         (holds_data ? (gap.end() - first - call_site_bytes) / 2 / site_alignment * site_alignment : 0);
}

// The bottom of the writable memories that run without a break up to this address.
Address bottom_of_ram(const target::Chip& chip, Address address) {
  for (const target::Memory* memory;
       address != 0 && (memory = chip.memory_at(address - 1)) && chip.backing(*memory).writable;) {
    address = memory->range.begin;
  }
  return address;
}

Address stack_limit(const Variant& variant, Address stack_pointer) {
  const Address top = physical(variant.chip, stack_pointer - 1) + 1;
  std::uint64_t limit = bottom_of_ram(variant.chip, top);
  for (const auto& range : occupied(variant)) {
    if (range.begin < top)
      limit = std::max<std::uint64_t>(limit, range.end() < top ? range.end() : range.begin);
  }
  // The stack may be an array among the variables.
  for (const auto& symbol : variant.program().symbols()) {
    if (AddressRange{symbol.address, symbol.size}.contains(top - 1))
      limit = std::max<std::uint64_t>(limit, symbol.address);
  }
  return stack_pointer - std::min<std::uint64_t>(top - limit, stack_pointer);
}

AddressRange take(Room& room, std::size_t size, const Call& call) {
  // Every buffer gets an address of its own, even an empty one.
  const std::uint64_t padded = (std::max<std::size_t>(size, 1) + 7) / 8 * 8;
  const bool on_stack = room.buffers == AddressRange{};
  const std::uint64_t free = on_stack
                                 ? std::max(room.stack_pointer - room.stack_limit, least_stack) - least_stack
                                 : room.buffers.size;
  if (padded > free) {
    throw InputError(
        "{} needs a buffer of {} bytes, but only {} bytes of RAM are free; use a smaller one, or a target "
        "with more memory",
        call.name, size, free);
  }
  if (on_stack) return {room.stack_pointer -= padded, size};
  room.buffers.size -= padded;
  if (room.buffers.end() < room.stack_pointer)
    room.stack_limit = std::max<Address>(room.stack_limit, room.buffers.end() + padded);
  return {static_cast<Address>(room.buffers.end()), size};
}

}  // namespace

Address physical(const target::Chip& chip, Address address) {
  const target::Memory* memory = chip.memory_at(address);
  return memory ? address - memory->range.begin + chip.backing(*memory).range.begin : address;
}

std::vector<AddressRange> gaps_in(const Variant& variant, const target::Memory& memory) {
  const AddressRange backing = variant.chip.backing(memory).range;
  const AddressRange whole{backing.begin, std::min(backing.size, memory.range.size)};
  std::vector<AddressRange> gaps;
  std::uint64_t from = whole.begin;
  const auto close = [&](std::uint64_t to) {
    if (to > from) gaps.push_back({static_cast<Address>(from - whole.begin + memory.range.begin), to - from});
  };
  for (const auto& range : occupied(variant)) {
    if (!range.overlaps(whole)) continue;
    close(range.begin);
    from = std::max(from, range.end());
  }
  close(whole.end());
  return gaps;
}

CallSite place_call(const Variant& variant, Address function) {
  const target::Memory* memory = variant.chip.memory_at(function);
  if (!memory)
    throw InputError("{} has no memory at {:#x}, where the function lies", variant.chip.name, function);
  const auto at = free_site(variant, *memory, function);
  if (!at)
    throw InputError("the program leaves no {} free bytes in {} for the call instruction", call_site_bytes,
                     memory->name);
  return {*at, *at + 4, make_abi(variant.program())->call_code(*at, function)};
}

Room room_of(const Variant& variant, Address stack_pointer) {
  Room room{stack_pointer & ~7U};
  const target::Memory* stack = variant.chip.memory_at(room.stack_pointer - 1);
  if (!stack || !variant.chip.backing(*stack).writable) {
    throw InputError("the program's stack, at {:#x}, is not in the RAM of {}; choose its chip with --target",
                     stack_pointer, variant.chip.name);
  }
  room.stack_limit = stack_limit(variant, room.stack_pointer);
  const target::Memory& data = toolchain::data_memory(variant.chip, variant.placement);
  AddressRange gap = largest(gaps_in(variant, data));
  if (gap.size >= 8 && !gap.contains(room.stack_pointer - 1))
    room.buffers = {gap.begin, gap.size - gap.end() % 8};
  return room;
}

Frame allocate_frame(const Call& call, Room& room) {
  Frame frame{.buffers = std::vector<AddressRange>(call.arguments.size())};
  if (call.layout.result_in_memory) frame.result = take(room, call.result.size, call);
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Argument& argument = call.arguments[i];
    std::size_t size = argument.is_buffer() ? 0 : argument.type.size;
    for (const auto& buffer : argument.buffers) size = std::max(size, buffer.contents.size());
    if (argument.in_memory()) frame.buffers[i] = take(room, size, call);
  }
  frame.stack_pointer = room.stack_pointer - call.layout.stack_bytes;
  return frame;
}

}  // namespace tickmark::measure
