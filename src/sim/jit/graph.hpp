#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "ir/code.hpp"

namespace tickmark::sim::jit {

using Ref = std::uint16_t;
constexpr Ref no_ref = 0xFFFF;

// Where a value is. Registers are numbered from 0 in each class; memory is a distance from Registers.
struct Place {
  enum Kind : std::uint8_t { nowhere, integer, floating, memory };
  Kind kind = nowhere;
  std::int32_t index = 0;

  bool is_register() const { return kind == integer || kind == floating; }
  bool operator==(const Place&) const = default;
};

enum class Kind : std::uint8_t {
  pure,   // `op` on a, b, c. An add shifts b left by `scale` first.
  input,  // Arrives at `place`.
  load,   // `bytes` from imm + (a << scale); `op` may be a sign extension.

  // These may leave through `exit`.
  float_op,     // `op`, unless the host's result or flags could differ from Arm's.
  guard,        // a must be 1.
  window,       // a - imm must be at most `span`, and a multiple of `bytes`.
  deadline,     // More than imm cycles must be left.
  stack_floor,  // a + imm must not lie below the lowest stack pointer so far.
  cached,       // The cache line with its stamp at imm + 8 * a must be held if `bytes`, else not.

  store,       // b, like a load.
  write_home,  // a into slot imm; `bytes` is 1 for a flag.
  spend,       // a cycles.
  stamp,       // A cache hit, addressed like `cached`.
  fill,        // Cache `bytes` takes in line a, or finds it. If imm, it lacks it, and that is its stamp.
  count,       // One more run of this piece.
  log_call,    // Call or return number imm.
  dropped,
};

constexpr bool may_exit(Kind kind) { return kind >= Kind::float_op && kind <= Kind::cached; }

struct Node {
  Kind kind = Kind::pure;
  ir::Op op = ir::Op::constant;
  std::uint8_t bytes = 0, scale = 0;
  Ref a = no_ref, b = no_ref, c = no_ref;
  std::uint16_t exit = 0;
  std::uint32_t imm = 0, span = 0;
  std::uint32_t possible = ~0U;  // The bits that can be set.
  Place place;                   // For other kinds than input, the register that suits best.
  bool named = false;            // A guest register holds it, so it is computed where the guest does.

  bool is(ir::Op other) const { return kind == Kind::pure && op == other && scale == 0; }
};

// Straight-line code in single-assignment form, simplified as it is built.
class Graph {
 public:
  Graph();

  Ref constant(std::uint32_t value);
  Ref make(ir::Op op, Ref a, Ref b = no_ref, Ref c = no_ref);
  Ref make_with(ir::Op op, Ref a, std::uint32_t number) { return make(op, a, constant(number)); }
  Ref negate(Ref flag) { return make_with(ir::Op::bit_xor, flag, 1); }
  Ref share(Node node);  // A pure node as it is given.
  Ref append(const Node& node);

  // From here on, the flag is known to have that value.
  void assume(Ref flag, bool value);
  Ref resolve(Ref ref) const { return ref == no_ref ? ref : known_[ref]; }

  std::optional<std::uint32_t> number(Ref ref) const {
    if (ref == no_ref || !nodes_[ref].is(ir::Op::constant)) return std::nullopt;
    return nodes_[ref].imm;
  }
  // The ref as base + constant. A constant has no base.
  std::pair<Ref, std::uint32_t> split(Ref ref) const;

  Node& operator[](Ref ref) { return nodes_[ref]; }
  const Node& operator[](Ref ref) const { return nodes_[ref]; }
  Ref size() const { return nodes_.size(); }

 private:
  Ref simplify(ir::Op op, Ref a, Ref b, Ref c);
  Ref simplify_add(Ref a, Ref b);
  Ref simplify_with_number(ir::Op op, Ref a, std::uint32_t number);
  Ref simplify_equality(ir::Op op, Ref a, Ref b);
  Ref simplify_conjunction(Ref a, Ref b);
  Ref simplify_select(Ref condition, Ref yes, Ref no);
  Ref invert(Ref flag);
  std::uint32_t possible_bits(const Node& node) const;

  std::vector<Node> nodes_;
  std::vector<Ref> known_, same_hash_, buckets_;
};

}  // namespace tickmark::sim::jit
