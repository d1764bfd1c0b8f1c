#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "measure/call/call.hpp"
#include "measure/call/random.hpp"

namespace tickmark::measure {

// A call's inputs in the order of a sweep, where the last argument varies fastest. The call outlives it.
class Inputs {
 public:
  enum class Coverage : std::uint8_t {
    sample,           // As `run` does: `any` is drawn, and bytes() keeps its seeded contents.
    sample_contents,  // bytes() is drawn too.
    everything,       // Every value, and every content of bytes().
  };
  static constexpr std::uint64_t draws = 1000;

  // Throws InputError if there are more than 2^63.
  Inputs(const Call& call, std::uint64_t seed, Coverage coverage = Coverage::sample);

  // How many inputs there would be, however many that is.
  static double estimate(const Call& call, Coverage coverage);

  std::uint64_t size() const { return size_; }
  bool exhaustive() const { return exhaustive_; }

  Input at(std::uint64_t index) const;
  void assign(std::uint64_t index, Input& input) const;  // The same, reusing its memory.

  // From `index`, `count` inputs in a row differ only in one integer argument, which grows by `step`.
  struct Row {
    std::size_t argument = 0;
    Bits step = 0;
    std::uint64_t count = 1;
  };
  Row row_at(std::uint64_t index) const;

 private:
  // One digit of an input's index.
  struct Axis {
    enum class Kind : std::uint8_t { argument, draw, contents };
    Kind kind{};
    std::size_t argument = 0;
    std::uint64_t size = 1, stride = 1;

    std::uint64_t digit(std::uint64_t index) const { return index / stride % size; }
  };

  void draw(std::uint64_t number, Input& input, bool contents) const;

  const Call& call_;
  std::uint64_t seed_;
  Coverage coverage_;
  bool draws_any_;
  std::vector<Axis> axes_;
  std::uint64_t size_ = 1;
  bool exhaustive_ = true;
};

// Throws InputError if a pointer is `any`, which only the static analysis can take.
void require_pointees(const Call& call);

// Gives each buffer the length and contents that the input's values call for. With `keep_varying`, bytes()
// keeps as much of its present contents as fits.
void fill_buffers(const Call& call, Input& input, bool keep_varying);

Input random_input(const Call& call, Random& random);

}  // namespace tickmark::measure
