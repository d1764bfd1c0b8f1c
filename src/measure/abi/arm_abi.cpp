#include <algorithm>
#include <utility>

#include "isa/thumb/thumb.hpp"
#include "measure/abi/abi.hpp"

namespace tickmark::measure {
namespace {

using program::Type;

constexpr unsigned core_registers = 4, float_registers = 16;

unsigned words_of(const Type& type) { return type.takes_no_place ? 0 : (type.size + 3) / 4; }
unsigned round_up(unsigned value, unsigned unit) { return (value + unit - 1) / unit * unit; }

bool suits_fpu(const Type& type) {
  return type.kind == Type::Kind::floating ||
         (type.float_members >= 1 && type.float_members <= 4 && !type.nontrivial);
}

Places registers_from(unsigned first, unsigned count) {
  Places places;
  for (unsigned i = 0; i < count; ++i) places.push_back({false, first + i});
  return places;
}

// The Procedure Call Standard's stage C (AAPCS32, sections 6.5 and 7.1).
class Allocator {
 public:
  Allocator(bool uses_fpu, unsigned first_register) : uses_fpu_(uses_fpu), next_core_(first_register) {}

  Places place(const Type& type) { return uses_fpu_ && suits_fpu(type) ? in_fpu(type) : in_core(type); }
  unsigned stack_bytes() const { return round_up(next_stack_, 8); }

 private:
  // A float can fill the gap that a double has left, until something goes on the stack.
  Places in_fpu(const Type& type) {
    const unsigned count = words_of(type), stride = count / std::max(type.float_members, 1U);
    for (unsigned first = 0; first + count <= float_registers; first += stride) {
      const unsigned wanted = ((1U << count) - 1) << first;
      if (floats_taken_ & wanted) continue;
      floats_taken_ |= wanted;
      return registers_from(isa::thumb::s0 + first, count);
    }
    floats_taken_ = ~0U;
    return on_stack({}, type);
  }

  Places in_core(const Type& type) {
    if (type.takes_no_place) return {};
    if (type.alignment >= 8) next_core_ = round_up(next_core_, 2);
    const unsigned free = core_registers - next_core_;
    if (words_of(type) <= free)
      return registers_from(std::exchange(next_core_, next_core_ + words_of(type)), words_of(type));
    return on_stack(registers_from(std::exchange(next_core_, core_registers), next_stack_ == 0 ? free : 0),
                    type);
  }

  Places on_stack(Places places, const Type& type) {
    if (type.alignment >= 8) next_stack_ = round_up(next_stack_, 8);
    for (; places.size() < words_of(type); next_stack_ += 4) places.push_back({true, next_stack_});
    return places;
  }

  bool uses_fpu_;
  unsigned next_core_, next_stack_ = 0, floats_taken_ = 0;
};

class ArmAbi : public Abi {
 public:
  ir::Slot stack_pointer() const override { return isa::thumb::sp; }
  Address pointer_to(Address function) const override { return function | 1; }

  ir::SlotSet core_arguments() const override { return ir::only(core_registers) - 1; }
  ir::SlotSet float_arguments() const override { return (ir::only(float_registers) - 1) << isa::thumb::s0; }

  CallLayout lay_out(const Prototype& prototype) const override {
    const Type& result = prototype.result;
    const bool uses_fpu = prototype.uses_fpu && !prototype.ellipsis,
               result_in_fpu = uses_fpu && suits_fpu(result);
    CallLayout layout;
    layout.result_in_memory =
        result.kind == Type::Kind::aggregate && !result_in_fpu && (result.size > 4 || result.nontrivial);
    layout.result =
        registers_from(result_in_fpu ? isa::thumb::s0 : 0, layout.result_in_memory ? 1 : words_of(result));
    Allocator allocator(uses_fpu, layout.result_in_memory);
    for (const auto& type : prototype.arguments) layout.arguments.push_back(allocator.place(type));
    layout.stack_bytes = allocator.stack_bytes();
    return layout;
  }

  Bytes call_code(Address at, Address function) const override {
    constexpr unsigned breakpoint = 0xBE00, branch_to_self = 0xE7FE, nop = 0xBF00;
    const std::uint32_t offset = function - (at + 4), sign = offset >> 24 & 1;
    const auto j = [&](unsigned bit) { return (~offset >> bit ^ sign) & 1; };
    Bytes code;
    for (const unsigned halfword :
         {0xF000 | sign << 10 | (offset >> 12 & 0x3FF),
          0xD000 | j(23) << 13 | j(22) << 11 | (offset >> 1 & 0x7FF), breakpoint, branch_to_self, nop, nop}) {
      code.push_back(halfword);
      code.push_back(halfword >> 8);
    }
    return code;
  }
};

}  // namespace

std::unique_ptr<Abi> make_arm_abi() { return std::make_unique<ArmAbi>(); }

}  // namespace tickmark::measure
