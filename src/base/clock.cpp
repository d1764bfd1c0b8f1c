#include "base/clock.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/error.hpp"

namespace tickmark {
namespace {

struct Unit {
  const char* name;
  std::uint64_t hz;
};
constexpr std::array<Unit, 4> units{{{"GHz", 1'000'000'000}, {"MHz", 1'000'000}, {"kHz", 1'000}, {"Hz", 1}}};

}  // namespace

std::uint64_t parse_clock(std::string_view text) {
  double number = 0;
  std::string rest(std::from_chars(text.begin(), text.end(), number).ptr, text.end());
  std::erase(rest, ' ');
  const auto unit = std::ranges::find_if(
      units, [&](const Unit& one) { return strcasecmp(one.name, rest.empty() ? "Hz" : rest.c_str()) == 0; });
  const double hz = unit == units.end() ? 0 : number * static_cast<double>(unit->hz);
  if (!(hz >= 1 && hz <= 1e12))
    throw InputError("'{}' is not a clock frequency; write one like 168MHz", text);
  return std::llround(hz);
}

std::string format_clock(std::uint64_t clock_hz) {
  if (clock_hz == 0) return {};
  const auto unit =
      std::find_if(units.begin(), units.end() - 1, [&](auto& one) { return clock_hz >= one.hz; });
  return fmt::format("{} {}", static_cast<double>(clock_hz) / static_cast<double>(unit->hz), unit->name);
}

}  // namespace tickmark
