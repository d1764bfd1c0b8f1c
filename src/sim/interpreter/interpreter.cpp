#include "sim/interpreter/interpreter.hpp"

#include <algorithm>
#include <bit>

#include "ir/evaluate.hpp"

namespace tickmark::sim {

void Interpreter::execute(Site& site) {
  const isa::Instruction& instruction = site.instruction;
  const ir::Code& code = instruction.code;
  Cpu& cpu = board_.cpu;
  if (values_.size() <= code.nodes.size()) values_.resize(code.nodes.size() + 1);
  facts_ = {};
  accesses_ = 0;

  evaluate(site, 0, code.body);
  facts_.executed = code.condition == ir::no_value || value(code.condition);
  const bool jumps = facts_.executed && code.jump != ir::no_value;
  if (facts_.executed) {
    evaluate(site, code.body, code.nodes.size());
    if (board_.stop && board_.stop->kind == Stop::Kind::marker) return;
    if (jumps) facts_.target = value(code.jump);
    facts_.operand_class = value(code.operand_class);
    for (const ir::Write& write : code.writes) {
      if (write.slot == board_.stack_pointer) board_.lower_stack_floor(value(write.value));
    }
    for (const ir::Write& write : code.writes) cpu.slots[write.slot] = value(write.value);
  }

  Leg& leg = time(site, facts_);
  site.skips += !facts_.executed;
  cpu.pc = jumps ? facts_.target : instruction.next();
  cpu.mode = jumps ? 0 : instruction.next_mode;
  board_.advance(leg.step, first_access_);
  if (site.runs++) board_.waypoints.passed(leg, cpu);
  if (board_.observer || board_.profiler) report(instruction, leg.step);
}

void Interpreter::evaluate(Site& site, std::size_t first, std::size_t last) {
  const ir::Node* nodes = site.instruction.code.nodes.data();
  for (std::size_t index = first; index < last; ++index) {
    const ir::Node& node = nodes[index];
    std::uint32_t& result = values_[index + 1];
    if (node.op == ir::Op::constant) {
      result = node.imm;
    } else if (node.op == ir::Op::get) {
      result = board_.cpu.slots[node.imm];
    } else if (node.op <= ir::Op::sub_overflow) {
      result = ir::evaluate(node.op, value(node.a), value(node.b), value(node.c));
    } else {
      result = perform(site, node, value(node.a), value(node.b), value(node.c));
    }
  }
}

std::uint32_t Interpreter::perform(Site& site, const ir::Node& node, std::uint32_t a, std::uint32_t b,
                                   std::uint32_t c) {
  auto& slots = board_.cpu.slots;
  if (ir::is_float(node.op)) {
    return ir::evaluate_float(node.op, node.imm, a, b, c, slots[ir::float_control],
                              slots[ir::float_exceptions]);
  }
  if (node.op == ir::Op::load || node.op == ir::Op::store) return access(site, node, a, b);
  if (!a) return 0;
  if (node.op == ir::Op::fault_if) throw Fault{static_cast<FaultKind>(node.imm), site.instruction.address};
  board_.need_attention();
  return board_.system->serve(node.imm, b, c);
}

std::uint32_t Interpreter::access(Site& site, const ir::Node& node, Address address, std::uint32_t stored) {
  const auto access = std::bit_cast<ir::Access>(node.imm);
  const unsigned misalignment = address & (access.bytes - 1);
  if (misalignment && (access.must_align || board_.traps_unaligned))
    throw Fault{FaultKind::unaligned_access, address};
  const unsigned ordinal = accesses_++;
  site.lowest_access = std::min(site.lowest_access, address);
  site.highest_access = std::max(site.highest_access, address);
  if (ordinal == 0) {
    first_access_ = address;
    facts_.zone = board_.zone_of(address);
    facts_.misalignment = misalignment;
  }
  const timing::EventCounts counts = board_.cpu.counts;
  const auto when = [&] {
    // Translations may have dropped slots that an interrupt raised by this access would show.
    board_.translations_stale |= !std::exchange(site.touches_device, true) && site.notes;
    timing::Facts so_far = facts_;
    const timing::Step& step = time(site, so_far).step;
    if (board_.counts_events && node.op == ir::Op::load) board_.cpu.counts += step.early_counts;
    const auto& cycles = step.access_cycle;
    const unsigned listed = std::min<unsigned>(ordinal, cycles.size() - 1);
    return board_.cpu.now + cycles[listed] + (ordinal - listed);
  };
  if (node.op == ir::Op::load) {
    const std::uint32_t loaded = board_.read(address, access.bytes, when);
    board_.cpu.counts = counts;  // A counter read saw part of this step's gains, which `advance` adds.
    return loaded;
  }
  board_.write(address, access.bytes, stored, when);
  return 0;
}

Leg& Interpreter::time(const Site& site, timing::Facts& facts) {
  return board_.resolve_misses(facts, first_access_, [&](const timing::Facts& known) -> Leg& {
    Waypoints& waypoints = board_.waypoints;
    if (site.runs) return waypoints.leg(*board_.model, waypoints.at(board_.cpu), site.instruction, known);
    // Much code runs only once, so its first answer is not worth keeping.
    first_leg_.step = board_.model->step(board_.cpu.pipeline, site.instruction, known);
    return first_leg_;
  });
}

void Interpreter::report(const isa::Instruction& instruction, const timing::Step& step) {
  const Cycles now = board_.cpu.now;
  if (board_.observer) {
    const std::size_t evaluated = facts_.executed ? instruction.code.nodes.size() : instruction.code.body;
    board_.observer->on_instruction(
        {instruction, values().first(evaluated), facts_, step, now - step.cycles});
  }
  if (!board_.profiler) return;
  board_.profiler->add(instruction.address, instruction.mode, step.by_reason, 1);
  if (!facts_.executed || instruction.code.jump == ir::no_value) return;
  if (const auto transfer = board_.profiler->transfer_of(instruction, facts_.target))
    board_.profiler->follow(*transfer, now);
}

}  // namespace tickmark::sim
