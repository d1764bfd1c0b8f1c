#include "sim/jit/schedule.hpp"

#include <algorithm>
#include <limits>

namespace tickmark::sim::jit {
namespace {

using ir::Op;

constexpr int not_scheduled = std::numeric_limits<int>::max();

template <class Visit>
void for_values(const Exit& exit, Visit visit) {
  for (const auto& [slot, value] : exit.snapshot.slots) visit(value);
  if (exit.snapshot.twin) visit(exit.snapshot.twin->when);
  if (exit.key != no_ref) visit(exit.key);
}

class Scheduler {
 public:
  Scheduler(Piece& piece, Schedule& schedule) : piece_(piece), graph_(piece.graph), schedule_(schedule) {}

  void run() {
    schedule_.defined_at.assign(graph_.size(), not_scheduled);
    for (Ref ref = 0; ref < graph_.size(); ++ref) {
      if (graph_[ref].kind == Kind::input) schedule_.defined_at[ref] = -1;
    }
    schedule_.operations.reserve(graph_.size());
    const std::vector<bool> needed = find_needed();
    for (const Ref ref : piece_.before_loop) add(ref);
    schedule_.loop_start = schedule_.operations.size();
    for (Ref ref = 0; ref < needed.size(); ++ref) {
      if (needed[ref] && !can_wait(ref)) add(ref);
    }
    for (const Piece::Move& move : piece_.moves) add(move.value);
    find_last_uses();
  }

 private:
  bool is_pending(Ref ref) const {
    return ref != no_ref && !graph_.number(ref) && schedule_.defined_at[ref] == not_scheduled;
  }

  // A sum with a constant waits too, since addresses and comparisons can usually do without it.
  bool can_wait(Ref ref) const {
    const Node& node = graph_[ref];
    return node.kind == Kind::pure && (!node.named || graph_.split(ref).first != ref);
  }

  std::vector<bool> find_needed() const {
    std::vector<bool> needed(graph_.size());
    const auto need = [&](Ref ref) {
      if (ref != no_ref) needed[ref] = true;
    };
    for (const Piece::Move& move : piece_.moves) need(move.value);
    for (const Exit& exit : piece_.exits) for_values(exit, need);
    for (Ref ref = graph_.size(); ref-- > 0;) {
      const Node& node = graph_[ref];
      if (node.kind > Kind::load && node.kind != Kind::dropped) need(ref);
      if (!needed[ref]) continue;
      for (const Ref operand : {node.a, node.b, node.c}) need(operand);
    }
    return needed;
  }

  Ref constant(std::uint32_t value) {
    const Ref ref = graph_.constant(value);
    schedule_.defined_at.resize(graph_.size(), not_scheduled);
    return ref;
  }

  Test test_of_predicate(const Node& node) {
    const bool against_zero = graph_.number(node.b) == 0U;
    const Node left = graph_[node.a];
    if (against_zero && is_pending(node.a)) {
      if (left.is(Op::bit_and) && (node.op == Op::equal || node.op == Op::not_equal)) {
        return {Test::Form::any_bits, {}, node.op == Op::equal, left.a, left.b};
      }
      if (node.op == Op::less && left.is(Op::sub))
        return {Test::Form::negative_difference, {}, false, left.a, left.b};
      if (const auto [base, offset] = graph_.split(node.a); node.op == Op::less && offset) {
        return {Test::Form::negative_difference, {}, false, base, constant(-offset)};
      }
    }
    return {Test::Form::predicate, node.op, false, node.a, node.b, node.c};
  }

  Test test_of(Ref flag) {
    const Node node = graph_[flag];
    if (!is_pending(flag) || node.kind != Kind::pure) return {Test::Form::any_bits, {}, false, flag, flag};
    if (ir::is_predicate(node.op)) return test_of_predicate(node);
    if (node.is(Op::bit_xor) && graph_.number(node.b) == 1U) {
      Test test = test_of(node.a);
      test.negated = !test.negated;
      return test;
    }
    if (node.is(Op::bit_and) && graph_.number(node.b) == 1U) {
      const Node shift = graph_[node.a];
      const auto amount =
          is_pending(node.a) && shift.is(Op::shift_right) ? graph_.number(shift.b) : std::nullopt;
      return {Test::Form::any_bits,
              {},
              false,
              amount ? shift.a : node.a,
              constant(1U << amount.value_or(0) % 32)};
    }
    return {Test::Form::any_bits, {}, false, flag, flag};
  }

  void add(Ref ref) {
    if (!is_pending(ref)) return;
    const Node node = graph_[ref];
    if (may_exit(node.kind)) add(piece_.exits[node.exit].key);  // Side pieces look for it in one place.
    Operation operation{ref, {}, {node.a, node.b, node.c, no_ref, no_ref}};
    const bool writes_flag = node.kind == Kind::write_home && node.bytes == 1 && is_pending(node.a);
    if (node.kind == Kind::pure && ir::is_predicate(node.op)) {
      const Test& test = operation.test = test_of_predicate(node);
      operation.uses = {test.a, test.b, test.c, no_ref, no_ref};
    } else if (node.kind == Kind::guard || node.is(Op::select) || writes_flag) {
      const Test& test = operation.test = test_of(node.a);
      operation.uses = {test.a, node.b, node.c, test.b, test.c};
    } else if (node.is(Op::add) && is_pending(node.b) && test_of(node.b).is_carry()) {
      const Test& test = operation.test = test_of(node.b);
      operation.uses = {node.a, test.a, test.b, no_ref, no_ref};
    }
    for (const Ref use : operation.uses) add(use);
    if (may_exit(node.kind)) {
      const Exit& exit = piece_.exits[node.exit];
      operation.kept.reserve(exit.snapshot.slots.size() + 4);
      for_values(exit, [&](Ref value) { keep(value, operation.kept); });
    }
    schedule_.defined_at[ref] = static_cast<int>(schedule_.operations.size());
    schedule_.operations.push_back(std::move(operation));
  }

  void keep(Ref ref, std::vector<Ref>& kept) {
    if (ref == no_ref || graph_.number(ref)) return;
    kept_in_.resize(graph_.size(), -1);
    const int position = static_cast<int>(schedule_.operations.size());
    if (std::exchange(kept_in_[ref], position) == position) return;
    if (!is_pending(ref)) return kept.push_back(ref);
    for (const Ref operand : {graph_[ref].a, graph_[ref].b, graph_[ref].c}) keep(operand, kept);
  }

  void find_last_uses() {
    schedule_.last_use.assign(graph_.size(), -1);
    int position = 0;
    for (const Operation& operation : schedule_.operations) {
      for (const Ref ref : operation.uses) {
        if (ref != no_ref) schedule_.last_use[ref] = position;
      }
      for (const Ref ref : operation.kept) schedule_.last_use[ref] = position;
      ++position;
    }
    for (const Piece::Move& move : piece_.moves) schedule_.last_use[move.value] = position;
  }

  Piece& piece_;
  Graph& graph_;
  Schedule& schedule_;
  std::vector<int> kept_in_;
};

}  // namespace

Schedule::Schedule(Piece& piece) { Scheduler(piece, *this).run(); }

}  // namespace tickmark::sim::jit
