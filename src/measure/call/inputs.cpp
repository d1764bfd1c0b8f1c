#include "measure/call/inputs.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "measure/call/random.hpp"

namespace tickmark::measure {
namespace {

double values_in(const Argument& argument) { return static_cast<double>(argument.last_position()) + 1; }

std::size_t varying_bytes(const Argument& argument) {
  std::size_t longest = 0;
  for (const auto& buffer : argument.buffers)
    longest = std::max(longest, buffer.varies ? buffer.contents.size() : 0);
  return longest;
}

// Whether `any` has too many values for a sample to hold them all.
bool draws_any(const Call& call, Inputs::Coverage coverage) {
  double count = 1;
  for (const auto& argument : call.arguments) count *= argument.any ? values_in(argument) : 1;
  return coverage != Inputs::Coverage::everything && count > Inputs::draws;
}

}  // namespace

void require_pointees(const Call& call) {
  for (const auto& argument : call.arguments) {
    if (!argument.any || argument.type.kind != program::Type::Kind::pointer) continue;
    throw InputError(
        "the pointer {} of {} needs something to point at: bytes(n), zeros(n), \"text\" or &variable",
        argument.name, call.name);
  }
}

void fill_buffers(const Call& call, Input& input, bool keep_varying) {
  input.buffers.resize(call.arguments.size());
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    if (!call.arguments[i].is_buffer()) continue;
    const Buffer& buffer = call.arguments[i].buffers[input.values[i]];
    const std::size_t length = buffer.length_from ? input.values[*buffer.length_from] * buffer.length_factor
                                                  : buffer.contents.size();
    Bytes& bytes = input.buffers[i];
    bytes.resize(keep_varying && buffer.varies ? std::min(length, bytes.size()) : 0);
    bytes.insert(bytes.end(), buffer.contents.data() + bytes.size(), buffer.contents.data() + length);
  }
}

Input random_input(const Call& call, Random& random) {
  Input input;
  for (const auto& argument : call.arguments)
    input.values.push_back(argument.value_at(random.up_to(argument.last_position())));
  fill_buffers(call, input, false);
  for (std::size_t i = 0; i < input.buffers.size(); ++i) {
    if (call.varies(input, i)) random.fill(input.buffers[i]);
  }
  return input;
}

Inputs::Inputs(const Call& call, std::uint64_t seed, Coverage coverage)
    : call_(call), seed_(seed), coverage_(coverage), draws_any_(draws_any(call, coverage)) {
  require_pointees(call);
  if (const double count = estimate(call, coverage); count >= 0x1p63) {
    throw InputError("{} has {:.1e} inputs, too many to sweep; narrow them, or let `tickmark worst` search",
                     call.name, count);
  }
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Argument& argument = call.arguments[i];
    const bool drawn = draws_any_ && argument.any;
    const std::size_t bytes = varying_bytes(argument);
    if (!drawn) axes_.push_back({Axis::Kind::argument, i, argument.last_position() + 1});
    if (coverage == Coverage::everything && bytes != 0)
      axes_.push_back({Axis::Kind::contents, i, std::uint64_t{1} << 8 * bytes});
    const bool needs_draw = drawn || (coverage == Coverage::sample_contents && bytes != 0);
    if (needs_draw && std::ranges::count(axes_, Axis::Kind::draw, &Axis::kind) == 0)
      axes_.push_back({Axis::Kind::draw, i, draws});
    exhaustive_ &= !drawn && (bytes == 0 || coverage == Coverage::everything);
  }
  for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
    axis->stride = size_;
    size_ *= axis->size;
  }
}

double Inputs::estimate(const Call& call, Coverage coverage) {
  bool drawn = draws_any(call, coverage);
  double count = 1;
  for (const auto& argument : call.arguments) {
    if (!argument.any || !draws_any(call, coverage)) count *= values_in(argument);
    if (coverage == Coverage::everything) count *= std::pow(256.0, varying_bytes(argument));
    drawn |= coverage == Coverage::sample_contents && varying_bytes(argument) != 0;
  }
  return drawn ? count * draws : count;
}

Input Inputs::at(std::uint64_t index) const {
  Input input;
  assign(index, input);
  return input;
}

void Inputs::assign(std::uint64_t index, Input& input) const {
  input.values.resize(call_.arguments.size());
  for (const auto& axis : axes_) {
    if (axis.kind == Axis::Kind::argument)
      input.values[axis.argument] = call_.arguments[axis.argument].value_at(axis.digit(index));
    if (axis.kind == Axis::Kind::draw && draws_any_) draw(axis.digit(index), input, false);
  }
  fill_buffers(call_, input, false);
  for (const auto& axis : axes_) {
    if (axis.kind == Axis::Kind::draw && coverage_ == Coverage::sample_contents)
      draw(axis.digit(index), input, true);
    if (axis.kind != Axis::Kind::contents || !call_.varies(input, axis.argument)) continue;
    Bytes& bytes = input.buffers[axis.argument];
    std::uint64_t number = axis.digit(index);
    for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, number >>= 8) *byte = number;
  }
}

void Inputs::draw(std::uint64_t number, Input& input, bool contents) const {
  for (std::size_t i = 0; i < call_.arguments.size(); ++i) {
    const Argument& argument = call_.arguments[i];
    Random random(seed_, ~i, number);
    if (contents && call_.varies(input, i)) random.fill(input.buffers[i]);
    if (!contents && argument.any)
      input.values[i] = argument.value_at(random.up_to(argument.last_position()));
  }
}

Inputs::Row Inputs::row_at(std::uint64_t index) const {
  const auto axis =
      std::ranges::find_if(axes_, [](const Axis& one) { return one.stride == 1 && one.size > 1; });
  if (axis == axes_.end() || axis->kind != Axis::Kind::argument) return {};
  const Argument& argument = call_.arguments[axis->argument];
  std::uint64_t position = axis->digit(index);
  for (const auto& run : argument.runs) {
    if (position > run.steps) {
      position -= run.steps + 1;
      continue;
    }
    const std::uint64_t count = run.steps - position + 1;
    if (run.kind == Run::Kind::integers) return {axis->argument, run.step, count};
    if (run.kind != Run::Kind::every_float) break;
    // The bits of negative floats count down to minus zero, and then those of positive ones count up.
    const Bits bits = argument.value_at(axis->digit(index)), sign = Bits{1} << (8 * argument.type.size - 1);
    return bits & sign ? Row{axis->argument, ~Bits{0}, std::min(count, (bits ^ sign) + 1)}
                       : Row{axis->argument, 1, count};
  }
  return {};
}

}  // namespace tickmark::measure
