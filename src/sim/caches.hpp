#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sim/memory.hpp"
#include "timing/step.hpp"

namespace tickmark::sim {

// One flash cache. Each line of memory has a stamp: the clock at its last use, or 0 if the cache does not
// hold it. Each set has a list: how many lines it holds, then their numbers. Generated code itself handles
// a hit, and a miss that finds room in the list.
class Cache {
 public:
  using Stamp = std::uint64_t;
  using Line = std::uint32_t;

  Cache(timing::CacheShape shape, Stamp* stamps, Line* lists);

  void use(Line line, Stamp now) {
    if (std::exchange(stamps[line], now) != 0) return;
    Line* list = list_of(line);
    if (list[0] < shape.ways) {
      list[++list[0]] = line;
    } else if (Queue& queue = queues_[set_of(line)]; !queue.replace_next(line)) {
      line_up_and_replace(queue, line);
    }
  }
  void evict_all();

  Line* list_of(Line line) const { return lists_ + std::size_t{set_of(line)} * (1 + shape.ways); }

  const timing::CacheShape shape;
  const unsigned line_shift;
  Stamp* const stamps;

 private:
  // A set's lines in order of age. They go in that order, except for those that are used again first.
  struct Queue {
    struct Victim {
      Stamp *stamp, queued_with;
      Line* way;
    };

    bool replace_next(Line line) {
      for (Victim* victim = next; victim != end; ++victim) {
        if (*victim->stamp != victim->queued_with) continue;
        next = victim + 1;
        *victim->way = line;
        *victim->stamp = 0;
        return true;
      }
      return false;
    }

    Victim *next = nullptr, *end = nullptr;
    std::vector<Victim> victims;
  };

  unsigned set_of(Line line) const { return shape.sets == 1 ? 0 : line % shape.sets; }
  void line_up_and_replace(Queue& queue, Line line);

  Line* lists_;
  std::vector<Queue> queues_;
};

// A chip's flash caches, which share one clock.
class Caches {
 public:
  static constexpr unsigned most_caches = 4;

  // The room that they take in the arena.
  static std::size_t bytes_for(std::size_t memory_size);

  Caches(const Memory& memory, std::size_t memory_size, Arena& arena);

  // Keeps the contents if the shapes are the same as before. Throws InputError.
  void reshape(std::span<const timing::CacheShape> shapes);
  void empty() {
    for (Cache& cache : caches_) cache.evict_all();
  }

  // `access` is the address of the step's first data access.
  bool holds(const timing::Lookup& lookup, Address access) const;
  void use(const timing::Lookup& lookup, Address access);

  Cache::Stamp* clock() const { return clock_; }
  std::span<Cache> all() { return caches_; }

 private:
  std::optional<Cache::Line> line_of(const timing::Lookup& lookup, Address access) const;

  const Memory& memory_;
  std::size_t stamps_a_cache_;
  Cache::Stamp *clock_, *stamps_;
  Cache::Line* lists_;
  std::vector<Cache> caches_;
};

}  // namespace tickmark::sim
