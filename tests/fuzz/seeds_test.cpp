// A seed that is refused would leave its fuzzer at the door.

#include <gtest/gtest.h>

#include "fuzz/targets/target.hpp"

namespace tickmark::fuzz {
namespace {

TEST(FuzzTargets, AcceptTheirSeeds) {
  for (const Target* target : targets) {
    unsigned number = 0;
    for (const auto& seed : target->seeds()) {
      ++number;
      EXPECT_TRUE(target->run(seed)) << target->name << ", seed " << number;
    }
  }
}

}  // namespace
}  // namespace tickmark::fuzz
