#include "measure/option_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

#include "base/error.hpp"
#include "base/parts.hpp"

namespace tickmark::measure {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

// A positive number followed by one of the units, in either case.
std::optional<double> parse_quantity(std::string_view text, std::span<const Unit> units) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !(number > 0 && number < 1e18)) return {};
  std::string name;
  for (const unsigned char c : text.substr(end - text.data())) {
    if (c != ' ') name += static_cast<char>(std::tolower(c));
  }
  const auto unit = std::ranges::find(units, name, &Unit::name);
  return unit == units.end() ? std::nullopt : std::optional(number * unit->factor);
}

}  // namespace

std::uint64_t parse_count(std::string_view text) {
  // "1,5" is a decimal or a list, and must not pass for 15.
  const auto groups = split(text, ',');
  for (std::size_t i = 1; i < groups.size(); ++i) {
    if (groups[i].size() != 3)
      throw InputError("'{}' is not one whole number; a comma can only mark thousands", text);
  }
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c == '_' || c == ','; });
  const bool hex = digits.starts_with("0x") || digits.starts_with("0X");
  const char* last = digits.data() + digits.size();
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(digits.data() + (hex ? 2 : 0), last, count, hex ? 16 : 10);
  if (error == std::errc() && end == last) return count;

  static constexpr Unit none[] = {{"", 1}};
  const auto number = parse_quantity(digits, none);
  if (!number || *number != std::floor(*number))
    throw InputError("'{}' is not a whole number from 0 to 2^64", text);
  return static_cast<std::uint64_t>(*number);
}

Stub parse_stub(std::string_view text) {
  const auto equals = text.find('=');
  if (equals == text.npos) throw InputError("--stub {} has no value; write ADDRESS[:LENGTH]=VALUE", text);
  const auto place = text.substr(0, equals);
  const auto colon = place.find(':');
  const std::uint64_t address = parse_count(place.substr(0, colon));
  const std::uint64_t length = colon == place.npos ? 4 : parse_count(place.substr(colon + 1));
  const std::uint64_t value = parse_count(text.substr(equals + 1));
  if (length == 0 || std::max({address, length - 1, address + length - 1, value}) > UINT32_MAX) {
    throw InputError("--stub {} needs a length above 0, and addresses and a value within 32 bits", text);
  }
  return {{static_cast<Address>(address), length}, static_cast<std::uint32_t>(value)};
}

std::chrono::duration<double> parse_duration(std::string_view text) {
  static constexpr Unit units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  const auto seconds = parse_quantity(text, units);
  if (!seconds) throw InputError("'{}' is not a time; write it like 10s, 5m or 1h", text);
  constexpr double longest = 365 * 86'400;
  if (*seconds > longest) throw InputError("'{}' is longer than the limit of a year", text);
  return std::chrono::duration<double>(*seconds);
}

std::string duration_text(double seconds) {
  static constexpr Unit units[] = {{"years", 31'557'600}, {"days", 86'400}, {"h", 3600}, {"min", 60}};
  for (const auto& [name, factor] : units) {
    if (seconds >= 1e6 * factor) return fmt::format("{:.1e} {}", seconds / factor, name);
    if (seconds >= 2 * factor) return fmt::format("{:.0f} {}", seconds / factor, name);
  }
  return fmt::format("{:.0f} s", seconds);
}

}  // namespace tickmark::measure
