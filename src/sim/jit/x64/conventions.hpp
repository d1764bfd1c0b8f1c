#pragma once

#include <asmjit/x86.h>

#include "sim/jit/host.hpp"

namespace tickmark::sim::jit::x64 {

namespace x86 = asmjit::x86;

constexpr x86::Gp base = x86::r15;    // Points into Registers.
constexpr x86::Gp budget = x86::r14;  // Cycles left before the deadline.
constexpr x86::Xmm cache_clock = x86::xmm15;
constexpr std::int32_t base_bias = 128;  // Brings all the slots within a one-byte displacement.

// Index -1 is the scratch register.
inline x86::Gpd integer(int index) {
  constexpr std::array<std::uint8_t, 1 + integer_registers> ids{0, 3, 1, 6, 7, 5, 2, 8, 9, 10, 11, 12, 13};
  return x86::gpd(ids[index + 1]);
}
inline x86::Xmm floating(int index) { return x86::xmm(index < 0 ? float_registers : index); }
inline x86::Mem at(std::int64_t distance, unsigned bytes = 4) {
  return x86::ptr(base, static_cast<std::int32_t>(distance - base_bias), bytes);
}

// An assembler for code that will lie at `origin`.
class Assembler : public x86::Assembler {
 public:
  Assembler(asmjit::CodeHolder& holder, Code origin) : x86::Assembler(&holder), origin_(origin) {
    addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
  }

  Code here() const { return origin_ + offset(); }

  // These always take a 32-bit distance, so that they can be redirected.
  void jump_to(Code target) { branch({0xE9}, target); }
  void call_to(Code target) { branch({0xE8}, target); }
  void jump_if(x86::CondCode condition, Code target) {
    branch({0x0F, static_cast<std::uint8_t>(0x80 + static_cast<unsigned>(condition))}, target);
  }

 private:
  void branch(std::initializer_list<std::uint8_t> opcode, Code target) {
    embed(opcode.begin(), opcode.size());
    embedInt32(static_cast<std::int32_t>(target - (here() + 4)));
  }

  Code origin_;
};

// Code that every piece may use.
struct Routines {
  Code leave;  // With the exit's number in eax.
  // For each cache, with a line in eax. The first may change the float registers.
  std::vector<Code> fill, fill_keeping_floats;
};

void emit_piece(Assembler& assembler, Piece& piece, Context& context, const Routines& routines);

}  // namespace tickmark::sim::jit::x64
