#include "sim/memory.hpp"

#include <algorithm>
#include <map>

namespace tickmark::sim {
namespace {

// A gap after each memory lets `read` take a whole word, and keeps granules within one memory.
std::size_t padded(const target::Memory& memory) { return (memory.range.size + 127) & ~std::size_t{63}; }

}  // namespace

std::size_t Memory::size_of(const target::Chip& chip) {
  std::size_t size = 0;
  for (const auto& memory : chip.memories) size += memory.alias_of.empty() ? padded(memory) : 0;
  return size;
}

Memory::Memory(const target::Chip& chip, std::uint8_t* bytes)
    : bytes_(bytes),
      books_(3 * size_of(chip) + 256),
      shadow_(books_.take<std::uint8_t>(size_of(chip))),
      watched_(books_.take<std::uint8_t>(size_of(chip))),
      marks_(books_.take<std::uint8_t>(size_of(chip) / granule)) {
  map(chip);
}

void Memory::map(const target::Chip& chip) {
  std::map<std::string, Offset> offsets;
  Offset next = 0;
  for (const auto& memory : chip.memories) {
    if (memory.alias_of.empty()) offsets[memory.name] = std::exchange(next, next + padded(memory));
  }
  regions_.clear();
  for (const auto& memory : chip.memories) {
    const bool alias = !memory.alias_of.empty();
    const bool remapped = alias && memory.range.begin == 0 && !chip.settings.memory_at_zero.empty();
    const auto& owner = remapped ? chip.memory(chip.settings.memory_at_zero)
                        : alias  ? chip.memory(memory.alias_of)
                                 : memory;
    const auto& rights = remapped ? owner : memory;
    regions_.push_back({{memory.range.begin, std::min(memory.range.size, owner.range.size)},
                        offsets.at(owner.name),
                        rights.writable,
                        rights.executable,
                        rights.ignores_writes});
  }
  for (Address area = 0; area < candidates_.size(); ++area) {
    const auto first = std::ranges::find_if(regions_, [&](const Region& region) {
      return region.range.overlaps({area << area_bits, 1 << area_bits});
    });
    candidates_[area] = {first, regions_.end()};
  }
}

void Memory::load(Offset offset, std::span<const std::uint8_t> contents) {
  if (contents.empty()) return;
  prepare(offset, contents, loaded);
  std::ranges::copy(contents, bytes_ + offset);
}

void Memory::prepare(Offset offset, std::span<const std::uint8_t> contents, Mark how) {
  bool near_code = false;
  for (Offset index = offset / granule; index <= (offset + contents.size() - 1) / granule; ++index) {
    keep_copy(index);
    mark_dirty(index);
    marks_[index] |= how;
    near_code |= (marks_[index] & has_code) != 0;
  }
  if (near_code) notice_changes(offset, contents);
}

void Memory::notice_changes(Offset offset, std::span<const std::uint8_t> contents) {
  for (const std::uint8_t byte : contents) {
    if (watched_[offset] && bytes_[offset] != byte) {
      marks_[offset / granule] |= rewritten;
      code_changed_ = true;
    }
    ++offset;
  }
}

void Memory::keep_copy(Offset index) {
  if (!saved_ || (marks_[index] & copied)) return;
  const Offset offset = index * granule;
  std::memcpy(shadow_ + offset, bytes_ + offset, granule);
  marks_[index] |= copied;
  copied_.push_back(index);
}

void Memory::mark_dirty(Offset index) {
  if (!(marks_[index] & dirty)) dirty_.push_back(index);
  marks_[index] |= dirty;
}

void Memory::save() {
  for (const Offset index : dirty_) marks_[index] &= ~(dirty | written);
  for (const Offset index : copied_) marks_[index] &= ~copied;
  dirty_.clear();
  copied_.clear();
  saved_ = true;
  for (const Span& span : std::exchange(granted_, {})) add_grant(span);
}

void Memory::restore_dirty() {
  for (const Offset index : dirty_) {
    const Offset offset = index * granule;
    if (marks_[index] & has_code) notice_changes(offset, {shadow_ + offset, granule});
    copy_back({offset, offset + granule});
    marks_[index] &= ~dirty;
  }
  dirty_.clear();
}

void Memory::watch(Offset offset, unsigned size) {
  grant_broken_ |= is_granted(offset, size);
  for (Offset at = offset; at < offset + size; ++at) {
    watched_[at] = 1;
    if (!(marks_[at / granule] & has_code)) with_code_.push_back(at / granule);
    marks_[at / granule] |= has_code;
  }
}

void Memory::unwatch_all() {
  for (const Offset index : std::exchange(with_code_, {})) {
    const Offset offset = index * granule;
    std::memset(watched_ + offset, 0, granule);
    marks_[index] &= ~has_code;
  }
  code_changed_ = false;
}

bool Memory::is_settled(Offset offset) const {
  return !(marks_[offset / granule] & rewritten) && !is_granted(offset, 4);
}

bool Memory::is_granted(Offset offset, unsigned size) const {
  return std::ranges::any_of(granted_,
                             [&](Span span) { return offset < span.end && span.begin < offset + size; });
}

Memory::Span Memory::span_without_code(Span bounds, Offset offset, bool tight) const {
  const bool holds_code = std::ranges::any_of(with_code_, [&](Offset index) {
    return index * granule >= bounds.begin && index * granule < bounds.end;
  });
  // Beside code, whatever a loader put there and nobody has written may be code that has yet to run.
  const auto is_open = [&](Offset at) {
    const std::uint8_t marks = marks_[at / granule];
    return !(marks & has_code) && ((marks & written) || !(tight || (holds_code && (marks & loaded))));
  };
  constexpr Offset reach = 256 << 10;
  const Offset lowest = offset - std::min(reach, offset - bounds.begin);
  const Offset highest = std::min(offset + reach, bounds.end);
  Span span{offset, offset};
  while (span.begin % granule && !watched_[span.begin - 1]) --span.begin;
  while ((span.end % granule || span.end == offset) && !watched_[span.end]) ++span.end;
  while (span.begin % granule == 0 && span.begin > lowest && is_open(span.begin - 1)) span.begin -= granule;
  while (span.end % granule == 0 && span.end < highest && is_open(span.end)) span.end += granule;
  return {span.begin, std::min(span.end, bounds.end)};
}

AddressRange Memory::grant(const Region& region, Address address, bool tight) {
  const Span bounds{region.offset, static_cast<Offset>(region.offset + region.range.size)};
  const Span span = span_without_code(bounds, region.offset_of(address), tight);
  if (span.begin < span.end) add_grant(span);
  return {region.range.begin + (span.begin - region.offset), span.end - span.begin};
}

void Memory::add_grant(Span span) {
  if (std::ranges::any_of(granted_, [&](Span old) { return old.begin <= span.begin && span.end <= old.end; }))
    return;
  for (Offset index = span.begin / granule; index * granule < span.end; ++index) keep_copy(index);
  std::erase_if(granted_, [&](Span old) {
    if (old.begin > span.end || span.begin > old.end) return false;
    span = {std::min(span.begin, old.begin), std::max(span.end, old.end)};
    return true;
  });
  granted_.push_back(span);
}

void Memory::revoke_grants() {
  grant_broken_ = false;
  for (const Span& span : std::exchange(granted_, {})) {
    for (Offset index = span.begin / granule; index * granule < span.end; ++index) mark_dirty(index);
  }
}

}  // namespace tickmark::sim
