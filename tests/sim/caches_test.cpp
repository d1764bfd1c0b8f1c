#include "sim/caches.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "support/shared.hpp"

namespace tickmark::sim {
namespace {

TEST(Caches, EvictTheLeastRecentlyUsedLineOfEachSet) {
  const target::Chip chip = target::load_chip("stm32f407");
  const std::size_t size = Memory::size_of(chip);
  const auto seed = test::setting("TICKMARK_TEST_SEED", 1);
  std::mt19937 random(seed);
  for (const timing::CacheShape shape :
       {timing::CacheShape{16, 1, 64}, {16, 1, 8}, {8, 1, 1}, {8, 1, 20}, {16, 4, 2}}) {
    Arena arena(size + Caches::bytes_for(size) + 128);
    const Memory memory(chip, arena.take<std::uint8_t>(size));
    Caches caches(memory, size, arena);
    caches.reshape({&shape, 1});
    std::vector<std::vector<unsigned>> sets(shape.sets);  // Newest last.
    for (unsigned round = 0; round < 20'000; ++round) {
      if (round % 5000 == 4999) {
        caches.empty();
        for (auto& set : sets) set.clear();
      }
      // Now and then, so many uses of two lines that the others' stamps fall far behind.
      const unsigned line =
          round % 5000 / 1200 == 1 ? round % 2 : random() % (1 + random() % (3 * shape.sets * shape.ways));
      const timing::Lookup lookup{0x08000000 + line * shape.line_bytes};
      auto& set = sets[line % shape.sets];
      ASSERT_EQ(caches.holds(lookup, 0), std::erase(set, line) == 1)
          << "seed " << seed << ", round " << round;
      caches.use(lookup, 0);
      set.push_back(line);
      if (set.size() > shape.ways) set.erase(set.begin());
    }
  }
}

}  // namespace
}  // namespace tickmark::sim
