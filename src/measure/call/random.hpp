#pragma once

#include <cstdint>
#include <span>

namespace tickmark::measure {

// Steele, Lea and Flood's SplitMix64. Unlike the standard engines and distributions, it starts in no time and
// gives the same numbers everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0, std::uint64_t place = 0)
      : state_(mix(mix(mix(seed) + stream) + place)) {}

  std::uint64_t next() { return mix(state_ += 0x9E3779B97F4A7C15); }
  std::uint64_t up_to(std::uint64_t last) { return last == UINT64_MAX ? next() : below(last + 1); }
  std::uint64_t below(std::uint64_t count) {
    __extension__ using Product = unsigned __int128;
    return Product{next()} * count >> 64;
  }
  bool one_in(std::uint64_t count) { return below(count) == 0; }

  template <class Items>
  const auto& pick(const Items& items) {
    return items[below(items.size())];
  }

  void fill(std::span<std::uint8_t> bytes) {
    for (auto& byte : bytes) byte = next();
  }

  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

 private:
  std::uint64_t state_;
};

}  // namespace tickmark::measure
