#include "sim/jit/slots.hpp"

#include <algorithm>
#include <bit>

#include "sim/jit/host.hpp"

namespace tickmark::sim::jit {
namespace {

template <class Visit>
void for_each(ir::SlotSet slots, Visit visit) {
  for (; slots; slots &= slots - 1) visit(static_cast<ir::Slot>(std::countr_zero(slots)));
}

}  // namespace

Slots::Slots(Context& context, Graph& graph, const Convention& suggested)
    : context_(context), graph_(graph), suggested_(suggested) {
  values_.fill(no_ref);
  first_values_.fill(no_ref);
}

void Slots::arrive(ir::Slot slot, Ref value) {
  first_values_[slot] = values_[slot] = value;
  away_ |= ir::only(slot);
}

Ref Slots::get(ir::Slot slot) {
  if (values_[slot] == no_ref) {
    const std::uint32_t possible = context_.flags & ir::only(slot) ? 1 : ~0U;
    first_values_[slot] = values_[slot] =
        graph_.append({.kind = Kind::input, .possible = possible, .place = {Place::memory, home_of(slot)}});
  }
  return graph_.resolve(values_[slot]);
}

Ref Slots::write_home(ir::Slot slot, Ref value, Kind kind) {
  const std::uint8_t bytes = context_.flags & ir::only(slot) ? 1 : 4;
  return graph_.append({.kind = kind, .bytes = bytes, .a = value, .imm = slot});
}

void Slots::set(ir::Slot slot, Ref value) {
  const ir::SlotSet bit = ir::only(slot);
  if (value == values_[slot]) return;
  values_[slot] = value;
  Node& node = graph_[value];
  if (!(context_.flags & bit) && node.kind != Kind::input) {
    node.named = true;
    if (node.place.index < 0 || !node.place.is_register()) node.place = suggested_[slot];
    if (!node.place.is_register() && !(context_.integers & bit)) node.place = {Place::floating, -1};
  }
  if ((context_.integers & bit) && !suggested_[slot].is_register()) {
    last_writes_[slot] = write_home(slot, value, Kind::dropped);
    written_through_ |= bit;
    away_ &= ~bit;
  } else {
    away_ |= bit;
  }
}

std::vector<std::pair<ir::Slot, Ref>> Slots::keep(ir::SlotSet live) {
  for_each(written_through_ & live,
           [&](ir::Slot slot) { graph_[last_writes_[slot]].kind = Kind::write_home; });
  written_through_ &= ~live;
  std::vector<std::pair<ir::Slot, Ref>> kept;
  kept.reserve(std::popcount(away_ & live));
  for_each(away_ & live, [&](ir::Slot slot) {
    kept.emplace_back(slot, context_.flags & ir::only(slot) ? get(slot) : values_[slot]);
  });
  return kept;
}

void Slots::write_home(ir::SlotSet slots) {
  for (const auto& [slot, value] : keep(slots)) write_home(slot, value, Kind::write_home);
  away_ &= ~slots;
}

std::vector<Piece::Move> Slots::hand_over(const Convention& convention, ir::SlotSet live) {
  std::vector<Piece::Move> moves;
  moves.reserve(integer_registers + float_registers);
  for_each(live, [&](ir::Slot slot) {
    if (!convention[slot].is_register()) return;
    get(slot);
    moves.push_back({convention[slot], values_[slot]});
    if (Node& node = graph_[values_[slot]]; node.kind != Kind::input) node.place = convention[slot];
    live &= ~ir::only(slot);
  });
  write_home(live);
  return moves;
}

bool Slots::is_invariant(Ref input) const {
  const auto slot = std::ranges::find(first_values_, input) - first_values_.begin();
  return slot < ir::slot_count && values_[slot] == input;
}

}  // namespace tickmark::sim::jit
