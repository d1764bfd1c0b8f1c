#include "sim/caches.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/error.hpp"

namespace tickmark::sim {
namespace {

constexpr std::size_t shortest_line = 4, most_lines = 4096, list_words = 2 * most_lines;

}  // namespace

Cache::Cache(timing::CacheShape shape, Stamp* stamps, Line* lists)
    : shape(shape),
      line_shift(std::countr_zero(shape.line_bytes)),
      stamps(stamps),
      lists_(lists),
      queues_(shape.sets) {
  for (Line set = 0; set < shape.sets; ++set) list_of(set)[0] = 0;
}

// Stamps differ, so marking each in a bitmap sorts them with no comparison for the host to mispredict.
void Cache::line_up_and_replace(Queue& queue, Line line) {
  constexpr unsigned window = 1024;  // Lines that are this much younger than the oldest wait for next time.
  const std::span ways(list_of(line) + 1, shape.ways);
  Stamp oldest = ~Stamp{0};
  for (const Line held : ways) oldest = std::min(oldest, stamps[held]);
  std::array<std::uint64_t, window / 64 + 1> ages{};
  std::array<std::uint16_t, window + 1> way_of_age;
  for (std::size_t way = 0; way < ways.size(); ++way) {
    const Stamp age = std::min<Stamp>(stamps[ways[way]] - oldest, window);
    ages[age / 64] |= std::uint64_t{1} << age % 64;
    way_of_age[age] = way;
  }
  queue.victims.resize(ways.size());
  Queue::Victim* victim = queue.next = queue.victims.data();
  for (unsigned first = 0; first < window; first += 64) {
    for (std::uint64_t left = ages[first / 64]; left != 0; left &= left - 1) {
      const unsigned age = first + std::countr_zero(left);
      Line& way = ways[way_of_age[age]];
      *victim++ = {&stamps[way], oldest + age, &way};
    }
  }
  queue.end = victim;
  queue.replace_next(line);
}

// The queues can stay, since no stamp in them will come again.
void Cache::evict_all() {
  Stamp* const all = stamps;
  for (Line set = 0, *list = lists_; set < shape.sets; ++set, list += 1 + shape.ways) {
    for (const Line line : std::span(list + 1, std::exchange(list[0], 0))) all[line] = 0;
  }
}

std::size_t Caches::bytes_for(std::size_t memory_size) {
  constexpr std::size_t for_alignment = 256;
  return for_alignment + most_caches * (sizeof(Cache::Stamp) * (memory_size / shortest_line + 1) +
                                        sizeof(Cache::Line) * list_words);
}

Caches::Caches(const Memory& memory, std::size_t memory_size, Arena& arena)
    : memory_(memory),
      stamps_a_cache_(memory_size / shortest_line + 1),
      clock_(arena.take<Cache::Stamp>()),
      stamps_(arena.take<Cache::Stamp>(most_caches * stamps_a_cache_)),
      lists_(arena.take<Cache::Line>(most_caches * list_words)) {}

void Caches::reshape(std::span<const timing::CacheShape> shapes) {
  const auto same = [](const timing::CacheShape& a, const timing::CacheShape& b) {
    return a.line_bytes == b.line_bytes && a.sets == b.sets && a.ways == b.ways;
  };
  if (std::ranges::equal(shapes, caches_, same, {}, &Cache::shape)) return;
  empty();
  caches_.clear();
  for (const auto& shape : shapes) {
    const std::size_t index = caches_.size();
    if (std::uint64_t{shape.sets} * shape.ways > most_lines || index == most_caches ||
        shape.line_bytes < shortest_line || stamps_a_cache_ == 1) {
      throw InputError("the chip's caches need flash, and at most {} lines each of at least {} bytes",
                       most_lines, shortest_line);
    }
    caches_.emplace_back(shape, stamps_ + index * stamps_a_cache_, lists_ + index * list_words);
  }
}

std::optional<Cache::Line> Caches::line_of(const timing::Lookup& lookup, Address access) const {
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
  if (const auto line = line_of(lookup, access)) caches_[lookup.cache].use(*line, ++*clock_);
}

}  // namespace tickmark::sim
