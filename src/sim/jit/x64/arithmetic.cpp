#include "sim/jit/x64/emitter.hpp"

namespace tickmark::sim::jit::x64 {

using namespace x86;
using ir::Op;

namespace {

asmjit::Operand low_byte(asmjit::Operand operand) {
  if (operand.isMem()) operand.as<Mem>().setSize(1);
  return operand.isReg() ? asmjit::Operand(operand.as<Gp>().r8()) : operand;
}

}  // namespace

void Emitter::emit_pure(const Operation& operation) {
  const Ref ref = operation.ref;
  const Op op = graph_[ref].op;
  if (op == Op::select) return emit_select(operation);
  if (ir::is_predicate(op)) {
    const Comparison comparison = prepare(operation.test);
    const Gpd result = define(ref);
    a_.set(compare(comparison), al);
    a_.movzx(result, al);
    return;
  }
  if (operation.test.is_carry()) return emit_add_carry(operation);
  if (emit_sign_change(ref)) return;
  compared_ = {};
  switch (op) {
    case Op::add: return emit_add(ref);
    case Op::sub: return emit_binary(ref, Inst::kIdSub);
    case Op::bit_and: return emit_and(ref);
    case Op::bit_or: return emit_binary(ref, Inst::kIdOr);
    case Op::bit_xor: return emit_binary(ref, Inst::kIdXor);
    case Op::mul: return emit_multiply(ref);
    case Op::mul_high_unsigned:
    case Op::mul_high_signed: return emit_multiply_high(ref);
    case Op::div_unsigned:
    case Op::div_signed: return emit_divide(ref);
    case Op::shift_left:
    case Op::shift_right:
    case Op::shift_right_signed:
    case Op::rotate_right: return emit_shift(ref);
    default: return emit_unary(ref);
  }
}

void Emitter::emit_binary(Ref ref, asmjit::InstId instruction) {
  Operand left = operand(graph_[ref].a), right = operand(graph_[ref].b);
  const Gpd result = define(ref);
  if (right == result && left != result) {
    if (instruction == Inst::kIdSub) {
      a_.neg(result);
      instruction = Inst::kIdAdd;
    }
    std::swap(left, right);
  }
  copy(result, left);
  a_.emit(instruction, result, right);
}

void Emitter::emit_add(Ref ref) {
  const Node& node = graph_[ref];
  const Operand right = node.scale ? in_register(node.b) : operand(node.b);
  const Operand left = node.scale && !graph_.number(node.a) ? in_register(node.a) : operand(node.a);
  if (left.isMem() || right.isMem()) return emit_binary(ref, Inst::kIdAdd);
  const Gpd result = define(ref);
  if (!node.scale && (left == result || right == result)) {
    a_.emit(Inst::kIdAdd, result, left == result ? right : left);
  } else if (right.isImm()) {
    a_.lea(result, ptr(left.as<Gp>().r64(), right.as<asmjit::Imm>().valueAs<std::int32_t>()));
  } else if (left.isImm()) {
    Mem scaled = ptr(std::uint64_t{0}, right.as<Gp>().r64(), node.scale);
    scaled.setOffset(left.as<asmjit::Imm>().valueAs<std::int32_t>());
    a_.lea(result, scaled);
  } else {
    a_.lea(result, ptr(left.as<Gp>().r64(), right.as<Gp>().r64(), node.scale));
  }
}

// x + (a < b) adds the borrow of a - b; x + (a <= b) adds 1 and takes away the borrow of b - a.
void Emitter::emit_add_carry(const Operation& operation) {
  const bool strict = operation.test.op == Op::below;
  auto [test, left, right, unused] = prepare(operation.test);
  const Operand addend = operand(graph_[operation.ref].a);
  const Gpd result = define(operation.ref);
  if (!strict) std::swap(left, right);
  if (left.isImm() || (left.isMem() && right.isMem())) copy(eax, std::exchange(left, eax));
  a_.emit(Inst::kIdCmp, left, right);
  copy(result, addend);
  a_.emit(strict ? Inst::kIdAdc : Inst::kIdSbb, result, asmjit::Imm(strict ? 0 : -1));
  compared_ = {};
}

void Emitter::emit_and(Ref ref) {
  const Node& node = graph_[ref];
  const std::uint32_t mask = graph_.number(node.b).value_or(0);
  if (mask != 0xFF && mask != 0xFFFF) return emit_binary(ref, Inst::kIdAnd);
  const Gpd source = in_register(node.a);
  a_.movzx(define(ref), mask == 0xFF ? Gp(source.r8()) : Gp(source.r16()));
}

void Emitter::emit_multiply(Ref ref) {
  const Node& node = graph_[ref];
  if (!graph_.number(node.b)) return emit_binary(ref, Inst::kIdImul);
  const Operand left = operand(node.a);
  a_.emit(Inst::kIdImul, define(ref), left, operand(node.b));
}

void Emitter::emit_multiply_high(Ref ref) {
  const Node& node = graph_[ref];
  const Operand left = register_or_memory(node.a), right = register_or_memory(node.b);
  const Gpd result = define(ref);
  if (node.op == Op::mul_high_signed) {
    a_.emit(Inst::kIdMovsxd, rax, right);
    a_.emit(Inst::kIdMovsxd, result.r64(), left);
  } else {
    copy(eax, right);
    copy(result, left);
  }
  a_.imul(result.r64(), rax);
  a_.shr(result.r64(), 32);
}

// Signed division is done in 64 bits, where the lowest number over -1 does not trap.
void Emitter::emit_divide(Ref ref) {
  const Node& node = graph_[ref];
  const bool is_signed = node.op == Op::div_signed;
  const Operand dividend = register_or_memory(node.a), divisor = register_or_memory(node.b);
  const Gpd result = define(ref);
  const Mem kept_divisor = at(offsetof(Registers, scratch), 8),
            kept_rdx = at(offsetof(Registers, scratch) + 8, 8);
  const auto widen = [&](const Operand& value) {
    is_signed ? a_.emit(Inst::kIdMovsxd, rax, value) : a_.emit(Inst::kIdMov, eax, value);
  };
  const asmjit::Label done = a_.newLabel();
  widen(divisor);
  a_.test(eax, eax);
  a_.short_().jz(done);
  a_.mov(kept_divisor, rax);
  widen(dividend);
  a_.mov(kept_rdx, rdx);
  if (is_signed) {
    a_.cqo(rdx, rax);
    a_.idiv(rdx, rax, kept_divisor);
  } else {
    a_.xor_(edx, edx);
    a_.div(edx, eax, at(offsetof(Registers, scratch)));
  }
  a_.mov(rdx, kept_rdx);
  a_.bind(done);
  a_.mov(result, eax);
}

void Emitter::emit_shift(Ref ref) {
  const Node& node = graph_[ref];
  const Operand value = register_or_memory(node.a);
  const auto by = [&](asmjit::InstId left, asmjit::InstId right, asmjit::InstId signed_right) {
    return node.op == Op::shift_left ? left : node.op == Op::shift_right ? right : signed_right;
  };
  if (const auto number = graph_.number(node.b)) {
    const asmjit::Imm amount(*number % 32);
    const Gpd result = define(ref);
    if (node.op == Op::rotate_right) {
      a_.emit(Inst::kIdRorx, result, value, amount);
    } else {
      copy(result, value);
      a_.emit(by(Inst::kIdShl, Inst::kIdShr, Inst::kIdSar), result, amount);
    }
    return;
  }
  const Gpd amount = in_register(node.b), result = define(ref);
  if (node.op != Op::rotate_right) {
    a_.emit(by(Inst::kIdShlx, Inst::kIdShrx, Inst::kIdSarx), result, value, amount);
    return;
  }
  a_.imul(eax, amount, -1);
  a_.emit(Inst::kIdShlx, eax, value, eax);
  a_.emit(Inst::kIdShrx, result, value, amount);
  a_.or_(result, eax);
}

void Emitter::emit_unary(Ref ref) {
  const Op op = graph_[ref].op;
  const Gpd source = in_register(graph_[ref].a), result = define(ref);
  if (op == Op::leading_zeros) a_.lzcnt(result, source);
  if (op == Op::sign_extend_8) a_.movsx(result, source.r8());
  if (op == Op::sign_extend_16) a_.movsx(result, source.r16());
  if (op != Op::byte_swap) return;
  copy(result, source);
  a_.bswap(result);
}

void Emitter::emit_select(const Operation& operation) {
  const Node& node = graph_[operation.ref];
  const Comparison comparison = prepare(operation.test);
  Operand yes = operand(node.b), no = operand(node.c);
  const Gpd result = define(operation.ref);
  Condition condition = compare(comparison);
  if (yes == result || (yes.isImm() && no != result)) {
    std::swap(yes, no);
    condition = negateCond(condition);
  }
  if (yes.isImm()) copy(eax, std::exchange(yes, eax));
  copy(result, no);
  a_.emit(Inst::cmovccFromCond(condition), result, yes);
}

// Allocates nothing for values at home, so that a check can run before a loop.
Emitter::Comparison Emitter::prepare(const Test& test) {
  if (test.form == Test::Form::predicate && ir::is_float(test.op))
    return {test, in_float_register(test.a), in_float_register(test.b)};
  const auto fetch = [&](Ref ref) {
    return ref == no_ref ? Operand() : graph_.number(ref) ? operand(ref) : register_or_memory(ref);
  };
  return {test, fetch(test.a), fetch(test.b), fetch(test.c)};
}

Emitter::Condition Emitter::compare(const Comparison& comparison) {
  const Test& test = comparison.test;
  const Condition condition = test.form == Test::Form::any_bits ? compare_bits(comparison)
                              : ir::is_float(test.op)           ? compare_floats(comparison)
                              : test.op == Op::add_carry || test.op == Op::add_overflow
                                  ? compare_sum(comparison)
                                  : compare_integers(comparison);
  return test.negated ? negateCond(condition) : condition;
}

Emitter::Condition Emitter::compare_bits(const Comparison& comparison) {
  auto [test, left, right, unused] = comparison;
  compared_ = {};
  if (left.isMem() && test.a == test.b) {
    if (graph_[test.a].possible <= 0xFF) left.as<Mem>().setSize(1);
    a_.emit(Inst::kIdCmp, left, asmjit::Imm(0));
    return Condition::kNE;
  }
  if (right.isMem()) std::swap(left, right);
  if (left.isImm() || right.isMem())
    copy(eax, left), left = right.isMem() ? std::exchange(right, eax) : Operand(eax);
  a_.emit(Inst::kIdTest, left, right);
  return Condition::kNE;
}

Emitter::Condition Emitter::compare_integers(const Comparison& comparison) {
  auto [test, left, right, unused] = comparison;
  const bool ordered = test.form == Test::Form::negative_difference || test.op == Op::sub_overflow;
  const bool swapped = !ordered && compared_ != Compared{test.a, test.b} &&
                       (left.isImm() || compared_ == Compared{test.b, test.a});
  if (swapped) std::swap(left, right), std::swap(test.a, test.b);
  if (std::exchange(compared_, {test.a, test.b}) != Compared{test.a, test.b}) {
    // Flags go home as single bytes, and a wider read of a fresh byte would stall the host.
    const bool of_flags = graph_[test.a].possible <= 1 && graph_[test.b].possible <= 1;
    if (of_flags) left = low_byte(left), right = low_byte(right);
    const Gp scratch = of_flags ? Gp(al) : Gp(eax);
    if (left.isImm() || (left.isMem() && right.isMem())) copy(scratch, std::exchange(left, scratch));
    if (left.isReg() && graph_.number(test.b) == 0U) {
      a_.emit(Inst::kIdTest, left, left);
    } else {
      a_.emit(Inst::kIdCmp, left, right);
    }
  }
  if (ordered) return test.op == Op::sub_overflow ? Condition::kO : Condition::kS;
  constexpr std::array conditions{Condition::kE,  Condition::kNE, Condition::kB,
                                  Condition::kBE, Condition::kL,  Condition::kLE};
  const Condition condition =
      conditions[static_cast<std::size_t>(test.op) - static_cast<std::size_t>(Op::equal)];
  return swapped ? reverseCond(condition) : condition;
}

Emitter::Condition Emitter::compare_sum(const Comparison& comparison) {
  const Test& test = comparison.test;
  const Condition condition = test.op == Op::add_carry ? Condition::kB : Condition::kO;
  const bool carries_in = graph_.number(test.c) != 0U;
  if (std::exchange(compared_, {test.a, test.b, false, test.c}) == Compared{test.a, test.b, false, test.c})
    return condition;
  if (carries_in) {
    copy(eax, comparison.c);
    a_.neg(eax);
  }
  copy(eax, comparison.a);
  a_.emit(carries_in ? Inst::kIdAdc : Inst::kIdAdd, eax, comparison.b);
  return condition;
}

}  // namespace tickmark::sim::jit::x64
