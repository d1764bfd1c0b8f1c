#include <algorithm>

#include "sim/jit/translator.hpp"

namespace tickmark::sim::jit {
namespace {

using ir::Op;

bool same_lookups(const timing::Step& a, const timing::Step& b) {
  const auto same = [](const timing::Lookup& x, const timing::Lookup& y) {
    return x.address == y.address && x.cache == y.cache && x.from_access == y.from_access;
  };
  return std::ranges::equal(std::span(a.lookups).first(a.lookup_count),
                            std::span(b.lookups).first(b.lookup_count), same);
}

}  // namespace

std::optional<timing::Step> Translator::twin_step(const Recorded& recorded, const timing::State& state,
                                                  bool flipped) const {
  timing::Facts facts = recorded.facts;
  facts.executed ^= flipped;
  const timing::Step step = model_.step(state, recorded.site->instruction, facts);
  return same_lookups(step, step_) ? std::optional(step) : std::nullopt;
}

void Translator::resolve_twin() {
  if (!twin_) return;
  if (Exit* exit = guard(twin_->when, false)) {
    exit->snapshot.position.state = twin_->state;
    exit->snapshot.elapsed.cycles += twin_->extra_cycles;
    exit->snapshot.twin.reset();
  }
  twin_.reset();
  snapshot_.reset();
}

void Translator::join_twin() {
  if (!twin_ || twin_->state != position_.state) return;
  const auto [when, state, extra] = *std::exchange(twin_, std::nullopt);
  if (extra == 0) return;
  elapsed_.cycles += std::min(extra, 0);
  spend(graph_.make_with(Op::mul, extra > 0 ? when : graph_.negate(when), std::abs(extra)), std::abs(extra));
}

// Operand classes that leave the pipeline alike differ only by cycles from a table; the others leave.
Ref Translator::cost_of_class(const Recorded& recorded) {
  const isa::Instruction& instruction = recorded.site->instruction;
  const unsigned classes = instruction.code.operand_classes;
  const Ref operand_class = graph_.resolve(mapped(instruction.code.operand_class));
  if (classes == 1 || graph_.number(operand_class)) return no_ref;
  if (context_.tallies()) {
    guard(graph_.make_with(Op::equal, operand_class, recorded.facts.operand_class), true);
    return no_ref;
  }
  auto* table = context_.pool.take<std::uint16_t>(classes);
  timing::Facts facts = recorded.facts;
  for (facts.operand_class = 0; facts.operand_class < classes; ++facts.operand_class) {
    const timing::Step step = model_.step(position_.state, instruction, facts);
    table[facts.operand_class] = step.next == step_.next && same_lookups(step, step_) ? step.cycles : 0;
  }
  const auto distance = static_cast<std::uint32_t>(context_.pool.distance_to(table));
  const std::uint32_t most = *std::max_element(table, table + classes);
  const Ref cycles = graph_.append(
      {.kind = Kind::load, .bytes = 2, .scale = 1, .a = operand_class, .imm = distance, .span = most});
  if (std::count(table, table + classes, 0)) guard(graph_.make_with(Op::equal, cycles, 0), false);
  return cycles;
}

void Translator::guard_lookups(const Recorded& recorded) {
  Board& board = context_.board;
  cache_updates_.clear();
  bool fills_now = false;
  for (unsigned k = 0; k < step_.lookup_count; ++k) {
    const timing::Lookup& lookup = step_.lookups[k];
    const Address address = lookup.address + (lookup.from_access ? first_address_ : 0);
    const Region* region = board.memory.region_at(address);
    if (!region) continue;
    const Cache& cache = board.caches.all()[lookup.cache];
    const Ref offset = lookup.from_access ? graph_.make_with(Op::add, first_access_,
                                                             region->offset_of(address) - first_address_)
                                          : graph_.constant(region->offset_of(address));
    const Ref line = graph_.make_with(Op::shift_right, offset, cache.line_shift);
    const auto fixed = graph_.number(line);
    const bool hit = !(recorded.facts.cache_misses >> k & 1);
    Node stamp{.kind = Kind::cached, .bytes = hit, .a = fixed ? no_ref : line};
    stamp.imm = context_.pool.distance_to(cache.stamps + fixed.value_or(0));
    const bool is_newest = std::exchange(newest_lines_[lookup.cache], fixed ? stamp.imm : 0) == stamp.imm;
    if (is_newest && fixed && hit && k == 0) continue;
    if (!fixed || !hit || !std::ranges::count(present_lines_, stamp.imm)) add_check(stamp);
    if (fixed && hit) present_lines_.push_back(stamp.imm);

    // After a fill, a line that was there may be gone, and one that was not may have come.
    const bool is_absent = fixed && !hit && !fills_now;
    fills_now |= !hit;
    stamp.kind = Kind::stamp;
    if (fills_now)
      stamp = {.kind = Kind::fill, .bytes = lookup.cache, .a = line, .imm = is_absent ? stamp.imm : 0};
    cache_updates_.push_back(stamp);
  }
  if (fills_now) present_lines_.clear();
  fills_caches_ |= fills_now;
}

void Translator::pass_time(const Recorded& recorded, Ref variable_cycles) {
  const isa::Instruction& instruction = recorded.site->instruction;
  for (const Node& update : cache_updates_) graph_.append(update);
  if (variable_cycles != no_ref) {
    spend(variable_cycles, graph_[variable_cycles].span);
  } else {
    elapsed_.cycles += static_cast<std::int32_t>(step_.cycles);
  }
  if (twin_) {
    twin_->state = twin_step_->next;
    twin_->extra_cycles += static_cast<std::int32_t>(twin_step_->cycles - step_.cycles);
  }
  if (context_.board.counts_events) {
    elapsed_.counts.cpi += step_.counts.cpi;
    elapsed_.counts.lsu += step_.counts.lsu;
    elapsed_.counts.fold += step_.counts.fold;
  }
  if (!tally_) return;
  path_->steps.push_back({instruction.address, instruction.mode, step_.by_reason});
  if (!recorded.facts.executed || instruction.code.jump == ir::no_value) return;
  if (const auto transfer = context_.board.profiler->transfer_of(instruction, recorded.facts.target)) {
    graph_.append({.kind = Kind::log_call, .imm = tally_->add_transfer({*transfer, elapsed_.cycles})});
  }
}

void Translator::spend(Ref cycles, unsigned most) {
  graph_.append({.kind = Kind::spend, .a = cycles});
  most_spent_ += most;
}

}  // namespace tickmark::sim::jit
