#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/memory.hpp"
#include "timing/step.hpp"

namespace tickmark::sim {

// One flash cache. Each line of memory has a stamp: the clock at its last use, or 0 if the cache does not
// hold it. A hit is then a test and a store, which generated code does itself.
class Cache {
 public:
  using Word = std::uint64_t;

  Cache(timing::CacheShape shape, Word* stamps, Word* clock);

  void use(std::uint32_t line);
  void evict_all();

  const timing::CacheShape shape;
  const unsigned line_shift;
  Word* const stamps;

 private:
  // Lines that compete for the same ways. One search puts them in order of age; they go in that order,
  // except for those that are used again first.
  struct Set {
    struct Victim {
      Word *line, stamp;
      Word** way;
    };

    [[gnu::noinline]] void make_room(Word* line, unsigned ways);
    bool replace_next(Word* line);
    void line_up();

    Victim *next = nullptr, *end = nullptr;
    std::vector<Word*> lines;
    std::vector<Victim> victims;
  };

  Word* clock_;
  std::vector<Set> sets_;
};

// A chip's flash caches, which share one clock.
class Caches {
 public:
  using Word = Cache::Word;
  static constexpr unsigned most_caches = 4;

  static std::size_t words_for(std::size_t memory_size) {
    return 1 + most_caches * (memory_size / shortest_line + 1);
  }

  Caches(const Memory& memory, std::size_t memory_size, Word* words);

  // Keeps the contents if the shapes are the same as before. Throws InputError.
  void reshape(std::span<const timing::CacheShape> shapes);
  void empty() {
    for (Cache& cache : caches_) cache.evict_all();
  }

  // `access` is the address of the step's first data access.
  bool holds(const timing::Lookup& lookup, Address access) const;
  void use(const timing::Lookup& lookup, Address access);

  Word* clock() const { return words_; }
  std::span<Cache> all() { return caches_; }

 private:
  static constexpr unsigned shortest_line = 4, most_lines = 4096;

  std::optional<std::uint32_t> line_of(const timing::Lookup& lookup, Address access) const;

  const Memory& memory_;
  std::size_t stamps_a_cache_;
  Word* words_;
  std::vector<Cache> caches_;
};

}  // namespace tickmark::sim
