#include "sim/site.hpp"

namespace tickmark::sim {

Site* Sites::find_or_decode(const timing::Model& model, const Region& region, Address pc, isa::Mode mode,
                            bool must_keep) {
  const Offset offset = region.offset_of(pc);
  const std::size_t available = region.range.end() - pc;
  const auto decode = [&] {
    return Site{.instruction = model.decode(pc, mode, {memory_.bytes() + offset, available}),
                .breakpoint = breakpoints_.contains(pc)};
  };
  const bool is_new = !seen_[offset / 2];
  seen_[offset / 2] = true;
  if (is_new && !must_keep) return &(passing_ = decode());

  for (auto [known, last] = by_address_.equal_range(pc); known != last; ++known) {
    if (known->second->instruction.mode == mode) return recent_at(pc) = known->second;
  }
  Site& site = sites_.emplace_back(decode());
  memory_.watch(offset, std::min<std::size_t>(site.instruction.size, available));
  by_address_.emplace(pc, &site);
  return recent_at(pc) = &site;
}

bool Sites::set_breakpoint(Address address, bool armed) {
  if (!(armed ? breakpoints_.insert(address).second : breakpoints_.erase(address))) return false;
  for (auto [known, last] = by_address_.equal_range(address); known != last; ++known)
    known->second->breakpoint = armed;
  return by_address_.contains(address);
}

void Sites::clear() {
  for (const Site& site : sites_) recent_at(site.instruction.address) = nullptr;
  sites_.clear();
  by_address_ = {};
  memory_.unwatch_all();
}

}  // namespace tickmark::sim
