#include "sim/waypoints.hpp"

namespace tickmark::sim {

Waypoint& Waypoints::at(const Position& position) {
  return waypoints_.find_or_add(position, [&] { return Waypoint{position}; });
}

Leg& Waypoints::find_leg(const timing::Model& model, const Waypoint& from,
                         const isa::Instruction& instruction, const timing::Facts& facts) {
  const Leg::Question question{from.key, facts};
  return legs_.find_or_add(
      question, [&] { return Leg{.key = question, .step = model.step(from.key.state, instruction, facts)}; });
}

Leg& Waypoints::find_leg(const timing::Model& model, const timing::State& state, timing::Event event,
                         const timing::Facts& facts) {
  const Leg::Question question{{.state = state}, facts, event};  // It costs the same at any pc.
  return legs_.find_or_add(question,
                           [&] { return Leg{.key = question, .step = model.step(state, event, facts)}; });
}

}  // namespace tickmark::sim
