#include "measure/search/mutator.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "measure/call/inputs.hpp"
#include "measure/call/scalar.hpp"

namespace tickmark::measure {
namespace {

std::vector<Bits> boundaries_of(const Argument& argument) {
  const program::Type& type = argument.type;
  std::vector<Bits> values{argument.value_at(argument.last_position()), argument.value_at(0)};
  if (argument.is_buffer()) return values;
  if (is_floating(type)) {
    const Bits infinity = float_bits(type, INFINITY), least_normal = infinity & -infinity,
               sign = float_bits(type, -0.0);
    for (const Bits bits : {Bits{0}, Bits{1}, least_normal - 1, least_normal, float_bits(type, 1),
                            infinity - 1, infinity, infinity + 1, float_bits(type, NAN)}) {
      values.insert(values.end(), {bits, bits | sign});
    }
    return values;
  }
  for (unsigned bit = 0; bit < 8 * type.size; ++bit) {
    const Bits power = Bits{1} << bit;
    values.insert(values.end(), {extend(type, power - 1), extend(type, power), extend(type, -power)});
  }
  return values;
}

void fill_ramp(std::span<std::uint8_t> bytes, int first, int step) {
  for (auto& byte : bytes) byte = std::exchange(first, first + step);
}

// Newton's iteration doubles the number of right bits each time.
std::uint32_t inverse_of(std::uint32_t odd) {
  std::uint32_t inverse = odd;
  for (int round = 0; round < 4; ++round) inverse *= 2 - odd * inverse;
  return inverse;
}

}  // namespace

Mutator::Mutator(const Call& call, Random& random) : call_(call), random_(random) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Argument& argument = call.arguments[i];
    if (argument.last_position() != 0) scalars_.push_back(i);
    if (std::ranges::any_of(argument.buffers, &Buffer::varies)) buffers_.push_back(i);
    boundaries_.push_back(boundaries_of(argument));
  }
}

void Mutator::set(Input& input, std::size_t index, Bits bits) const {
  const Argument& argument = call_.arguments[index];
  input.values[index] = argument.value_at(
      nearest_position(argument, argument.is_buffer() ? bits : extend(argument.type, bits)));
  fill_buffers(call_, input, true);
}

std::vector<Input> Mutator::boundary_inputs() {
  Input highest = random_input(call_, random_);
  for (const std::size_t i : scalars_) set(highest, i, boundaries_[i].front());
  std::vector<Input> inputs{highest};
  for (const auto& [first, step] : {std::pair{0, 0}, {0xFF, 0}, {0x80, 0}, {1, 1}, {0xFF, -1}, {0x7F, -1}}) {
    Input& input = inputs.emplace_back(highest);
    for (const std::size_t i : buffers_) {
      if (call_.varies(input, i)) fill_ramp(input.buffers[i], first, step);
    }
  }
  for (const std::size_t i : scalars_) {
    for (const Bits bits : boundaries_[i])
      set(inputs.emplace_back(random_.one_in(2) ? highest : random_input(call_, random_)), i, bits);
  }
  return inputs;
}

Bytes* Mutator::pick_bytes(Input& input) {
  if (buffers_.empty() || (!scalars_.empty() && random_.one_in(3))) return nullptr;
  const std::size_t index = random_.pick(buffers_);
  return call_.varies(input, index) && !input.buffers[index].empty() ? &input.buffers[index] : nullptr;
}

Input Mutator::vary(Input input) {
  do {
    if (Bytes* bytes = pick_bytes(input)) {
      vary_bytes(*bytes);
    } else if (scalars_.size() > 1 && random_.one_in(3)) {
      vary_pair(input);
    } else if (!scalars_.empty()) {
      vary_scalar(input, random_.pick(scalars_));
    }
  } while (random_.one_in(3));
  return input;
}

