// The MSP430 EABI (SLAA534), as clang and GCC follow it.

#include <algorithm>

#include "base/error.hpp"
#include "isa/msp430/msp430.hpp"
#include "measure/abi/abi.hpp"

namespace tickmark::measure {
namespace {

using program::Type;

constexpr unsigned first_register = 12, register_count = 4;

unsigned words_of(const Type& type) { return type.nontrivial ? 1 : (type.size + 1) / 2; }

// A complex number travels in registers, as two floats do.
bool is_record(const Type& type) {
  return type.kind == Type::Kind::aggregate && type.name.find("complex") == std::string::npos;
}

// Hands out r12 to r15, and then the stack. A later argument can still take a register that is left over.
class Allocator {
 public:
  Places take(unsigned words) {
    const unsigned left = register_count - used_;
    // Only a pair that has one register left for it is split, and only if nothing has been stacked yet.
    const bool splits = words == 2 && left == 1 && !overflowed_;
    if (words > left) overflowed_ = true;
    return place(splits ? 1 : words <= left ? words : 0, words);
  }

  Places take_stack(unsigned words) { return place(0, words); }
  unsigned stack_bytes() const { return stack_bytes_; }

 private:
  Places place(unsigned in_registers, unsigned words) {
    Places places;
    while (places.size() < in_registers) places.push_back({false, first_register + used_++});
    for (; places.size() < words; stack_bytes_ += 2) places.push_back({true, stack_bytes_});
    return places;
  }

  unsigned used_ = 0, stack_bytes_ = 0;
  bool overflowed_ = false;
};

class Msp430Abi final : public Abi {
 public:
  explicit Msp430Abi(bool is_gcc) : is_gcc_(is_gcc) {}

  ir::Slot stack_pointer() const override { return isa::msp430::sp; }
  Address pointer_to(Address function) const override { return function; }

  ir::SlotSet core_arguments() const override { return (ir::only(register_count) - 1) << first_register; }

  CallLayout lay_out(const Prototype& prototype) const override {
    const auto& [arguments, result, ellipsis, uses_fpu] = prototype;
    // For a variadic function clang stacks everything, and GCC everything from the last named argument on.
    const bool stacks_all = ellipsis && !is_gcc_;
    Allocator allocator;
    CallLayout layout{.result_in_memory = is_record(result) || words_of(result) > register_count};
    if (layout.result_in_memory) {
      layout.result = stacks_all ? allocator.take_stack(1) : allocator.take(1);
    } else {
      layout.result = Allocator().take(words_of(result));
    }
    for (const Type& type : arguments) {
      const bool copied = is_record(type) && !type.nontrivial;
      if (copied && is_gcc_) {
        throw InputError("GCC passes a {} through a hidden pointer; call a function that takes a pointer",
                         type.name);
      }
      const bool stacked = copied || stacks_all || (ellipsis && layout.arguments.size() + 1 >= *ellipsis);
      layout.arguments.push_back(stacked ? allocator.take_stack(words_of(type))
                                         : allocator.take(words_of(type)));
    }
    layout.stack_bytes = allocator.stack_bytes();
    return layout;
  }

  // call #function, nop, and a jump to itself.
  Bytes call_code(Address, Address function) const override {
    return {
        0xB0, 0x12, static_cast<std::uint8_t>(function), static_cast<std::uint8_t>(function >> 8), 0x03, 0x43,
        0xFF, 0x3F};
  }

 private:
  bool is_gcc_;
};

}  // namespace

std::unique_ptr<Abi> make_msp430_abi(const program::Program& program) {
  const std::string compiler = program.compiler();
  const bool is_gcc = compiler.find("GCC") != std::string::npos || compiler.find("GNU") != std::string::npos;
  return std::make_unique<Msp430Abi>(is_gcc);
}

}  // namespace tickmark::measure
