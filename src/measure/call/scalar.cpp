#include "measure/call/scalar.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <set>

#include "base/error.hpp"

namespace tickmark::measure {
namespace {

using program::Type;
using Kind = Type::Kind;

Bits sign_bit(const Type& type) { return Bits{1} << (8 * type.size - 1); }
Bits infinity(const Type& type) { return float_bits(type, INFINITY); }
Bits quiet_nan(const Type& type) { return float_bits(type, NAN); }

std::string wide_text(Wide value) {
  return value < 0 ? std::to_string(static_cast<std::int64_t>(value))
                   : std::to_string(static_cast<Bits>(value));
}

// "nan", or "nan(0x1234)" with the bits of its fraction.
Bits parse_nan(const Type& type, std::string_view text) {
  if (text == "nan") return quiet_nan(type);
  const auto fraction = parse_integer(std::string(text.substr(4, text.size() - 5)));
  if (!fraction || *fraction <= 0 || *fraction >= (infinity(type) & -infinity(type))) {
    throw InputError("{} is no NaN of type {}", text, type.name);
  }
  return infinity(type) | static_cast<Bits>(*fraction);
}

Bits parse_float(const Type& type, std::string text) {
  const std::string_view magnitude = std::string_view(text).substr(text[0] == '-' || text[0] == '+');
  if (magnitude == "nan" || magnitude.starts_with("nan("))
    return parse_nan(type, magnitude) | (text[0] == '-' ? sign_bit(type) : 0);
  std::erase_if(text, [](char c) { return c == '_' || c == '\''; });
  char* end = nullptr;
  const double number = type.size == 4 ? std::strtof(text.c_str(), &end) : std::strtod(text.c_str(), &end);
  const std::string_view suffix = end;
  if (end == text.data() || (!suffix.empty() && suffix != "f" && suffix != "F"))
    throw InputError("{} is not a number", text);
  if (std::isinf(number) && !text.ends_with("inf"))
    throw InputError("{} does not fit type {}", text, type.name);
  return float_bits(type, number);
}

Wide parse_whole(const Type& type, const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  if (type.kind == Kind::pointer && (text == "NULL" || text == "nullptr")) return 0;
  std::string names;
  for (const auto& [name, value] : type.enumerators) {
    if (text == name || text.ends_with("::" + name)) return rank_of(type, extend(type, value));
    names += (names.empty() ? "; its enumerators are " : ", ") + name;
  }
  if (const auto number = parse_integer(text)) return *number;
  throw InputError("{} is not a value of type {}{}", text, type.name, names);
}

Run float_range(const Type& type, const std::string& first, const std::string& last,
                const std::string& step) {
  const Bits low = parse_float(type, first), high = parse_float(type, last);
  if (!(float_value(type, low) <= float_value(type, high)) && step.empty())
    throw InputError("the range {}..{} is empty", first, last);
  if (step.empty()) {
    return {Run::Kind::every_float, low, 1,
            static_cast<std::uint64_t>(std::max<Wide>(rank_of(type, high) - rank_of(type, low), 0))};
  }
  const Type wide{.kind = Kind::floating, .name = "double", .size = 8};
  const Bits start = parse_float(wide, first), stride = parse_float(wide, step);
  // The margin lets 0..1:0.1 reach its end despite rounding.
  const double steps =
      (float_value(wide, parse_float(wide, last)) - float_value(wide, start)) / float_value(wide, stride) +
      1e-9;
  if (!(steps >= 0 && steps < 0x1p53) || std::isinf(float_value(wide, stride))) {
    throw InputError("steps of {} do not lead from {} to {}", step, first, last);
  }
  return {Run::Kind::float_steps, start, stride, static_cast<std::uint64_t>(steps)};
}

Bits value_in(const Type& type, const Run& run, std::uint64_t position) {
  switch (run.kind) {
    case Run::Kind::integers: return run.first + position * run.step;
    case Run::Kind::every_float: return bits_at_rank(type, rank_of(type, run.first) + position);
    case Run::Kind::float_steps:
      return float_bits(type, std::bit_cast<double>(run.first) +
                                  static_cast<double>(position) * std::bit_cast<double>(run.step));
  }
  return 0;
}

std::uint64_t nearest_in(const Type& type, const Run& run, Bits bits) {
  Wide position = rank_of(type, bits) - rank_of(type, run.first);
  if (run.kind == Run::Kind::integers) {
    position = is_floating(type) ? Wide{bits} - run.first : position / static_cast<std::int64_t>(run.step);
  } else if (run.kind == Run::Kind::float_steps) {
    const double steps =
        (float_value(type, bits) - std::bit_cast<double>(run.first)) / std::bit_cast<double>(run.step);
    position = steps > 0 ? std::llround(std::min(steps, 0x1p53)) : 0;
  }
  return static_cast<std::uint64_t>(std::clamp<Wide>(position, 0, run.steps));
}

}  // namespace

Bits extend(const Type& type, Bits bits) {
  const unsigned unused = 64 - 8 * type.size;
  return type.is_signed ? static_cast<std::int64_t>(bits << unused) >> unused : bits << unused >> unused;
}

Wide lowest_of(const Type& type) { return type.is_signed ? -Wide{sign_bit(type)} : 0; }

Wide highest_of(const Type& type) {
  return type.kind == Kind::boolean ? 1 : Wide{sign_bit(type)} * (type.is_signed ? 1 : 2) - 1;
}

Bits float_bits(const Type& type, double number) {
  return type.size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                        : std::bit_cast<Bits>(number);
}

double float_value(const Type& type, Bits bits) {
  return type.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                        : std::bit_cast<double>(bits);
}

Wide rank_of(const Type& type, Bits bits) {
  if (is_floating(type)) return bits & sign_bit(type) ? -1 - Wide{bits ^ sign_bit(type)} : Wide{bits};
  return type.is_signed ? Wide{static_cast<std::int64_t>(bits)} : Wide{bits};
}

Bits bits_at_rank(const Type& type, Wide rank) {
  return extend(type, is_floating(type) && rank < 0 ? static_cast<Bits>(-1 - rank) | sign_bit(type)
                                                    : static_cast<Bits>(rank));
}

std::optional<Wide> parse_integer(std::string text) {
  std::erase_if(text, [](char c) { return c == '_' || c == '\''; });
  const bool negative = text.starts_with('-');
  std::string_view digits = std::string_view(text).substr(negative || text.starts_with('+'));
  digits = digits.substr(0, digits.find_last_not_of("uUlL") + 1);
  const int prefix = digits.size() > 1 && digits[0] == '0' ? digits[1] | 0x20 : 0;
  if (prefix == 'x' || prefix == 'b') digits.remove_prefix(2);
  Bits magnitude = 0;
  const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : prefix != 0 ? 8 : 10;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return {};
  return negative ? -Wide{magnitude} : Wide{magnitude};
}

Bits parse_scalar(const Type& type, const std::string& text) {
  if (is_floating(type)) return parse_float(type, text);
  const Wide value = parse_whole(type, text);
  if (value < lowest_of(type) || value > highest_of(type)) {
    throw InputError("{} does not fit type {}, which holds {} to {}", text, type.name,
                     wide_text(lowest_of(type)), wide_text(highest_of(type)));
  }
  return static_cast<Bits>(value);
}

Run parse_range(const Type& type, const std::string& first, const std::string& last,
                const std::string& step) {
  if (is_floating(type)) return float_range(type, first, last, step);
  const Bits start = parse_scalar(type, first);
  const Wide distance = rank_of(type, parse_scalar(type, last)) - rank_of(type, start);
  const Wide stride = step.empty() ? 1 : parse_integer(step).value_or(0);
  if (stride == 0 || stride != static_cast<std::int64_t>(stride))
    throw InputError("{} is not a step between integers", step);
  if (distance != 0 && (distance < 0) != (stride < 0)) {
    throw InputError("the range {}..{} is empty; write its lower end first", first, last);
  }
  return {Run::Kind::integers, start, static_cast<Bits>(stride),
          static_cast<std::uint64_t>(distance / stride)};
}

std::vector<Run> all_values(const Type& type) {
  std::set<Wide> named;
  for (const auto& [name, value] : type.enumerators) named.insert(rank_of(type, extend(type, value)));
  std::vector<Run> runs;
  for (const Wide value : named) runs.push_back({.first = static_cast<Bits>(value)});
  if (!runs.empty()) return runs;
  return {{.first = static_cast<Bits>(lowest_of(type)),
           .steps = static_cast<std::uint64_t>(highest_of(type) - lowest_of(type))}};
}

std::uint64_t Argument::last_position() const {
  std::uint64_t count = buffers.size();
  for (const auto& run : runs) count += run.steps + 1;
  return count - 1;
}

Bits Argument::value_at(std::uint64_t position) const {
  for (const auto& run : runs) {
    if (position <= run.steps) return value_in(type, run, position);
    position -= run.steps + 1;
  }
  return position;
}

std::uint64_t nearest_position(const Argument& argument, Bits bits) {
  if (argument.is_buffer()) return std::min(bits, argument.last_position());
  std::uint64_t offset = 0, nearest = 0;
  Wide least = Wide{1} << 100;
  for (const auto& run : argument.runs) {
    const std::uint64_t position = nearest_in(argument.type, run, bits);
    const Wide gap =
        rank_of(argument.type, value_in(argument.type, run, position)) - rank_of(argument.type, bits);
    if (std::max(gap, -gap) < least) {
      least = std::max(gap, -gap);
      nearest = offset + position;
    }
    offset += run.steps + 1;
  }
  return nearest;
}

result::Value describe_value(const Type& type, Bits bits) {
  if (type.kind == Kind::boolean) return bits != 0;
  if (!is_floating(type)) {
    return type.size == 8 ? result::Value(wide_text(rank_of(type, bits))) : static_cast<std::int64_t>(bits);
  }
  const double number = float_value(type, bits);
  if (!std::isnan(number))
    return type.size == 4 ? result::value_of(static_cast<float>(number)) : result::value_of(number);
  const Bits magnitude = bits & ~sign_bit(type);
  const std::string name = magnitude == bits ? "nan" : "-nan";
  return magnitude == quiet_nan(type) ? name : fmt::format("{}({:#x})", name, magnitude ^ infinity(type));
}

}  // namespace tickmark::measure
