#pragma once

#include "bound/findings.hpp"
#include "bound/state.hpp"

namespace tickmark::bound {

// Loads and stores on a state, at addresses that may be only roughly known.
class Memory {
 public:
  struct Access {
    const Value& address;
    const Range& addresses;
    unsigned bytes;
    bool moves_stack;  // It is a push or a pop.
  };

  Memory(const Subject& subject, const Image& image, Findings& findings);

  Value load(State& state, const Access& access);
  void store(State& state, const Access& access, const Value& value);
  void forget_variables(State& state);  // All that is not in the call's stack.

  // How many loads have been from writable memory that holds no variable, buffer or stack.
  std::uint64_t stray_loads() const { return stray_loads_; }

 private:
  bool is_in_stack(Address address) const { return stack_.contains(address); }
  Address live_stack(const State& state) const;
  Value unknown(const State& state, unsigned bytes, bool in_stack) const;

  Value load_at(State& state, Address address, unsigned bytes, bool pops);
  Value load_among(State& state, const Access& access);
  std::optional<Value> peek(const State& state, Address address, unsigned bytes) const;

  void store_at(State& state, Address address, unsigned bytes, const Value& value, bool pushes);
  bool store_among(State& state, const Access& access, const Value& value);
  void forget(State& state, std::uint64_t begin, std::uint64_t end, bool spare_stack);

  const Subject& subject_;
  const Image& image_;
  Findings& findings_;
  AddressRange stack_;
  ir::Slot stack_slot_;
  std::uint64_t stray_loads_ = 0;
};

}  // namespace tickmark::bound
