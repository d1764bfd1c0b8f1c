#pragma once

#include <memory>

#include "isa/architecture.hpp"

namespace tickmark::isa::msp430 {

// r1 to r15 are slots 1 to 15, each a zero-extended 16-bit value. Slot 0 is unused: the pc is no slot.
constexpr ir::Slot sp = 1;
constexpr ir::Slot mode_bits = 2;  // SR without its four flags: GIE and the low-power bits, in place.
constexpr ir::Slot flag_c = 16, flag_z = 17, flag_n = 18, flag_v = 19;
constexpr ir::Slot debugger = 20;  // While 1, as it is after reset, the two markers below stop the core.

constexpr std::uint32_t gie = 0x08, cpu_off = 0x10, osc_off = 0x20, scg0 = 0x40, scg1 = 0x80;

// Byte moves to the constant generator, which no compiler emits. Without a debugger each is a one-cycle NOP.
constexpr std::uint16_t halt_marker = 0x4343;  // mov.b #0, r3: openMSP430's software breakpoint.

enum Request : std::uint32_t {
  change_mode,   // An instruction gives mode_bits a new value, which counts from the next instruction.
  restore_mode,  // RETI does, which counts from its third cycle.
  halt,
  exit_program,  // (status)
};

// The two cores agree on everything that compilers rely on. docs/msp430.md lists where they part.
enum class Dialect : std::uint8_t { openmsp430, ti };

std::unique_ptr<Architecture> make_architecture(Dialect dialect);

// Between the slots and SR as the manual lays it out.
std::uint16_t read_sr(std::span<const std::uint32_t, ir::slot_count> slots);
void write_sr(std::span<std::uint32_t, ir::slot_count> slots, std::uint16_t value);

}  // namespace tickmark::isa::msp430
