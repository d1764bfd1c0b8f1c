#pragma once

#include <array>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "sim/arena.hpp"
#include "target/chip.hpp"

namespace tickmark::sim {

// A position in the bytes of all memories together. Aliases of one byte share it.
using Offset = std::uint32_t;

// One memory as it appears at one address.
struct Region {
  AddressRange range;
  Offset offset = 0;
  bool writable = false, executable = false, ignores_writes = false;

  Offset offset_of(Address address) const { return offset + (address - range.begin); }
};

// The chip's bytes, with what is needed to undo writes and to notice writes to code.
class Memory {
 public:
  static std::size_t size_of(const target::Chip& chip);

  Memory(const target::Chip& chip, std::uint8_t* bytes);

  // Follows a change of Settings::memory_at_zero.
  void map(const target::Chip& chip);

  const Region* region_at(Address address) const {
    for (const Region& region : candidates_[address >> area_bits]) {
      if (address - region.range.begin < region.range.size) return &region;
    }
    return nullptr;
  }

  std::uint8_t* bytes() const { return bytes_; }

  std::uint32_t read(Offset offset, unsigned size) const {
    std::uint32_t value = 0;
    std::memcpy(&value, bytes_ + offset, sizeof value);
    return value & (0xFFFFFFFFU >> (32 - 8 * size));
  }

  void write(Offset offset, std::uint32_t value, unsigned size) {
    prepare_write(offset, {reinterpret_cast<const std::uint8_t*>(&value), size});
    for (unsigned i = 0; i < size; ++i) bytes_[offset + i] = value >> 8 * i;
  }

  void write(Offset offset, std::span<const std::uint8_t> contents) {
    prepare_write(offset, contents);
    std::memcpy(bytes_ + offset, contents.data(), contents.size());
  }

  void load(Offset offset, std::span<const std::uint8_t> contents);

  void save();
  void restore() {
    for (const Span& span : granted_) copy_back(span);
    if (!dirty_.empty()) restore_dirty();
  }

  // Something was derived from these bytes; `code_changed` holds once that may be out of date.
  void watch(Offset offset, unsigned size);
  bool code_changed() const { return code_changed_; }
  void unwatch_all();

  // Whether watching here is unlikely to be undone at once by a write.
  bool is_settled(Offset offset) const;

  // Lets generated code store around `address` without telling us, and returns where. A tight grant
  // covers only what has been written before, which keeps `restore` cheap.
  AddressRange grant(const Region& region, Address address, bool tight);
  bool grant_broken() const { return grant_broken_; }  // Something within one is now watched.
  void revoke_grants();

 private:
  static constexpr Offset granule = 64;
  static constexpr unsigned area_bits = 27;
  enum Mark : std::uint8_t {
    dirty = 1,   // Listed in dirty_.
    copied = 2,  // Its saved contents are in the shadow.
    written = 4,
    loaded = 8,
    has_code = 16,
    rewritten = 32,  // Watched bytes here have changed before.
  };
  struct Span {
    Offset begin, end;
  };

  // Most sweeps touch one granule of stack, for which a call to memcpy would be the larger cost.
  void copy_back(const Span& span) {
    if (span.end - span.begin == granule) {
      std::memcpy(bytes_ + span.begin, shadow_ + span.begin, granule);
    } else {
      std::memcpy(bytes_ + span.begin, shadow_ + span.begin, span.end - span.begin);
    }
  }
  void prepare_write(Offset offset, std::span<const std::uint8_t> contents) {
    const std::uint8_t first = marks_[offset / granule],
                       last = marks_[(offset + contents.size() - 1) / granule];
    const bool is_ready =
        (first & last & (dirty | written)) == (dirty | written) && !((first | last) & has_code);
    if (!is_ready || contents.size() > granule) prepare(offset, contents, written);
  }
  void prepare(Offset offset, std::span<const std::uint8_t> contents, Mark how);
  void notice_changes(Offset offset, std::span<const std::uint8_t> contents);
  void keep_copy(Offset index);
  void mark_dirty(Offset index);
  void restore_dirty();
  bool is_granted(Offset offset, unsigned size) const;
  Span span_without_code(Span bounds, Offset offset, bool tight) const;
  void add_grant(Span span);

  std::uint8_t* bytes_;
  Arena books_;
  std::uint8_t *shadow_, *watched_, *marks_;  // The first two have an entry a byte, the last one a granule.
  std::vector<Region> regions_;
  std::array<std::span<const Region>, 1 << (32 - area_bits)> candidates_;  // From the first in each area.
  std::vector<Offset> dirty_, copied_, with_code_;                         // Granule numbers.
  std::vector<Span> granted_;
  bool saved_ = false, code_changed_ = false, grant_broken_ = false;
};

}  // namespace tickmark::sim
