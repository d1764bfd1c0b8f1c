#include "measure/machine/helper_watch.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tickmark::measure {

std::map<Address, std::string> helpers_of(const program::Program& program) {
  const auto library = std::ranges::find(program.sections(), ".tickmark_library", &program::Section::name);
  if (library == program.sections().end()) return {};
  std::map<Address, std::string> helpers;
  for (const program::Symbol& symbol : program.symbols()) {
    const bool is_entry = symbol.global && symbol.kind == program::Symbol::Kind::function;
    if (is_entry && library->range.contains(symbol.address)) helpers.emplace(symbol.address, symbol.name);
  }
  return helpers;
}

HelperWatch::HelperWatch(sim::Machine& machine, const program::Program& program)
    : machine_(machine), waiting_(helpers_of(program)) {
  for (const auto& [entry, name] : waiting_) machine_.set_breakpoint(entry);
}

bool HelperWatch::absorb(const sim::Stop& stop) {
  if (stop.kind != sim::Stop::Kind::breakpoint) return false;
  const auto helper = waiting_.extract(machine_.cpu().pc);
  if (!helper) return false;
  machine_.set_breakpoint(helper.key(), false);
  seen_.insert(helper.mapped());
  return true;
}

void note_helpers(const std::set<std::string>& helpers, std::vector<std::string>& notes) {
  if (helpers.empty()) return;
  notes.push_back(fmt::format(
      "The count includes Tickmark's own runtime routines ({}); another toolchain's will cost differently.",
      fmt::join(helpers, ", ")));
}

}  // namespace tickmark::measure
