#include "sim/caches.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/error.hpp"

namespace tickmark::sim {

Cache::Cache(timing::CacheShape shape, Word* stamps, Word* clock)
    : shape(shape),
      line_shift(std::countr_zero(shape.line_bytes)),
      stamps(stamps),
      clock_(clock),
      sets_(shape.sets) {}

inline bool Cache::Set::replace_next(Word* line) {
  for (Victim* victim = next; victim != end; ++victim) {
    if (*victim->line != victim->stamp) continue;
    next = victim + 1;
    *victim->way = line;
    *victim->line = 0;
    return true;
  }
  return false;
}

void Cache::use(std::uint32_t line) {
  Set& set = sets_[shape.sets == 1 ? 0 : line % shape.sets];
  if (std::exchange(stamps[line], ++*clock_) != 0) return;
  if (!set.replace_next(&stamps[line])) set.make_room(&stamps[line], shape.ways);
}

void Cache::Set::make_room(Word* line, unsigned ways) {
  if (lines.size() < ways) return lines.push_back(line);
  line_up();
  replace_next(line);
}

// Stamps differ, so marking each in a bitmap sorts them with no comparison for the host to mispredict.
void Cache::Set::line_up() {
  constexpr unsigned window = 1024;  // Lines that are younger than this wait for the next search.
  Word oldest = ~Word{0};
  for (const Word* line : lines) oldest = std::min(oldest, *line);
  std::array<std::uint64_t, window / 64 + 1> ages{};
  std::array<std::uint16_t, window + 1> way_of_age;
  for (std::size_t way = 0; way < lines.size(); ++way) {
    const Word age = std::min<Word>(*lines[way] - oldest, window);
    ages[age / 64] |= std::uint64_t{1} << age % 64;
    way_of_age[age] = way;
  }
  victims.resize(lines.size());
  Victim* victim = next = victims.data();
  for (unsigned first = 0; first < window; first += 64) {
    for (std::uint64_t left = ages[first / 64]; left != 0; left &= left - 1) {
      const unsigned age = first + std::countr_zero(left);
      Word*& way = lines[way_of_age[age]];
      *victim++ = {way, oldest + age, &way};
    }
  }
  end = victim;
}

void Cache::evict_all() {
  for (Set& set : sets_) {
    for (Word* line : set.lines) *line = 0;
    set.lines.clear();
    set.next = set.end;
  }
}

Caches::Caches(const Memory& memory, std::size_t memory_size, Word* words)
    : memory_(memory), stamps_a_cache_(memory_size / shortest_line + 1), words_(words) {}

void Caches::reshape(std::span<const timing::CacheShape> shapes) {
  const auto same = [](const timing::CacheShape& a, const timing::CacheShape& b) {
    return a.line_bytes == b.line_bytes && a.sets == b.sets && a.ways == b.ways;
  };
  if (std::ranges::equal(shapes, caches_, same, {}, &Cache::shape)) return;
  empty();
  caches_.clear();
  for (const auto& shape : shapes) {
    if (std::uint64_t{shape.sets} * shape.ways > most_lines || caches_.size() == most_caches ||
        shape.line_bytes < shortest_line || stamps_a_cache_ == 1) {
      throw InputError("the chip's caches need flash, and at most {} lines each of at least {} bytes",
                       most_lines, shortest_line);
    }
    caches_.emplace_back(shape, words_ + 1 + caches_.size() * stamps_a_cache_, clock());
  }
}

std::optional<std::uint32_t> Caches::line_of(const timing::Lookup& lookup, Address access) const {
  const Address address = lookup.address + (lookup.from_access ? access : 0);
  const Region* region = memory_.region_at(address);
  if (!region) return std::nullopt;
  return region->offset_of(address) >> caches_[lookup.cache].line_shift;
}

bool Caches::holds(const timing::Lookup& lookup, Address access) const {
  const auto line = line_of(lookup, access);
  return line && caches_[lookup.cache].stamps[*line] != 0;
}

void Caches::use(const timing::Lookup& lookup, Address access) {
  if (const auto line = line_of(lookup, access)) caches_[lookup.cache].use(*line);
}

}  // namespace tickmark::sim
