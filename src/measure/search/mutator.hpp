#pragma once

#include <vector>

#include "measure/call/call.hpp"
#include "measure/call/random.hpp"
#include "measure/search/feedback.hpp"

namespace tickmark::measure {

// Makes inputs within a call's domains.
class Mutator {
 public:
  Mutator(const Call& call, Random& random);

  std::vector<Input> boundary_inputs();
  Input vary(Input input);
  Input nudge(Input input);  // Adds 1 to a scalar.

  // Repeats the step between two inputs, since what holds for both often recurs at that distance.
  Input stride(Input first, const Input& second);

  // A change that would make the comparison's operands meet if they come from the input simply enough.
  Input aim(Input input, const Comparison& comparison);

  // Two inputs that differ in their scalars give the slope of a comparison; this follows it to where it
  // flips.
  std::vector<Input> extrapolate(const Input& first, const Comparison& at_first, const Input& second,
                                 const Comparison& at_second) const;

 private:
  void set(Input& input, std::size_t argument, Bits bits) const;
  void vary_scalar(Input& input, std::size_t argument);
  void vary_pair(Input& input);
  void vary_bytes(Bytes& bytes);
  Bits aim_bits(Bits bits, unsigned width, std::uint32_t from, std::uint32_t to);
  void aim_bytes(Bytes& bytes, std::uint32_t from, std::uint32_t to);
  Bytes* pick_bytes(Input& input);  // Nothing if a scalar's turn has come.

  const Call& call_;
  Random& random_;
  std::vector<std::size_t> scalars_, buffers_;  // The arguments that can change, and whose contents can.
  std::vector<std::vector<Bits>> boundaries_;   // By argument.
};

}  // namespace tickmark::measure
