#pragma once

#include <any>
#include <cstdint>
#include <optional>

#include "base/fault.hpp"
#include "base/types.hpp"

namespace tickmark::sim {

// Something with state that a snapshot covers.
class Part {
 public:
  virtual ~Part() = default;
  virtual std::any save() const = 0;
  virtual void restore(const std::any& saved) = 0;
};

// Gives a Part its snapshot: keep everything that changes in `state_`.
template <class Base, class State>
class Stateful : public Base {
 public:
  using Base::Base;
  std::any save() const override { return state_; }
  void restore(const std::any& saved) override { state_ = std::any_cast<const State&>(saved); }

 protected:
  State state_{};
};

// Memory-mapped registers. Devices are never ticked: they are formulas of `at`, the cycle of the access.
// They may throw a Fault. After any access the machine calls System::attend.
class Device : public Part {
 public:
  virtual std::uint32_t read(Address address, unsigned bytes, Cycles at) = 0;
  virtual void write(Address address, unsigned bytes, std::uint32_t value, Cycles at) = 0;
};

// All of a core that is not its instructions' IR: interrupts, sleep, special registers and its devices.
class System : public Part {
 public:
  // Resets the devices and the core, and jumps to the reset vector. Memory keeps its contents.
  virtual void reset() = 0;

  // An ir::Op::request, in the middle of its instruction: pc and `now` are still those of its start, and
  // its writes come afterwards. It may throw a Fault. The machine calls `attend` after the instruction.
  virtual std::uint32_t serve(std::uint32_t request, std::uint32_t a, std::uint32_t b) = 0;

  // Between instructions, once the deadline has come. Takes an interrupt, sleeps, wakes or stops the
  // machine, and returns the next deadline. While the core sleeps, time skips to that deadline.
  virtual Cycles attend() = 0;

  // The pc cannot be fetched. Returns the next deadline if that has a meaning here, as an exception
  // return does.
  virtual std::optional<Cycles> leave_through(Address pc) = 0;

  // Returns true if the firmware's own handler took the fault. Otherwise the run stops with it.
  virtual bool deliver(const Fault& fault) = 0;
};

}  // namespace tickmark::sim
