#pragma once

#include "sim/interpreter/interpreter.hpp"
#include "sim/jit/context.hpp"

namespace tickmark::sim::jit {

// Long pieces save work at their joints, but repeat more code.
enum class Reach : std::uint8_t { next_piece, next_jump, round_the_loop };

// Runs the interpreter from the present position and notes the path, as far as one piece should go.
// Throws Fault.
Recording record(Context& context, Interpreter& interpreter, Reach reach, Cycles until);

inline bool jumps_back(const isa::Instruction& instruction, Address target) {
  return instruction.flow == isa::Flow::jump && target <= instruction.address &&
         instruction.code.nodes[instruction.code.jump].op == ir::Op::constant;
}

}  // namespace tickmark::sim::jit
