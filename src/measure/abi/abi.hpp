#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "ir/code.hpp"
#include "program/program.hpp"

namespace tickmark::measure {

// Where one word of a value lies. A word is as large as a pointer.
struct Place {
  bool on_stack = false;
  unsigned index = 0;  // A slot, or bytes above the stack pointer as it is before the call instruction.

  auto operator<=>(const Place&) const = default;
};

using Places = std::vector<Place>;  // Lowest word first. A value is extended to whole words.

struct CallLayout {
  std::vector<Places> arguments;
  Places result;
  bool result_in_memory = false;  // Then `result` is where the caller passes that memory's address.
  unsigned stack_bytes = 0;       // Of arguments, rounded up to keep the stack aligned.

  bool operator==(const CallLayout&) const = default;
};

// All that decides where a call's values go.
struct Prototype {
  std::vector<program::Type> arguments;
  program::Type result;
  std::optional<std::size_t> ellipsis;  // Of a variadic function, how many arguments come before it.
  bool uses_fpu = false;                // For floats.
};

// One architecture's calling convention.
class Abi {
 public:
  virtual ~Abi() = default;

  virtual ir::Slot stack_pointer() const = 0;
  virtual Address pointer_to(Address function) const = 0;  // As a function pointer holds it.

  virtual CallLayout lay_out(const Prototype& prototype) const = 0;

  // The slots that can hold arguments.
  virtual ir::SlotSet core_arguments() const = 0;
  virtual ir::SlotSet float_arguments() const { return 0; }

  // At most call_site_bytes: a 4-byte call of `function`, then a 16-bit instruction to return to, and
  // whatever keeps a real core from running on.
  virtual Bytes call_code(Address at, Address function) const = 0;
};

constexpr unsigned call_site_bytes = 16;

std::unique_ptr<Abi> make_arm_abi();
std::unique_ptr<Abi> make_msp430_abi(const program::Program& program);
std::unique_ptr<Abi> make_abi(const program::Program& program);

}  // namespace tickmark::measure
