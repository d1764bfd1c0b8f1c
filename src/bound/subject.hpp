#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <vector>

#include "bound/range.hpp"
#include "program/program.hpp"
#include "target/chip.hpp"
#include "timing/model.hpp"

namespace tickmark::bound {

// What a slot, or some bytes of memory, may hold when the call begins.
struct Given {
  bool in_memory = false;
  std::uint32_t place = 0;  // A slot or an address.
  unsigned bytes = 4;
  Range range;
};

// Positions within the domain of one argument, both included.
struct Span {
  std::uint64_t first = 0, last = 0;
};

struct Domain {
  Span whole;
  bool stated = true;  // By the user, rather than being every value of a type.
};

// Code or data that the call does not change.
struct Constant {
  Address address = 0;
  Bytes bytes;
};

// Each word of `range` stands for one bit of the memory from `target` on.
struct BitBand {
  AddressRange range;
  Address target = 0;
};

// One call, and all that the analysis may take for granted about it. Whatever is not here is unknown.
struct Subject {
  const program::Program& program;
  const target::Chip& chip;
  const timing::Model& model;

  Address call = 0, function = 0;  // The call instruction, and where it leads.
  Address stack_pointer = 0, stack_limit = 0;
  Address stack_top = 0;  // Above the arguments on the stack.

  // Whether a source is newer than the code that was compiled from it, so that its lines may have moved.
  std::function<bool(const std::filesystem::path&)> is_stale = [](const auto&) { return false; };

  std::vector<Constant> constants;
  std::vector<AddressRange> objects;  // Variables and buffers.
  std::vector<Domain> domains;
  std::function<std::vector<Given>(std::span<const Span>)> given;  // For one span of each domain.

  // Whether an ir::Op::request with this first argument neither stops the core nor changes a slot.
  std::function<bool(std::uint32_t request, const Range& argument)> is_harmless;
  ir::Slot sleep_slot = 0;  // Setting any of these bits in it puts the core to sleep.
  Word sleep_bits = 0;
  std::vector<AddressRange> timing_settings;  // Registers that change the model.
  std::vector<BitBand> bit_bands;

  std::set<Address> fatal_functions;      // Such as abort.
  std::set<Address> arithmetic_routines;  // The compiler's own.
};

}  // namespace tickmark::bound
