#include "isa/thumb/status.hpp"

namespace tickmark::isa::thumb {
namespace {

// Unrolled, because every interrupt calls both.
[[gnu::always_inline]] inline std::uint32_t gather(std::span<const std::uint32_t> slots,
                                                   std::span<const StatusBit> bits) {
  std::uint32_t value = 0;
#pragma GCC unroll 4
  for (const auto [slot, position] : bits) value |= slots[slot] << position;
  return value;
}

[[gnu::always_inline]] inline void scatter(std::span<std::uint32_t> slots, std::span<const StatusBit> bits,
                                           std::uint32_t value) {
#pragma GCC unroll 4
  for (const auto [slot, position] : bits) slots[slot] = value >> position & 1;
}

}  // namespace

std::uint32_t read_apsr(std::span<const std::uint32_t, ir::slot_count> slots) {
  return gather(slots, apsr_conditions) | gather(slots, apsr_saturation) | apsr_of_ge(slots[flags_ge]);
}

void write_apsr(std::span<std::uint32_t, ir::slot_count> slots, std::uint32_t value) {
  scatter(slots, apsr_conditions, value);
  scatter(slots, apsr_saturation, value);
  slots[flags_ge] = ge_of_apsr(value);
}

std::uint32_t read_fpscr(std::span<const std::uint32_t, ir::slot_count> slots) {
  return gather(slots, fpscr_conditions) | slots[ir::float_control] | slots[ir::float_exceptions];
}

void write_fpscr(std::span<std::uint32_t, ir::slot_count> slots, std::uint32_t value) {
  scatter(slots, fpscr_conditions, value);
  slots[ir::float_control] = value & fpscr_control;
  slots[ir::float_exceptions] = value & fpscr_exceptions;
}

}  // namespace tickmark::isa::thumb
