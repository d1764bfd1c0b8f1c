#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measure/probe/clocks.hpp"

namespace tickmark::measure::probe {

// A counter that the loop on the board reads before and after a call.
struct Counter {
  std::string name;
  Address value = 0;
  std::uint32_t mask = ~0U;
  bool counts_down = false;
  std::vector<Poke> start;    // Once, after start-up.
  std::vector<Poke> restart;  // Before each call, which then has the counter's whole range.
  Poke overflow;              // These bits are set afterwards if that was too little.
  Poke setting;               // It holds afterwards, unless the call has used the counter itself.

  Cycles cycles_of(std::uint32_t difference) const { return (counts_down ? -difference : difference) & mask; }
};

// The one that --timer names, or else the chip's best. Throws InputError.
Counter choose_counter(const Variant& variant);

}  // namespace tickmark::measure::probe
