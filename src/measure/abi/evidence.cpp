#include "measure/abi/evidence.hpp"

#include <algorithm>
#include <bit>

#include "measure/call/scalar.hpp"

namespace tickmark::measure {

using program::Arrival;
using program::Signature;
using program::Type;

Evidence::Evidence(const program::Program& program, const target::Chip& chip, const program::Symbol& function)
    : abi_(make_abi(program)),
      signature_(program.signature(function).value_or(Signature())),
      usage_(usage_of(program, chip, function.address)) {}

bool Evidence::allows(const CallLayout& layout) const {
  std::set<Place> given;
  if (layout.result_in_memory) given.insert(layout.result.front());
  for (const Places& places : layout.arguments) given.insert(places.begin(), places.end());
  for (std::size_t i = 0; i < std::min(signature_.parameters.size(), layout.arguments.size()); ++i) {
    if (!arrives_at(signature_.parameters[i].arrival, layout.arguments[i])) return false;
  }
  return returns_in(layout, given) && (signature_.variadic || std::ranges::includes(given, usage_.reads));
}

bool Evidence::reads(const Places& places) const {
  return std::ranges::any_of(places, [&](Place place) { return usage_.reads.contains(place); });
}

bool Evidence::ignores(const Places& places) const { return usage_.complete && !reads(places); }

bool Evidence::is_float_register(Place place) const {
  return !place.on_stack && (abi_->float_arguments() & ir::only(place.index));
}

// Only a floating-point result has two places to choose from.
bool Evidence::returns_in(const CallLayout& layout, const std::set<Place>& given) const {
  const Type& type = signature_.result;
  if (layout.result.empty() || layout.result_in_memory || (!is_floating(type) && type.float_members == 0))
    return true;
  const ir::SlotSet own = ir::only(layout.result[0].index);
  const bool in_fpu = is_float_register(layout.result[0]);
  if (in_fpu && usage_.complete && !given.contains(layout.result[0]) && !(usage_.writes & own)) return false;
  const ir::SlotSet others = in_fpu ? abi_->core_arguments() : abi_->float_arguments();
  return (usage_.unread & own) || !(usage_.unread_floats & others & -others);
}

// A register that takes no arguments is where the function's first instructions move one to.
bool Evidence::arrives_at(const Arrival& arrival, const Places& places) const {
  const auto is_first = [&](Place place) { return !places.empty() && places[0] == place; };
  const auto index = static_cast<unsigned>(arrival.value);
  if (arrival.kind == Arrival::Kind::stack) return is_first({true, index});
  if (arrival.kind == Arrival::Kind::core_register)
    return !(abi_->core_arguments() & ir::only(index)) || is_first({false, index});
  const unsigned slot = std::countr_zero(abi_->float_arguments()) + index;
  return arrival.kind != Arrival::Kind::float_register || slot >= ir::slot_count ||
         !is_float_register({false, slot}) || is_first({false, slot}) || is_first({false, slot ^ 1});
}

}  // namespace tickmark::measure
