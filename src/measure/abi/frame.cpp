#include "measure/abi/frame.hpp"

#include <array>

#include "measure/call/scalar.hpp"

namespace tickmark::measure {
namespace {

using Kind = program::Type::Kind;

std::array<std::uint8_t, 8> little_endian(Bits bits) {
  std::array<std::uint8_t, 8> bytes;
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = bits >> 8 * i;
  return bytes;
}

// One word of what an argument's places get.
std::uint32_t passed_word(const Call& call, const Frame& frame, const Input& input, std::size_t index,
                          std::size_t word) {
  const Argument& argument = call.arguments[index];
  const std::size_t offset = word * call.word_bytes;
  Bits bits = 0;
  if (argument.in_memory()) {
    bits = frame.buffers[index].begin;
  } else if (argument.is_buffer()) {
    const Bytes& bytes = input.buffers[index];
    for (std::size_t i = std::min(offset + call.word_bytes, bytes.size()); i-- > offset;)
      bits = bits << 8 | bytes[i];
  } else {
    bits = input.values[index] >> 8 * offset;
  }
  return bits & call.word_mask();
}

void put(const Call& call, const Frame& frame, const Loader& loader, Place place, std::uint32_t word) {
  if (!place.on_stack) return loader.set_slot(place.index, word);
  const auto bytes = little_endian(word);
  loader.write(frame.stack_pointer + place.index, std::span(bytes).first(call.word_bytes));
}

}  // namespace

void load_input(const Call& call, const Frame& frame, const Input& input, const Loader& loader,
                bool with_buffers) {
  if (call.layout.result_in_memory) put(call, frame, loader, call.layout.result.front(), frame.result.begin);
  for (std::size_t i = 0; i < call.layout.arguments.size(); ++i) {
    const Places& places = call.layout.arguments[i];
    for (std::size_t word = 0; word < places.size(); ++word)
      put(call, frame, loader, places[word], passed_word(call, frame, input, i, word));

    const Argument& argument = call.arguments[i];
    if (!with_buffers || !argument.in_memory()) continue;
    const auto scalar = little_endian(input.values[i]);
    loader.write(frame.buffers[i].begin, argument.is_buffer() ? std::span(input.buffers[i])
                                                              : std::span(scalar).first(argument.type.size));
  }
}

std::optional<Bits> returned_bits(const Call& call, std::span<const std::uint32_t> slots) {
  const program::Type& type = call.result;
  if (type.kind == Kind::none || type.kind == Kind::aggregate || call.layout.result_in_memory) return {};
  if (type.size > 8 || type.size < (is_floating(type) ? 4 : 1)) return {};
  Bits bits = 0;
  for (std::size_t word = 0; word < call.layout.result.size(); ++word) {
    bits |= Bits{slots[call.layout.result[word].index] & call.word_mask()} << 8 * call.word_bytes * word;
  }
  return extend(type, bits);
}

std::optional<result::Value> returned_value(const Call& call, std::span<const std::uint32_t> slots,
                                            const Bytes& result_memory) {
  if (const auto bits = returned_bits(call, slots)) return describe_value(call.result, *bits);
  if (call.result.kind != Kind::aggregate || call.layout.result.empty()) return {};
  if (call.layout.result_in_memory) return result::value_of(result_memory);
  Bytes bytes(call.result.size);
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = slots[call.layout.result[i / call.word_bytes].index] >> 8 * (i % call.word_bytes);
  return result::value_of(bytes);
}

}  // namespace tickmark::measure
