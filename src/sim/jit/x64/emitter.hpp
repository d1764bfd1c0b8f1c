#pragma once

#include "sim/jit/allocator.hpp"
#include "sim/jit/context.hpp"
#include "sim/jit/x64/conventions.hpp"

namespace tickmark::sim::jit::x64 {

// Emits one piece. Operands are fetched before a result's register is chosen, since that may be theirs.
class Emitter final : Allocator::Mover {
 public:
  Emitter(Assembler& assembler, Piece& piece, Context& context, const Routines& routines);
  void emit();

 private:
  using Operand = asmjit::Operand;
  using Condition = x86::CondCode;

  // emitter.cpp: memory, checks and control.
  void emit_key_check();
  void emit_operation(const Operation& operation);
  void emit_load(Ref ref);
  void emit_store(const x86::Mem& to, Ref value);
  void emit_write_home(const Operation& operation);
  void emit_window(const Node& node);
  void emit_stack_floor(const Node& node);
  void emit_stamp(const x86::Mem& stamp);
  void emit_fill(const Node& node);
  void emit_log_call(const Node& node);
  void emit_end(asmjit::Label loop);
  void exit_if(Condition condition, const Node& node);
  x86::Mem address_of(const Node& node, unsigned bytes, unsigned scale);
  x86::Gp without_allocating(Ref ref);

  void move(Place to, Place from) override;
  void move(Place to, std::uint32_t number) override;
  bool is_flag_home(Place place) const;
  Operand operand(Place place) const;
  Operand operand(Ref ref);  // A number, a register or memory.
  Operand register_or_memory(Ref ref) { return operand(registers_.source(ref, Place::integer)); }
  x86::Gpd in_register(Ref ref) { return integer(registers_.in_register(ref, Place::integer).index); }
  x86::Gpd define(Ref ref) { return integer(registers_.define(ref, Place::integer).index); }
  void copy(const x86::Gp& to, const Operand& from);

  // arithmetic.cpp
  struct Comparison {
    Test test;
    Operand a, b, c;
  };
  void emit_pure(const Operation& operation);
  void emit_binary(Ref ref, asmjit::InstId instruction);
  void emit_add(Ref ref);
  void emit_add_carry(const Operation& operation);
  void emit_and(Ref ref);
  void emit_multiply(Ref ref);
  void emit_multiply_high(Ref ref);
  void emit_divide(Ref ref);
  void emit_shift(Ref ref);
  void emit_unary(Ref ref);
  void emit_select(const Operation& operation);
  Comparison prepare(const Test& test);
  Condition compare(const Comparison& comparison);  // Gives the condition under which the test holds.
  Condition compare_bits(const Comparison& comparison);
  Condition compare_integers(const Comparison& comparison);
  Condition compare_sum(const Comparison& comparison);

  // floats.cpp
  void emit_float(Ref ref);
  void emit_float_arithmetic(Ref ref);
  void emit_float_from_int(Ref ref);
  void emit_float_to_int(Ref ref);
  bool emit_sign_change(Ref ref);
  Condition compare_floats(const Comparison& comparison);
  Operand float_operand(Ref ref);
  x86::Xmm in_float_register(Ref ref) { return floating(registers_.in_register(ref, Place::floating).index); }
  x86::Xmm define_float(Ref ref) { return floating(registers_.define(ref, Place::floating).index); }
  x86::Mem pooled(std::uint32_t value, unsigned bytes = 4) {
    return at(context_.pool.constant(value), bytes);
  }

  Assembler& a_;
  Piece& piece_;
  Context& context_;
  const Routines& routines_;
  Schedule schedule_{piece_};
  const Graph& graph_ = piece_.graph;
  Allocator registers_{piece_, schedule_, *this};

  // What the host's condition codes were last set by, if it still holds.
  struct Compared {
    Ref a = no_ref, b = no_ref;
    bool floats = false;
    Ref carry = no_ref;  // If they were added instead.
    bool operator==(const Compared&) const = default;
  } compared_;
};

}  // namespace tickmark::sim::jit::x64