void Mutator::vary_scalar(Input& input, std::size_t index) {
  const Argument& argument = call_.arguments[index];
  const Bits bits = input.values[index];
  const std::uint64_t last = argument.last_position(), position = nearest_position(argument, bits);
  const unsigned width = std::bit_width(last);
  // The bits of a narrow range of floats or of small integers are mostly not worth changing.
  const unsigned span = random_.one_in(8) && !argument.is_buffer() ? 8 * argument.type.size : width;
  const Bits bit = Bits{1} << random_.below(span);
  const auto move = [&](std::uint64_t distance) {
    const std::uint64_t to = random_.one_in(2) ? position + std::min(distance, last - position)
                                               : position - std::min(distance, position);
    return argument.value_at(to);
  };
  switch (random_.below(10)) {
    case 0: return set(input, index, random_.pick(boundaries_[index]));
    case 1: return set(input, index, argument.value_at(random_.up_to(last)));
    case 2: return set(input, index, move(1 + random_.below(random_.one_in(2) ? 2 : 16)));
    case 3: return set(input, index, move(bit));
    case 4:
    case 5: return set(input, index, move(1 + random_.below(bit)));
    case 6: return set(input, index, bits ^ (random_.next() & 0xFF & (Bits{0xFF} >> random_.below(7))) * bit);
    case 7: {
      const Bits other = input.values[random_.pick(scalars_)];
      const std::array related{other,         bits + other, bits - other, bits << 1,
                               bits << 1 | 1, bits >> 1,    -bits,        bits + (bits >> 1)};
      return set(input, index, random_.pick(related));
    }
    default: return set(input, index, bits ^ bit);
  }
}

// Changes that keep a sum, a difference or a ratio, which the code may already have accepted.
void Mutator::vary_pair(Input& input) {
  const std::size_t place = random_.below(scalars_.size());
  const std::size_t first = scalars_[place],
                    second = scalars_[(place + 1 + random_.below(scalars_.size() - 1)) % scalars_.size()];
  const Bits a = input.values[first], b = input.values[second];
  const Bits size =
      1 + random_.below(Bits{1} << random_.below(std::bit_width(call_.arguments[first].last_position())));
  const Bits step = random_.one_in(2) ? size : -size;
  const Bits in_ratio = a == 0 ? 0
                               : std::llround(static_cast<double>(static_cast<std::int64_t>(step)) *
                                              static_cast<double>(b) / static_cast<double>(a));
  using Pair = std::pair<Bits, Bits>;
  const std::array<Pair, 6> pairs{
      {{a + step, b + step}, {a + step, b - step}, {a + step, b + in_ratio}, {b, a}, {b, a + b}, {a - b, b}}};
  const auto [new_a, new_b] = random_.pick(pairs);
  set(input, first, new_a);
  set(input, second, new_b);
}

Input Mutator::stride(Input first, const Input& second) {
  const Bits times = random_.below(17) - 8;
  for (const std::size_t i : scalars_)
    set(first, i, first.values[i] + times * (second.values[i] - first.values[i]));
  return first;
}

Input Mutator::nudge(Input input) {
  if (scalars_.empty()) return input;
  const std::size_t index = random_.pick(scalars_);
  set(input, index, input.values[index] + 1);
  return input;
}

void Mutator::vary_bytes(Bytes& bytes) {
  const std::size_t at = random_.below(bytes.size()), other = random_.below(bytes.size());
  const auto stretch =
      std::span(bytes).subspan(std::min(at, other), std::max(at, other) - std::min(at, other) + 1);
  const int nudge = static_cast<int>(random_.below(3)) - 1;
  switch (random_.below(16)) {
    case 0: return std::ranges::fill(stretch, bytes[at]), void();
    case 1: return fill_ramp(stretch, stretch[0], nudge);
    case 2: return std::sort(stretch.begin(), stretch.end());
    case 3: return std::sort(stretch.rbegin(), stretch.rend());
    case 4:
      return std::rotate(stretch.begin(), random_.one_in(2) ? stretch.begin() + 1 : stretch.end() - 1,
                         stretch.end()),
             void();
    case 5:
    case 6: return std::swap(bytes[at], bytes[other]);
    case 7:
      return void(std::copy_n(Bytes(stretch.begin(), stretch.end()).begin(), stretch.size(),
                              &bytes[random_.up_to(bytes.size() - stretch.size())]));
    case 8: bytes[at] = bytes[other] + nudge; return;
    case 9: bytes[at] = random_.pick(std::array<std::uint8_t, 5>{0, 1, 0x7F, 0x80, 0xFF}); return;
    case 10:
    case 11: bytes[at] += nudge * static_cast<int>(1 + random_.below(random_.one_in(2) ? 2 : 16)); return;
    case 12:
    case 13: bytes[at] ^= 1 << random_.below(8); return;
    default: bytes[at] = random_.next();
  }
}

