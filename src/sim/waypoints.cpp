#include "sim/waypoints.hpp"

namespace tickmark::sim {
namespace {

void prefetch(const Leg* leg) {
  if (!leg) return;
  __builtin_prefetch(&leg->step);
  __builtin_prefetch(leg->to);
}

}  // namespace

Waypoint& Waypoints::at(const Position& position) {
  return waypoints_.find_or_add(position, [&] { return Waypoint{position}; });
}

Leg& Waypoints::find_leg(const timing::Model& model, const Waypoint& from,
                         const isa::Instruction& instruction, const timing::Facts& facts) {
  const Leg::Question question{from.key, facts};
  return legs_.find_or_add(
      question, [&] { return Leg{.key = question, .step = model.step(from.key.state, instruction, facts)}; });
}

// Each interrupt strikes somewhere else, so its way back is fetched while the handler runs.
Leg*& Waypoints::last_leg_of(timing::Event event) {
  if (timing::enters_exception(event)) {
    struck_ = expected_;
    if (struck_) prefetch(struck_->way_back);
  }
  if (timing::returns_from_exception(event) && struck_) return struck_->way_back;
  return expected_ ? expected_->last_event : last_event_;
}

Leg& Waypoints::leg(const timing::Model& model, const timing::State& state, timing::Event event,
                    const timing::Facts& facts) {
  Leg*& last = last_leg_of(event);
  if (last && last->key.facts == facts && last->key.event == event && last->key.from.state == state)
    return *last;
  const Leg::Question question{{.state = state}, facts, event};  // It costs the same at any pc.
  last = &legs_.find_or_add(question,
                            [&] { return Leg{.key = question, .step = model.step(state, event, facts)}; });
  return *last;
}

}  // namespace tickmark::sim
