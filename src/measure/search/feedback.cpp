#include "measure/search/feedback.hpp"

namespace tickmark::measure {
namespace {

constexpr std::uint32_t followed_rounds = 64;  // Of one decision in a loop.
constexpr std::size_t max_comparisons = 512;
constexpr std::uint32_t first_operand_class = 2;  // After the two ways out of a decision.

}  // namespace

void Feedback::clear() {
  ++run_;
  counts_.clear();
  comparisons_.clear();
  latest_ = {};
}

std::uint32_t& Feedback::count_of(Address pc, std::uint32_t what) {
  const std::uint64_t key = std::uint64_t{pc} << 32 | what;
  Slot& slot = slots_[key];
  if (slot.run != run_) {
    slot = {run_, counts_.size()};
    counts_.emplace_back(key, 0);
  }
  return counts_[slot.index].second;
}

// An instruction that sets flags has several predicates, of which an overflow has the original operands.
void Feedback::note_operands(const sim::Executed& executed) {
  const auto& nodes = executed.instruction.code.nodes;
  const auto& values = executed.values;
  const ir::Code& code = executed.instruction.code;
  for (std::size_t i = 0; i < values.size() && i < nodes.size(); ++i) {
    const ir::Node& node = nodes[i];
    if (!ir::is_predicate(node.op)) continue;
    const std::uint32_t a = values[node.a], b = values[node.b];
    const bool tests_flags = code.condition != ir::no_value && i <= code.condition &&
                             nodes[node.a].op == ir::Op::get && (flags_ & ir::only(nodes[node.a].imm)) != 0;
    if (tests_flags) continue;
    if (node.op == ir::Op::add_overflow) {
      latest_ = {0, a, -(b + values[node.c])};
    } else if (node.op == ir::Op::sub_overflow || node.op == ir::Op::equal || node.op == ir::Op::not_equal ||
               ir::is_float(node.op)) {
      latest_ = {0, a, b};
    }
  }
}

void Feedback::on_instruction(const sim::Executed& executed) {
  const isa::Instruction& instruction = executed.instruction;
  const ir::Code& code = instruction.code;
  const Address pc = instruction.address;
  // A jump such as CBZ compares for itself; any other conditional instruction follows the flags before it.
  const bool jumps = code.jump != ir::no_value;
  if (jumps) note_operands(executed);
  if (code.condition != ir::no_value) {
    const bool way = executed.facts.executed;
    const std::uint32_t other = count_of(pc, !way), round = other + count_of(pc, way)++;
    if (round < followed_rounds && comparisons_.size() < max_comparisons) {
      comparisons_.push_back({std::uint64_t{pc} << 32 | round << 1 | way, latest_.a, latest_.b});
    }
  }
  if (!executed.facts.executed) return;
  if (!jumps) note_operands(executed);
  if (code.operand_classes > 1) ++count_of(pc, first_operand_class + executed.facts.operand_class);
  if (jumps && instruction.flow != isa::Flow::ret && code.nodes[code.jump].op != ir::Op::constant)
    ++count_of(pc, executed.facts.target);
}

}  // namespace tickmark::measure