Bits Mutator::aim_bits(Bits bits, unsigned width, std::uint32_t from, std::uint32_t to) {
  const Bits difference = static_cast<std::int32_t>(to - from), flipped = from ^ to;
  // Where the operand shows among the bits, it may be a field of them.
  const Bits field = (Bits{1} << std::bit_width(from | to)) - 1;
  unsigned shift = random_.below(width);
  for (unsigned left = random_.one_in(4) ? 0 : width; left > 0 && (bits >> shift & field) != from; --left)
    shift = (shift + 1) % width;
  switch (random_.below(7)) {
    case 0: return static_cast<std::int32_t>(to);
    case 1: return bits + difference;
    case 2: return bits - difference;
    case 3: return bits ^ flipped >> (random_.one_in(2) ? 0 : shift);
    case 4: return bits + (difference << shift);

    default: return bits ^ flipped << shift;
  }
}

void Mutator::aim_bytes(Bytes& bytes, std::uint32_t from, std::uint32_t to) {
  const bool reversed = random_.one_in(4);
  const unsigned needed = std::bit_ceil((std::bit_width(from | to | 1) + 7U) / 8);
  const std::size_t width = std::min<std::size_t>(random_.one_in(4) ? 1 : needed, bytes.size());
  const auto spell = [&](std::uint32_t value) {
    Bytes spelling;
    for (std::size_t i = 0; i < width; ++i) spelling.push_back(value >> 8 * (reversed ? width - 1 - i : i));
    return spelling;
  };
  const Bytes present = spell(from);
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at + width <= bytes.size(); ++at) {
    if (std::equal(present.begin(), present.end(), &bytes[at])) places.push_back(at);
  }
  if (!places.empty() && !random_.one_in(8))
    return void(std::ranges::copy(spell(to), &bytes[random_.pick(places)]));
  std::uint8_t& byte = bytes[random_.below(bytes.size())];
  byte = aim_bits(byte, 8, from, to);
}

Input Mutator::aim(Input input, const Comparison& comparison) {
  std::uint32_t from = comparison.a, to = comparison.b;
  if (random_.one_in(3)) std::swap(from, to);
  if (from == to || random_.one_in(3)) to += random_.one_in(2) ? 1 : -1;
  if (Bytes* bytes = pick_bytes(input)) {
    aim_bytes(*bytes, from, to);
  } else if (!scalars_.empty()) {
    const std::size_t index = random_.pick(scalars_);
    set(input, index,
        aim_bits(input.values[index], 8 * std::min(call_.arguments[index].type.size, 8U), from, to));
  }
  return input;
}

std::vector<Input> Mutator::extrapolate(const Input& first, const Comparison& at_first, const Input& second,
                                        const Comparison& at_second) const {
  const auto differs = [&](std::size_t i) { return first.values[i] != second.values[i]; };
  const std::uint32_t gap = at_first.b - at_first.a, gain = gap - (at_second.b - at_second.a);
  if (gain == 0 || std::ranges::none_of(scalars_, differs)) return {};
  std::vector<Input> inputs{first};
  for (const std::size_t i : scalars_) {
    const Wide moved = static_cast<std::int64_t>(second.values[i] - first.values[i]);
    set(inputs[0], i,
        first.values[i] +
            static_cast<Bits>(moved * static_cast<std::int32_t>(gap) / static_cast<std::int32_t>(gain)));
  }
  const std::size_t index = *std::ranges::find_if(scalars_, differs);
  const Bits start = first.values[index];
  if (second.values[index] - start != 1 || std::ranges::count_if(scalars_, differs) != 1) return inputs;

  // A product that wraps around is undone by the multiplier's inverse, modulo whatever width is compared.
  const int twos = std::countr_zero(gain);
  const Bits solution = start + static_cast<std::uint32_t>((gap >> twos) * inverse_of(gain >> twos));
  for (const unsigned width : {32U - twos, 1U * std::bit_width(at_first.a | at_first.b | at_second.a), 16U}) {
    const Bits mask = (Bits{1} << width) - 1;
    set(inputs.emplace_back(first), index, (start & ~mask) | (solution & mask));
  }
  return inputs;
}

}  // namespace tickmark::measure
