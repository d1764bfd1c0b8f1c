#include "sim/jit/translator.hpp"

#include <algorithm>
#include <bit>

namespace tickmark::sim::jit {
namespace {

using ir::Op;

// The sign extension that is the only use of a load, or Op::constant.
Op extension_of(const ir::Code& code, ir::Value load) {
  const auto uses = [&](const ir::Node& node) { return node.a == load || node.b == load || node.c == load; };
  if (std::ranges::count_if(code.nodes, uses) != 1 ||
      std::ranges::count(code.writes, load, &ir::Write::value))
    return Op::constant;
  const Op op = std::ranges::find_if(code.nodes, uses)->op;
  const unsigned bytes = std::bit_cast<ir::Access>(code.nodes[load].imm).bytes;
  return bytes < 4 && op == (bytes == 1 ? Op::sign_extend_8 : Op::sign_extend_16) ? op : Op::constant;
}

}  // namespace

Translator::Translator(Context& context, const Convention& destination)
    : context_(context),
      model_(*context.board.model),
      slots_(context, graph_, destination),
      accesses_(context, graph_, [this](Node node) { return add_check(node, Exit::Cause::window); }) {}

Translator::Translator(Context& context) : Translator(context, context.standard) {
  is_step_ = piece_.is_rare = true;
}

void Translator::start_as_root(const Position& position, const Convention& convention) {
  position_ = position;
  const ir::SlotSet live = liveness().live;
  for (ir::Slot slot = 0; slot < ir::slot_count; ++slot) {
    if (!convention[slot].is_register() || !(live & ir::only(slot))) continue;
    slots_.arrive(slot, graph_.append({.kind = Kind::input, .place = convention[slot]}));
  }
}

void Translator::start_from(const Exit& exit) {
  std::vector<Ref> refs;
  const auto imported = [&](Ref ref) { return ref == no_ref ? ref : refs[ref]; };
  for (Node node : exit.values) {
    node.a = imported(node.a);
    node.b = imported(node.b);
    node.c = imported(node.c);
    refs.push_back(node.kind == Kind::input ? graph_.append(node) : graph_.share(node));
  }
  for (const auto& [slot, value] : exit.snapshot.slots) slots_.arrive(slot, refs[value]);
  position_ = exit.snapshot.position;
  elapsed_ = exit.snapshot.elapsed;
  twin_ = exit.snapshot.twin;
  if (twin_) twin_->when = refs[twin_->when];
  piece_.spills = exit.spills;
  origin_ = &exit;
}

void Translator::count_runs(Tally& tally, Tally::Path& path) {
  tally_ = &tally;
  path_ = &path;
  piece_.counter = &path.runs;
  graph_.append({.kind = Kind::count});
}

void Translator::follow(std::span<const Recorded> path) {
  if (twin_ && twin_->state == path.front().position.state) {
    std::swap(twin_->state, position_.state);
    twin_->when = graph_.negate(twin_->when);
    elapsed_.cycles += twin_->extra_cycles;
    twin_->extra_cycles = -twin_->extra_cycles;
  }
  if (!is_step_) deadline_check_ = add_check({.kind = Kind::deadline}, Exit::Cause::deadline);
  for (const Recorded& recorded : path) translate(recorded);
  resolve_twin();
  accesses_.finish();
}

Piece Translator::link(const Convention& convention) {
  const auto [live, horizon] = liveness();
  piece_.longest = std::max<std::int32_t>(piece_.longest, elapsed_.cycles + most_spent_ + horizon);
  if (deadline_check_ != no_ref) graph_[deadline_check_].imm = piece_.longest;
  piece_.moves = slots_.hand_over(convention, live);
  piece_.elapsed = elapsed_;
  return std::move(piece_);
}

Piece Translator::loop(const Convention& convention) {
  piece_.end = Piece::End::loop;
  if (!tally_) hoist_invariant_checks();
  return link(convention);
}

Piece Translator::leave() {
  if (twin_) {
    graph_.append(
        {.kind = Kind::store, .bytes = 4, .b = twin_->when, .imm = offsetof(Registers, twin_applies)});
  }
  piece_.end = Piece::End::leave;
  piece_.is_rare = true;
  slots_.write_home(~ir::SlotSet{0});
  piece_.elapsed = elapsed_;
  return std::move(piece_);
}

Piece Translator::link_to_steps() {
  resolve_twin();
  for (Exit& exit : piece_.exits) exit.cause = Exit::Cause::deadline;
  return link(context_.standard);
}

// A longer piece drops them on entry, even if the deadline then turns out to be too near for it.
void Translator::write_dead_slots_home() {
  slots_.write_home(~context_.notebook.liveness_at(position_.pc, position_.mode).live);
}

void Translator::hoist_invariant_checks() {
  const auto invariant = [&](Ref ref) {
    return ref == no_ref || graph_.number(ref) ||
           (graph_[ref].kind == Kind::input && graph_[ref].place.kind != Place::floating &&
            slots_.is_invariant(ref));
  };
  const auto can_hoist = [&](const Node& node) {
    if (node.kind == Kind::window || node.kind == Kind::stack_floor) return invariant(node.a);
    if (node.kind == Kind::cached) return node.a == no_ref && !fills_caches_;
    if (node.kind != Kind::guard) return false;
    const Node& test = graph_[node.a];
    return invariant(node.a) ||
           ((test.is(Op::equal) || test.is(Op::not_equal)) && invariant(test.a) && invariant(test.b));
  };
  piece_.before_loop.push_back(deadline_check_);
  for (Ref ref = 0; ref < graph_.size(); ++ref) {
    if (!can_hoist(graph_[ref])) continue;
    piece_.exits[graph_[ref].exit] = {.snapshot = piece_.exits[graph_[deadline_check_].exit].snapshot};
    piece_.before_loop.push_back(ref);
  }
}

void Translator::translate(const Recorded& recorded) {
  const isa::Instruction& instruction = recorded.site->instruction;
  const ir::Code& code = instruction.code;
  const bool executed = recorded.facts.executed;
  mapped_.assign(code.nodes.size(), no_ref);
  selected_by_ = first_access_ = no_ref;
  step_ = model_.step(position_.state, instruction, recorded.facts);
  translate_nodes(recorded, 0, code.body);
  selected_by_ = settle_condition(recorded);
  const bool has_effect = executed || selected_by_ != no_ref, jumps = executed && code.jump != ir::no_value;
  if (has_effect) translate_nodes(recorded, code.body, code.nodes.size());
  if (jumps) guard_target(mapped(code.jump), recorded.facts.target);
  const auto writes = has_effect ? std::span(code.writes) : std::span<const ir::Write>();
  for (const ir::Write& write : writes) {
    if (write.slot == context_.board.stack_pointer) guard_stack(mapped(write.value));
    if (selected_by_ == no_ref) guard_sticky_flag(recorded, write);
  }
  const Ref variable_cycles = executed ? cost_of_class(recorded) : no_ref;
  guard_lookups(recorded);

  // Nothing can leave any more, so the instruction may take effect.
  accesses_.commit();
  for (const auto& [slot, value] : writes) {
    slots_.set(slot, selected_by_ == no_ref
                         ? mapped(value)
                         : graph_.make(Op::select, selected_by_, mapped(value), slots_.get(slot)));
  }
  pass_time(recorded, variable_cycles);
  position_ = {jumps ? recorded.facts.target : instruction.next(),
               jumps ? isa::Mode{0} : instruction.next_mode, step_.next};
  join_twin();
  snapshot_.reset();
  origin_ = nullptr;
  ++done_;
}

// Guards the condition, unless it is worth a select; then it returns the condition.
Ref Translator::settle_condition(const Recorded& recorded) {
  const ir::Code& code = recorded.site->instruction.code;
  Ref condition = code.condition == ir::no_value ? graph_.constant(1) : mapped(code.condition);
  if (origin_ && origin_->cause == Exit::Cause::condition) graph_.assume(condition, origin_->condition);
  const bool executed = recorded.facts.executed;
  const auto otherwise = [&] { return executed ? graph_.negate(condition) : graph_.resolve(condition); };
  const bool selects = !graph_.number(graph_.resolve(condition)) && suits_select(recorded);

  twin_step_.reset();
  if (twin_) {
    const bool tied = otherwise() == twin_->when;
    constexpr unsigned oldest_twin = 6;
    if (tied == selects && ++twin_age_ <= oldest_twin && code.operand_classes == 1)
      twin_step_ = twin_step(recorded, twin_->state, tied);
    if (twin_step_ && tied) return condition;
    if (!twin_step_) resolve_twin();
  }
  condition = graph_.resolve(condition);
  if (selects && !graph_.number(condition) && (twin_step_ = twin_step(recorded, position_.state, true))) {
    snapshot();  // Exits of this instruction come before the two outcomes part.
    twin_ = {otherwise(), position_.state, 0};
    twin_age_ = 0;
    return condition;
  }
  if (Exit* exit = guard(condition, executed, Exit::Cause::condition)) exit->condition = !executed;
  return no_ref;
}

bool Translator::suits_select(const Recorded& recorded) const {
  const Site& site = *recorded.site;
  const ir::Code& code = site.instruction.code;
  // A branch that is never taken costs the host less than a select.
  constexpr unsigned enough_runs = 12;
  const bool one_sided = site.runs >= enough_runs && (site.skips == 0 || site.skips == site.runs);
  const bool only_computes = std::ranges::none_of(code.nodes, [&](const ir::Node& node) {
    return ir::has_effect(node.op) && !(node.op == Op::request && code.nodes[node.a].op == Op::get);
  });
  return !is_step_ && !context_.tallies() && !one_sided && only_computes && code.jump == ir::no_value &&
         code.operand_classes == 1 &&
         !std::ranges::count(code.writes, context_.board.stack_pointer, &ir::Write::slot);
}

void Translator::translate_nodes(const Recorded& recorded, std::size_t first, std::size_t last) {
  for (std::size_t index = first; index < last; ++index) {
    const Ref ref = mapped_[index] = translate_node(recorded, index);
    const bool is_load =
        recorded.site->instruction.code.nodes[index].op == Op::load;  // It may be extended already.
    if (ref != no_ref && !is_load && index < recorded.values.size())
      accesses_.note_value(ref, recorded.values[index]);
  }
}

Ref Translator::translate_node(const Recorded& recorded, std::size_t index) {
  const ir::Node& node = recorded.site->instruction.code.nodes[index];
  switch (node.op) {
    case Op::constant: return graph_.constant(node.imm);
    case Op::get: return read_slot(node.imm);
    case Op::load:
    case Op::store: return translate_access(recorded, index);
    case Op::fault_if:
    case Op::request: guard(graph_.make_with(Op::equal, mapped(node.a), 0), true); return graph_.constant(0);
    case Op::sign_extend_8:
    case Op::sign_extend_16:
      if (graph_[mapped(node.a)].op == node.op) return mapped(node.a);
      [[fallthrough]];
    default:
      if (ir::is_float(node.op)) return translate_float(node);
      return graph_.make(node.op, mapped(node.a), mapped(node.b), mapped(node.c));
  }
}

// Under a select's own condition, an earlier select on it is already decided.
Ref Translator::read_slot(ir::Slot slot) {
  const Ref value = slots_.get(slot);
  const Node node = graph_[value];
  if (selected_by_ == no_ref || !node.is(Op::select)) return value;
  return node.a == selected_by_ ? node.b : node.a == graph_.negate(selected_by_) ? node.c : value;
}

Ref Translator::translate_access(const Recorded& recorded, std::size_t index) {
  const ir::Code& code = recorded.site->instruction.code;
  const ir::Node& node = code.nodes[index];
  const Accesses::Access access{graph_.resolve(mapped(node.a)), recorded.values[node.a],
                                std::bit_cast<ir::Access>(node.imm).bytes, *recorded.site};
  if (first_access_ == no_ref) {
    first_access_ = access.address;
    first_address_ = access.recorded;
  }
  if (node.op == Op::store) {
    accesses_.store(access, mapped(node.b));
    return no_ref;
  }
  const Op extension = extension_of(code, index);
  constexpr Address literal_reach = 4100;
  const bool is_literal =
      code.nodes[node.a].op == Op::constant &&
      recorded.site->instruction.address - access.recorded + literal_reach < 2 * literal_reach;
  const Ref value = accesses_.load(access, recorded.values[index], extension, is_literal);
  if (extension == Op::constant) accesses_.note_value(value, recorded.values[index]);
  return value;
}

Ref Translator::translate_float(const ir::Node& node) {
  context_.uses_floats = true;
  guard(graph_.make_with(
            Op::equal, graph_.make_with(Op::bit_and, slots_.get(ir::float_control), float_modes_unlike_host),
            0),
        true);
  const Ref a = mapped(node.a), b = mapped(node.b), c = mapped(node.c);
  if (!ir::has_effect(node.op)) return graph_.make(node.op, a, b);
  return add_check({.kind = Kind::float_op, .op = node.op, .a = a, .b = b, .c = c, .imm = node.imm});
}

void Translator::guard_target(Ref target, Address recorded) {
  target = graph_.resolve(target);
  if (graph_.number(target) || (origin_ && origin_->cause == Exit::Cause::target)) return;
  const Node node = graph_[target];
  const bool masked = node.is(Op::bit_xor) && graph_.number(node.b);
  const Ref key = masked ? node.a : target;
  const std::uint32_t mask = masked ? *graph_.number(node.b) : 0;
  if (Exit* exit = guard(graph_.share({.op = Op::equal, .a = key, .b = graph_.constant(recorded ^ mask)}),
                         true, Exit::Cause::target)) {
    exit->key = key;
    exit->key_mask = mask;
  }
}

// A flag that only ever gathers, such as saturation, is cheaper to leave for than to keep up.
void Translator::guard_sticky_flag(const Recorded& recorded, const ir::Write& write) {
  const auto& nodes = recorded.site->instruction.code.nodes;
  const ir::Node& node = nodes[write.value];
  if (node.op != Op::bit_or || !(context_.flags & ir::only(write.slot))) return;
  for (const auto& [old, raised] : {std::pair{node.a, node.b}, std::pair{node.b, node.a}}) {
    if (nodes[old].op != Op::get || nodes[old].imm != write.slot || recorded.values[raised]) continue;
    guard(graph_.make_with(Op::equal, mapped(raised), 0), true);
    mapped_[write.value] = mapped(old);
  }
}

void Translator::guard_stack(Ref stack_pointer) {
  const auto [base, offset] = graph_.split(stack_pointer);
  const auto [old_base, old_offset] = graph_.split(slots_.get(context_.board.stack_pointer));
  const auto lies_below = [offset = offset](std::uint32_t other) {
    return static_cast<std::int32_t>(offset - other) < 0;
  };
  if (base == old_base && !lies_below(old_offset)) return;
  for (const Ref check : stack_checks_) {
    if (graph_[check].a != base) continue;
    if (lies_below(graph_[check].imm)) graph_[check].imm = offset;
    return;
  }
  stack_checks_.push_back(add_check({.kind = Kind::stack_floor, .a = base, .imm = offset}));
}

Exit* Translator::guard(Ref flag, bool expected, Exit::Cause cause) {
  flag = expected ? graph_.resolve(flag) : graph_.negate(flag);
  if (graph_.number(flag) == 1U) return nullptr;
  add_check({.kind = Kind::guard, .a = flag}, cause);
  graph_.assume(flag, true);
  return &piece_.exits.back();
}

Ref Translator::add_check(Node node, Exit::Cause cause) {
  node.exit = piece_.exits.size();
  piece_.exits.push_back({.snapshot = snapshot(), .cause = cause});
  return graph_.append(node);
}

const Snapshot& Translator::snapshot() {
  if (snapshot_) return *snapshot_;
  const auto [live, horizon] = liveness();
  const std::int32_t latest = elapsed_.cycles + most_spent_ + (twin_ ? std::max(twin_->extra_cycles, 0) : 0);
  piece_.longest = std::max<std::int32_t>(piece_.longest, latest + horizon);
  return snapshot_.emplace(Snapshot{position_, elapsed_, twin_, slots_.keep(live), done_});
}

Liveness Translator::liveness() const {
  return is_step_ ? Liveness{} : context_.notebook.liveness_at(position_.pc, position_.mode);
}

}  // namespace tickmark::sim::jit
