#include "bound/memory.hpp"

#include <algorithm>

#include "bound/algebra.hpp"
#include "bound/arithmetic.hpp"

namespace tickmark::bound {
namespace {

using ir::Op;
using Mark = Cells::Mark;

// An access with more addresses than this is not followed to each of them.
constexpr std::uint64_t most_loaded = 256, most_stored = 32;
constexpr unsigned bit_band_ratio = 32;

}  // namespace

Memory::Memory(const Subject& subject, const Image& image, Findings& findings)
    : subject_(subject),
      image_(image),
      findings_(findings),
      stack_{subject.stack_limit, subject.stack_top - subject.stack_limit},
      stack_slot_(subject.model.architecture().stack_pointer()) {}

Address Memory::live_stack(const State& state) const {
  return std::max(subject_.stack_limit, state.knowledge.range_of(state.slots[stack_slot_]).min());
}

Value Memory::unknown(const State& state, unsigned bytes, bool in_stack) const {
  Value value = Value::unknown(Range::up_to(low_mask(8 * bytes)));
  value.from_stack = state.stack_pointer_outside || (in_stack && state.stack_pointer_in_stack);
  return value;
}

Value Memory::load(State& state, const Access& access) {
  if (!access.addresses.is_single()) return load_among(state, access);
  return load_at(state, access.addresses.min(), access.bytes, access.moves_stack);
}

Value Memory::load_at(State& state, Address address, unsigned bytes, bool pops) {
  if (const auto word = image_.read(address, bytes)) return Value::of(*word);
  if (address % bytes != 0) {
    const unsigned half = bytes / 2;
    const Value high = load_at(state, address + half, half, false);
    return compute(state.knowledge, Op::bit_or, load_at(state, address, half, false),
                   compute(state.knowledge, Op::shift_left, high, Value::of(8 * half)));
  }
  const auto offset = image_.offset_of(address);
  if (offset && is_in_stack(address)) {
    const bool doubted = state.cells.mark_at(*offset) == Mark::pushed_and_doubted ||
                         (bytes == 4 && state.cells.mark_at(*offset + 2) == Mark::pushed_and_doubted);
    if (doubted && !pops) return unknown(state, bytes, true);
    findings_.stray_stores |= doubted;
  }
  if (auto known = offset ? state.cells.read(*offset, bytes, state.knowledge) : std::nullopt) return *known;

  // Reading the same unknown cell again gives the same value. A device may answer anything each time.
  const Value value = unknown(state, bytes, is_in_stack(address));
  if (offset) state.cells.write(*offset, bytes, value, state.knowledge);
  const auto holds = [&](const AddressRange& range) { return range.contains(address); };
  stray_loads_ += std::ranges::none_of(subject_.objects, holds) &&
                  std::ranges::none_of(subject_.chip.peripherals, holds) &&
                  !(is_in_stack(address) && address >= live_stack(state));
  return value;
}

std::optional<Value> Memory::peek(const State& state, Address address, unsigned bytes) const {
  if (const auto word = image_.read(address, bytes)) return Value::of(*word);
  const auto offset = image_.offset_of(address);
  if (!offset || address % bytes != 0) return std::nullopt;
  if (is_in_stack(address) && (state.cells.mark_at(*offset) != Mark::plain ||
                               state.cells.mark_at(*offset + bytes - 1) != Mark::plain)) {
    return std::nullopt;
  }
  return state.cells.read(*offset, bytes, state.knowledge);
}

Value Memory::load_among(State& state, const Access& access) {
  if (const auto& entries = image_.read(access.addresses, access.bytes)) {
    return Value::derived(*entries, Op::load, access.address, Value::of(access.bytes), {});
  }
  bool all_known = access.addresses.size() <= most_loaded, from_stack = false;
  Range entries;
  std::vector<Word> choices;
  const auto include = [&](Address address) {
    const auto entry = all_known ? peek(state, address, access.bytes) : std::nullopt;
    all_known = entry.has_value();
    if (!entry) return;
    if (entries.empty()) choices = choices_of(*entry, image_);
    if (!choices.empty()) add_choices(choices, choices_of(*entry, image_));
    entries = entries | state.knowledge.range_of(*entry);
    from_stack |= entry->from_stack;
  };
  if (all_known) access.addresses.for_each(include);
  if (!all_known || entries.empty()) return unknown(state, access.bytes, access.address.from_stack);
  Value value = Value::unknown(entries);
  value.from_stack = from_stack;
  if (value.base) value.base->choices = std::move(choices);
  return value;
}

void Memory::store(State& state, const Access& access, const Value& value) {
  const Range& addresses = access.addresses;
  if (value.from_stack) {
    const bool in_stack = is_in_stack(addresses.min()) && is_in_stack(addresses.max());
    (in_stack ? state.stack_pointer_in_stack : state.stack_pointer_outside) = true;
  }
  const Value stored =
      access.bytes == 4 ? value
                        : compute(state.knowledge, Op::bit_and, value, Value::of(low_mask(8 * access.bytes)));
  if (addresses.is_single())
    return store_at(state, addresses.min(), access.bytes, stored, access.moves_stack);
  if (store_among(state, access, stored)) return;
  for (const Piece& piece : addresses.pieces()) {
    forget(state, piece.low, std::uint64_t{piece.high} + access.bytes, !access.address.from_stack);
  }
}

void Memory::store_at(State& state, Address address, unsigned bytes, const Value& value, bool pushes) {
  if (address % bytes != 0) {
    for (unsigned i = 0; i < bytes; ++i) {
      const Value lowered = compute(state.knowledge, Op::shift_right, value, Value::of(8 * i));
      store_at(state, address + i, 1, compute(state.knowledge, Op::bit_and, lowered, Value::of(0xFF)), false);
    }
    return;
  }
  const auto offset = image_.offset_of(address);
  if (!offset) return forget(state, address, std::uint64_t{address} + bytes, false);
  state.cells.write(*offset, bytes, value, state.knowledge,
                    pushes && is_in_stack(address) ? Mark::pushed : Mark::plain);
}

// Each of a few plain cells either keeps its value or gets the new one. Returns false if it is not so simple.
bool Memory::store_among(State& state, const Access& access, const Value& value) {
  const Range& addresses = access.addresses;
  if (addresses.size() > most_stored || masked(addresses, access.bytes - 1) != Range::of(0)) return false;
  const Range stored = state.knowledge.range_of(value);
  addresses.for_each([&](Address address) {
    const auto old = peek(state, address, access.bytes);
    if (!old) return forget(state, address, std::uint64_t{address} + access.bytes, false);
    Value either = *old == value ? value : Value::unknown(stored | state.knowledge.range_of(*old));
    either.from_stack = old->from_stack || value.from_stack;
    store_at(state, address, access.bytes, either, false);
  });
  return true;
}

void Memory::forget_variables(State& state) {
  forget(state, 0, live_stack(state), false);
  forget(state, stack_.end(), std::uint64_t{1} << 32, false);
}

// The frames of this call did not exist before it, so only a pointer made from the stack pointer can lead
// into them.
void Memory::forget(State& state, std::uint64_t begin, std::uint64_t end, bool spare_stack) {
  const std::uint64_t live = live_stack(state);
  if (spare_stack && begin < stack_.end() && end > live && live < stack_.end()) {
    findings_.stray_stores = true;
    forget(state, begin, live, false);
    return forget(state, stack_.end(), end, false);
  }
  for (const Image::Region& region : image_.regions()) {
    const std::uint64_t first = std::max<std::uint64_t>(begin, region.range.begin),
                        last = std::min(end, region.range.end());
    if (!region.offset || first >= last) continue;
    state.cells.forget(first - region.range.begin + *region.offset,
                       last - region.range.begin + *region.offset);
  }
  for (const BitBand& band : subject_.bit_bands) {
    const std::uint64_t first = std::max<std::uint64_t>(begin, band.range.begin),
                        last = std::min(end, band.range.end());
    if (first >= last) continue;
    forget(state, band.target + (first - band.range.begin) / bit_band_ratio,
           band.target + (last - 1 - band.range.begin) / bit_band_ratio + 1, end - begin > band.range.size);
  }
}

}  // namespace tickmark::bound
