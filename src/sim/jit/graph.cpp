#include "sim/jit/graph.hpp"

#include <algorithm>
#include <bit>

#include "ir/evaluate.hpp"

namespace tickmark::sim::jit {
namespace {

using ir::Op;

constexpr unsigned bucket_bits = 9;

bool commutes(Op op) {
  return op == Op::add || (op >= Op::mul && op <= Op::mul_high_signed) ||
         (op >= Op::bit_and && op <= Op::bit_xor) || op == Op::equal || op == Op::not_equal;
}

std::uint32_t up_to(std::uint64_t highest, unsigned low_zeros) {
  const std::uint32_t bits = highest >> 31 ? ~0U : (1U << std::bit_width(highest)) - 1;
  return low_zeros >= 32 ? 0 : bits >> low_zeros << low_zeros;
}

}  // namespace

Graph::Graph() : buckets_(1U << bucket_bits, no_ref) {
  constexpr std::size_t usual_size = 256;
  nodes_.reserve(usual_size);
  known_.reserve(usual_size);
  same_hash_.reserve(usual_size);
}

Ref Graph::append(const Node& node) {
  known_.push_back(size());
  same_hash_.push_back(no_ref);
  nodes_.push_back(node);
  return known_.back();
}

Ref Graph::share(Node node) {
  const std::uint32_t hash =
      (node.imm + node.a * 31 + node.b * 1021 + static_cast<unsigned>(node.op) * 65599) * 0x9E3779B1;
  Ref& bucket = buckets_[hash >> (32 - bucket_bits)];
  for (Ref ref = bucket; ref != no_ref; ref = same_hash_[ref]) {
    const Node& old = nodes_[ref];
    if (old.op == node.op && old.a == node.a && old.b == node.b && old.c == node.c && old.imm == node.imm &&
        old.scale == node.scale) {
      return known_[ref];
    }
  }
  node.possible = possible_bits(node);
  if (node.possible == 0 && node.op != Op::constant) return constant(0);
  const Ref ref = append(node);
  same_hash_[ref] = std::exchange(bucket, ref);
  return ref;
}

Ref Graph::constant(std::uint32_t value) { return share({.imm = value}); }

std::pair<Ref, std::uint32_t> Graph::split(Ref ref) const {
  const Node& node = nodes_[ref];
  if (node.is(Op::constant)) return {no_ref, node.imm};
  if (node.is(Op::add) && number(node.b)) return {node.a, *number(node.b)};
  return {ref, 0};
}

void Graph::assume(Ref flag, bool value) {
  if (number(flag)) return;
  const Node node = nodes_[flag];
  const Ref opposite = negate(flag), same = constant(value), other = constant(!value);
  known_[flag] = same;
  if (!number(opposite)) known_[opposite] = other;
  if (node.is(value ? Op::equal : Op::not_equal) && number(node.b)) known_[node.a] = node.b;
}

Ref Graph::make(Op op, Ref a, Ref b, Ref c) {
  a = resolve(a);
  b = resolve(b);
  c = resolve(c);
  const auto known = [&](Ref ref) { return ref == no_ref || number(ref); };
  if (!ir::is_float(op) && known(a) && known(b) && known(c)) {
    return constant(ir::evaluate(op, *number(a), number(b).value_or(0), number(c).value_or(0)));
  }
  if (commutes(op) && number(a)) std::swap(a, b);
  const Ref simpler = simplify(op, a, b, c);
  return simpler != no_ref ? resolve(simpler) : share({.op = op, .a = a, .b = b, .c = c});
}

Ref Graph::simplify(Op op, Ref a, Ref b, Ref c) {
  if (const auto value = number(b)) {
    if (const Ref simpler = simplify_with_number(op, a, *value); simpler != no_ref) return simpler;
  }
  switch (op) {
    case Op::add: return simplify_add(a, b);
    case Op::sub:
    case Op::bit_xor: return a == b ? constant(0) : no_ref;
    case Op::bit_or: return a == b ? a : no_ref;
    case Op::bit_and: return a == b ? a : simplify_conjunction(a, b);
    case Op::equal:
    case Op::not_equal: return simplify_equality(op, a, b);
    case Op::below_or_equal: return number(a) == 0U ? constant(1) : no_ref;
    case Op::sign_extend_8: return nodes_[a].possible < 0x80 ? a : no_ref;
    case Op::sign_extend_16: return nodes_[a].possible < 0x8000 || nodes_[a].op == op ? a : no_ref;
    case Op::select: return simplify_select(a, b, c);
    case Op::float_unordered: return constant(0);  // The comparison before it has left on a NaN.
    default: return no_ref;
  }
}

Ref Graph::simplify_add(Ref a, Ref b) {
  if (number(b)) return no_ref;
  for (const auto& [base, index] : {std::pair{a, b}, std::pair{b, a}}) {
    const Node& shifted = nodes_[index];
    const std::uint32_t amount = shifted.is(Op::shift_left) ? number(shifted.b).value_or(0) : 0;
    if (amount >= 1 && amount <= 3) {
      return share({.op = Op::add, .scale = static_cast<std::uint8_t>(amount), .a = base, .b = shifted.a});
    }
  }
  return no_ref;
}

Ref Graph::simplify_with_number(Op op, Ref a, std::uint32_t value) {
  const Node left = nodes_[a];
  const bool nested = left.is(op) && number(left.b);
  const std::uint32_t inner = nested ? nodes_[left.b].imm : 0;
  switch (op) {
    case Op::sub: return make_with(Op::add, a, -value);
    case Op::mul:
      return std::has_single_bit(value) ? make_with(Op::shift_left, a, std::countr_zero(value)) : no_ref;
    case Op::bit_xor:
      if (value == 1 && left.possible == 1 && !nested) return invert(a);
      [[fallthrough]];
    case Op::add:
    case Op::bit_or:
      if (value == 0) return a;
      return nested ? make_with(op, left.a, ir::evaluate(op, inner, value, 0)) : no_ref;
    case Op::bit_and:
      if ((left.possible & ~value) == 0) return a;
      return nested ? make_with(op, left.a, inner & value) : no_ref;
    case Op::shift_left:
      // Bits that the shift discards need no masking first.
      if (left.is(Op::bit_and) && number(left.b) && ~*number(left.b) << (value & 31) == 0)
        return make_with(op, left.a, value);
      [[fallthrough]];
    case Op::shift_right:
    case Op::shift_right_signed:
    case Op::rotate_right: return value % 32 == 0 ? a : no_ref;
    case Op::below: return left.possible < value ? constant(1) : value == 0 ? constant(0) : no_ref;
    case Op::less: return value == 0 && left.possible >> 31 == 0 ? constant(0) : no_ref;
    case Op::sub_overflow: return value == 0 ? constant(0) : no_ref;
    default: return no_ref;
  }
}

Ref Graph::invert(Ref flag) {
  const Node node = nodes_[flag];
  if (node.kind != Kind::pure) return no_ref;
  switch (node.op) {
    case Op::equal: return make(Op::not_equal, node.a, node.b);
    case Op::not_equal: return make(Op::equal, node.a, node.b);
    case Op::below: return make(Op::below_or_equal, node.b, node.a);
    case Op::below_or_equal: return make(Op::below, node.b, node.a);
    case Op::less: return make(Op::less_or_equal, node.b, node.a);
    case Op::less_or_equal: return make(Op::less, node.b, node.a);
    default: return no_ref;
  }
}

Ref Graph::simplify_equality(Op op, Ref a, Ref b) {
  const Node left = nodes_[a], right = nodes_[b];
  const auto as_asked = [&](Ref equality) { return op == Op::equal ? equality : negate(equality); };
  if (a == b) return as_asked(constant(1));
  if (const auto value = number(b)) {
    if (*value & ~left.possible) return as_asked(constant(0));
    if (left.possible == 1) return as_asked(*value ? a : negate(a));
    if (const auto [base, offset] = split(a); offset != 0) return make_with(op, base, *value - offset);
  }
  // N == V after a subtraction is the signed comparison.
  if (right.is(Op::sub_overflow) && a == make_with(Op::less, make(Op::sub, right.a, right.b), 0)) {
    return as_asked(make(Op::less_or_equal, right.b, right.a));
  }
  return no_ref;
}

// "At least, and not equal" is one strict comparison.
Ref Graph::simplify_conjunction(Ref a, Ref b) {
  if (nodes_[a].possible != 1 || nodes_[b].possible != 1 || number(b)) return no_ref;
  for (const auto& [weak, unequal] : {std::pair{a, b}, std::pair{b, a}}) {
    const Node order = nodes_[weak];
    if (order.is(Op::below_or_equal) || order.is(Op::less_or_equal)) {
      if (unequal != make(Op::not_equal, order.b, order.a)) continue;
      return make(order.op == Op::less_or_equal ? Op::less : Op::below, order.a, order.b);
    }
    const Node opposite = nodes_[negate(weak)];
    if (opposite.is(Op::float_less) && unequal == negate(make(Op::float_equal, opposite.a, opposite.b))) {
      return make(Op::float_less, opposite.b, opposite.a);
    }
  }
  return no_ref;
}

Ref Graph::simplify_select(Ref condition, Ref yes, Ref no) {
  if (const auto value = number(condition)) return *value ? yes : no;
  if (yes == no) return yes;
  if (number(yes) == 1U && number(no) == 0U) return condition;
  const Ref opposite = negate(condition);
  if (number(yes) == 0U && number(no) == 1U) return opposite;
  const Node inner = nodes_[no];
  if (!inner.is(Op::select) || (inner.a != condition && inner.a != opposite)) return no_ref;
  return make(Op::select, condition, yes, inner.a == condition ? inner.c : inner.b);
}

std::uint32_t Graph::possible_bits(const Node& node) const {
  if (node.op == Op::constant) return node.imm;
  if (ir::is_predicate(node.op)) return 1;
  const std::uint64_t a = nodes_[node.a].possible;
  const std::uint64_t b = node.b == no_ref ? 0 : std::uint64_t{nodes_[node.b].possible} << node.scale;
  const auto zeros = [](std::uint64_t bits) { return static_cast<unsigned>(std::countr_zero(bits)); };
  switch (node.op) {
    case Op::add: return up_to(a + b, zeros(a | b));
    case Op::mul: return up_to(a * b, zeros(a) + zeros(b));
    case Op::div_unsigned: return up_to(a, 0);
    case Op::bit_and: return a & b;
    case Op::bit_or:
    case Op::bit_xor: return a | b;
    case Op::shift_left:
    case Op::shift_right:
    case Op::shift_right_signed:
    case Op::rotate_right: return number(node.b) ? ir::evaluate(node.op, a, b, 0) : ~0U;
    case Op::leading_zeros: return 63;
    case Op::select: return b | nodes_[node.c].possible;
    default: return ~0U;
  }
}

}  // namespace tickmark::sim::jit
