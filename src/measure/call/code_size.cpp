#include "measure/call/code_size.hpp"

#include "measure/call/call.hpp"
#include "timing/model.hpp"

namespace tickmark::measure {
namespace {

std::optional<Address> fixed_target(const isa::Instruction& instruction) {
  const ir::Code& code = instruction.code;
  if (code.jump == ir::no_value || code.nodes[code.jump].op != ir::Op::constant) return {};
  return code.nodes[code.jump].imm;
}

// Follows control flow rather than reading straight through, since literals can look like branches.
class Reach {
 public:
  explicit Reach(const Variant& variant)
      : program_(variant.program()), model_(timing::make_model(variant.chip)) {}

  void keep_within(const std::set<Address>& starts, const std::set<Address>& ends) {
    for (const Address start : starts) in_part_.insert(program_.function_at(start));
    visited_ = ends;
  }

  const std::set<Address>& visited() const { return visited_; }

  std::uint64_t bytes_from(const std::set<Address>& entries) {
    for (pending_.assign(entries.begin(), entries.end()); !pending_.empty();) {
      const Address address = pending_.back();
      pending_.pop_back();
      follow(address);
    }
    // The routines of a library may overlap.
    std::uint64_t total = 0, counted_to = 0;
    for (const auto& [begin, end] : extents_) {
      total += std::max(end, counted_to) - std::max(begin, counted_to);
      counted_to = std::max(end, counted_to);
    }
    return total;
  }

 private:
  isa::Instruction decode(Address address, isa::Mode mode) const {
    return model_->architecture().decode(address, mode, program_.bytes_at(address));
  }

  void follow(Address address) {
    const program::Symbol* function = program_.function_at(address);
    if (!function) return;
    const std::uint64_t end = function->size != 0 ? function->address + function->size : UINT32_MAX;
    const bool counts_whole = function->size != 0 && !in_part_.contains(function);
    if (counts_whole) extents_.emplace(function->address, end);
    for (isa::Mode mode = 0;
         address < end && !program_.bytes_at(address).empty() && visited_.insert(address).second;) {
      const isa::Instruction instruction = decode(address, mode);
      if (!counts_whole) extents_.emplace(address, instruction.next());
      const auto target = fixed_target(instruction);
      if (target) pending_.push_back(*target);
      // The cases of a switch lie behind a table, which a jump or a helper's call reads.
      const bool indirect = !target && instruction.flow == isa::Flow::jump;
      if (indirect && function->size != 0) find_calls({instruction.next(), end - instruction.next()});
      const bool leaves = instruction.code.jump != ir::no_value && instruction.flow != isa::Flow::call;
      if (leaves && instruction.code.condition == ir::no_value) return;
      address = instruction.next();
      mode = instruction.next_mode;
    }
  }

  void find_calls(AddressRange range) {
    constexpr unsigned long_instruction = 4;
    for (Address address = range.begin; range.contains(address, long_instruction); address += 2) {
      if (program_.bytes_at(address).empty()) return;
      const isa::Instruction instruction = decode(address, 0);
      const auto target = instruction.size >= long_instruction ? fixed_target(instruction) : std::nullopt;
      const program::Symbol* callee = target ? program_.function_at(*target) : nullptr;
      if (callee && callee->address == *target) pending_.push_back(*target);
    }
  }

  const program::Program& program_;
  std::unique_ptr<timing::Model> model_;
  std::vector<Address> pending_;
  std::set<Address> visited_;
  std::set<const program::Symbol*> in_part_;  // Functions of which only what is reached counts.
  std::set<std::pair<std::uint64_t, std::uint64_t>> extents_;
};

}  // namespace

std::uint64_t code_bytes(const Variant& variant, Address function) {
  return Reach(variant).bytes_from({function});
}

std::set<Address> reach_of(const Variant& variant, Address function) {
  Reach reach(variant);
  reach.bytes_from({function});
  return reach.visited();
}

std::uint64_t code_bytes_between(const Variant& variant, const std::set<Address>& starts,
                                 const std::set<Address>& ends) {
  Reach reach(variant);
  reach.keep_within(starts, ends);
  return reach.bytes_from(starts);
}

}  // namespace tickmark::measure
