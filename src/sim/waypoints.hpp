#pragma once

#include <optional>

#include "sim/cpu.hpp"
#include "sim/interned.hpp"
#include "timing/model.hpp"

namespace tickmark::sim {

namespace jit {
struct Root;
}

// Between two instructions.
struct Position {
  Address pc = 0;
  isa::Mode mode = 0;
  timing::State state;

  bool operator==(const Position&) const = default;
  std::uint64_t hash() const { return (state.hash() ^ pc) * 0x9E3779B97F4A7C15; }
};

inline Position position_of(const Cpu& cpu) { return {cpu.pc, cpu.mode, cpu.pipeline}; }

struct Waypoint;

// The timing model's answer to one question.
struct alignas(64) Leg {
  struct Question {
    Position from;
    timing::Facts facts;
    std::optional<timing::Event> event;  // Otherwise the instruction there.

    bool operator==(const Question&) const = default;
    std::uint64_t hash() const {
      return (from.hash() ^ facts.target ^ std::uint64_t{facts.cache_misses} << 20 ^ facts.operand_class) *
             0x9E3779B97F4A7C15;
    }
  };

  Question key;
  Waypoint* to = nullptr;  // Where it last led.
  timing::Step step;
};

// A position that the core has been in, with the ways on from it.
struct alignas(64) Waypoint {
  Position key;
  std::uint8_t *entry = nullptr, *step_entry = nullptr;  // Generated code that the host may start.
  Leg *last_leg = nullptr, *last_event = nullptr;
  Leg* way_back = nullptr;  // The return from the last exception that struck here, and where it led.
  Waypoint* after_return = nullptr;
  jit::Root *root = nullptr, *step = nullptr;
  unsigned heat = 0;
};

// Remembers the timing model's answers, linked so that following a known path needs no search.
class Waypoints {
 public:
  Waypoint& at(const Position& position);
  Waypoint& at(const Cpu& cpu) {
    return if_expected(cpu) ? *expected_ : *(expected_ = &at(position_of(cpu)));
  }

  // Null unless the core is where its last leg led, or where it was told to `expect`.
  Waypoint* if_expected(const Cpu& cpu) const {
    const bool is_there = expected_ && expected_->key.pc == cpu.pc && expected_->key.mode == cpu.mode &&
                          expected_->key.state == cpu.pipeline;
    return is_there ? expected_ : nullptr;
  }
  void expect(Waypoint* waypoint) { expected_ = waypoint; }

  Leg& leg(const timing::Model& model, Waypoint& from, const isa::Instruction& instruction,
           const timing::Facts& facts) {
    if (from.last_leg && from.last_leg->key.facts == facts) return *from.last_leg;
    return *(from.last_leg = &find_leg(model, from, instruction, facts));
  }
  Leg& leg(const timing::Model& model, const timing::State& state, timing::Event event,
           const timing::Facts& facts) {
    Leg*& last = last_leg_of(event);
    const bool answers =
        last && last->key.facts == facts && last->key.event == event && last->key.from.state == state;
    return answers ? *last : *(last = &find_leg(model, state, event, facts));
  }

  // The core has just gone along it.
  void passed(Leg& leg, const Cpu& cpu) {
    if (!leg.to) leg.to = &at(position_of(cpu));
    if (struck_ && struck_->way_back == &leg) struck_->after_return = leg.to;
    expected_ = leg.to;
  }

  std::size_t legs() const { return legs_.size(); }

 private:
  Leg& find_leg(const timing::Model& model, const Waypoint& from, const isa::Instruction& instruction,
                const timing::Facts& facts);

  Leg& find_leg(const timing::Model& model, const timing::State& state, timing::Event event,
                const timing::Facts& facts);

  // Each interrupt strikes somewhere else, so its way back is fetched while the handler runs.
  Leg*& last_leg_of(timing::Event event) {
    if (timing::returns_from_exception(event) && struck_) return struck_->way_back;
    if (!expected_) return last_event_;
    if (timing::enters_exception(event) && (struck_ = expected_)->way_back) {
      __builtin_prefetch(struck_->way_back);
      __builtin_prefetch(&struck_->way_back->step);
      __builtin_prefetch(struck_->after_return);
    }
    return expected_->last_event;
  }

  Interned<Waypoint> waypoints_;
  Interned<Leg> legs_;
  Waypoint *expected_ = nullptr, *struck_ = nullptr;
  Leg* last_event_ = nullptr;
};

}  // namespace tickmark::sim
