#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "measure/call/call.hpp"

namespace tickmark::measure {

// The address of the same byte in the memory that has it, rather than in an alias.
Address physical(const target::Chip& chip, Address address);

std::vector<AddressRange> gaps_in(const Variant& variant, const target::Memory& memory);  // Free stretches.

// A Cortex-M image begins with its vectors, whose first word is the stack pointer.
Address first_address(const program::Program& program);
Address initial_stack(const Variant& variant);

// What a program leaves free for calls.
struct Room {
  Address stack_pointer = 0;
  Address stack_limit = 0;  // The stack overflows below it.
  AddressRange buffers;     // Empty: buffers go on the stack.
};

// The room of a program that has started up and holds this stack pointer.
Room room_of(const Variant& variant, Address stack_pointer);

// Where one call's buffers and stack lie. They are the same for each of its inputs.
struct Frame {
  Address stack_pointer = 0;          // Just before the call instruction.
  std::vector<AddressRange> buffers;  // By argument; empty for one that is passed by value.
  AddressRange result;                // For one that is returned in memory.
};

// Takes the buffers out of the room, where they stay. Throws InputError if they do not fit.
Frame allocate_frame(const Call& call, Room& room);

// Puts an input in place, on a simulator or a board: `set_slot(slot, value)` and `write(address, bytes)`.
// It sets neither the stack pointer nor the pc. Without `with_buffers`, their contents stay as they are.
struct Loader {
  std::function<void(ir::Slot, std::uint32_t)> set_slot;
  std::function<void(Address, std::span<const std::uint8_t>)> write;
};
void load_input(const Call& call, const Frame& frame, const Input& input, const Loader& loader,
                bool with_buffers = true);

// The scalar that the function has just returned, if it returns one.
std::optional<Bits> returned_bits(const Call& call, std::span<const std::uint32_t> slots);

// Any value that it has returned. `result_memory` holds the bytes at Frame::result.
std::optional<result::Value> returned_value(const Call& call, std::span<const std::uint32_t> slots,
                                            const Bytes& result_memory);

}  // namespace tickmark::measure
