#include "measure/abi/usage.hpp"

#include <algorithm>
#include <map>

#include "timing/model.hpp"

namespace tickmark::measure {
namespace {

constexpr unsigned most_steps = 5000;

// One way through the code, so far.
struct Path {
  Address pc = 0;
  isa::Mode mode = 0;
  ir::SlotSet untouched = 0;               // Argument registers that still hold what the caller put there.
  std::map<ir::Slot, std::int32_t> stack;  // Slots that point so far above the caller's stack pointer.
  bool in_callee = false;
  ir::SlotSet unread = 0, unread_floats = 0;  // As in Usage.
};

class Follower {
 public:
  Follower(const program::Program& program, const target::Chip& chip)
      : program_(program), model_(timing::make_model(chip)), abi_(make_abi(program)) {}

  Usage from(Address function) {
    const std::int32_t pushed_by_call = program_.isa() == program::Isa::msp430 ? 2 : 0;
    pending_ = {{function,
                 0,
                 abi_->core_arguments() | abi_->float_arguments(),
                 {{abi_->stack_pointer(), -pushed_by_call}}}};
    for (unsigned steps = 0; !pending_.empty() && steps < most_steps; ++steps) {
      Path path = std::move(pending_.back());
      pending_.pop_back();
      const auto [seen, is_new] = untouched_at_.emplace(path.pc, path.untouched);
      if (!is_new && (path.untouched & ~seen->second) == 0) continue;
      seen->second |= path.untouched;
      step(std::move(path));
    }
    usage_.complete &= pending_.empty();
    return usage_;
  }

 private:
  using Offsets = std::vector<std::optional<std::int32_t>>;  // Of the nodes that point into the stack.

  static Offsets offsets_of(const ir::Code& code, const Path& path) {
    Offsets offsets(code.nodes.size());
    for (std::size_t i = 0; i < code.nodes.size(); ++i) {
      const ir::Node& node = code.nodes[i];
      if (node.op == ir::Op::get && path.stack.contains(node.imm)) offsets[i] = path.stack.at(node.imm);
      const bool adds = node.op == ir::Op::add || node.op == ir::Op::sub;
      if ((!adds && node.op != ir::Op::bit_and) || !offsets[node.a] ||
          code.nodes[node.b].op != ir::Op::constant)
        continue;
      // A mask only keeps a pointer aligned, or within 16 bits.
      const std::uint32_t step = adds ? static_cast<std::int16_t>(code.nodes[node.b].imm) : 0;
      offsets[i] = static_cast<std::int32_t>(*offsets[node.a] + (node.op == ir::Op::sub ? -step : step));
    }
    return offsets;
  }

  // Compilers push registers that hold nothing, just to move the stack pointer.
  bool is_push(const ir::Code& code) const {
    return std::ranges::count(code.writes, abi_->stack_pointer(), &ir::Write::slot) != 0 &&
           std::ranges::count(code.nodes, ir::Op::store, &ir::Node::op) != 0;
  }

  void note_reads(const ir::Code& code, const Path& path, const Offsets& offsets) {
    if (is_push(code)) return;
    for (const ir::Node& node : code.nodes) {
      if (node.op == ir::Op::get && (path.untouched & ir::only(node.imm)))
        usage_.reads.insert({false, node.imm});
      if (node.op == ir::Op::load && offsets[node.a].value_or(-1) >= 0)
        usage_.reads.insert({true, *offsets[node.a] & -program_.pointer_size()});
    }
  }

  void step(Path path) {
    const auto bytes = program_.bytes_at(path.pc);
    usage_.complete &= !bytes.empty();
    if (bytes.empty()) return;
    const isa::Instruction instruction = model_->architecture().decode(path.pc, path.mode, bytes);
    const ir::Code& code = instruction.code;
    const Offsets offsets = offsets_of(code, path);
    note_reads(code, path, offsets);

    for (const ir::Node& node : code.nodes) {
      if (node.op == ir::Op::get) path.unread &= ~ir::only(node.imm);
    }
    if (instruction.flow == isa::Flow::ret && !path.in_callee) {
      usage_.unread &= path.unread;
      usage_.unread_floats &= path.unread & path.unread_floats;
    }

    Path skipped = path;
    for (const auto [slot, value] : code.writes) {
      usage_.writes |= ir::only(slot);
      path.untouched &= ~ir::only(slot);
      const ir::Node& source = code.nodes[value];
      const ir::SlotSet involved = ir::only(slot) | (source.op == ir::Op::get ? ir::only(source.imm) : 0);
      path.unread |= ir::only(slot);
      path.unread_floats &= ~ir::only(slot);
      if (involved & abi_->float_arguments()) path.unread_floats |= ir::only(slot);
      path.stack.erase(slot);
      if (offsets[value]) path.stack[slot] = *offsets[value];
    }
    if (code.jump == ir::no_value) return go_on(instruction, std::move(path));
    const bool calls = instruction.flow == isa::Flow::call;
    if (code.nodes[code.jump].op == ir::Op::constant) {
      path.pc = code.nodes[code.jump].imm;
      path.mode = 0;
      path.in_callee |= calls;
      if (calls) path.stack.clear();
      pending_.push_back(std::move(path));
    } else if (instruction.flow != isa::Flow::ret) {
      usage_.complete = false;
    }
    if (calls) {
      skipped.untouched = skipped.unread = 0;
      std::erase_if(skipped.stack,
                    [&](const auto& known) { return abi_->core_arguments() & ir::only(known.first); });
    }
    if (calls || code.condition != ir::no_value) go_on(instruction, std::move(skipped));
  }

  // What follows a call that does not return is no code, or another function's.
  void go_on(const isa::Instruction& instruction, Path path) {
    path.pc = instruction.next();
    path.mode = instruction.next_mode;
    if (program_.function_at(path.pc) == program_.function_at(instruction.address)) {
      pending_.push_back(std::move(path));
    } else if (instruction.flow != isa::Flow::call) {
      usage_.complete = false;
    }
  }

  const program::Program& program_;
  std::unique_ptr<timing::Model> model_;
  std::unique_ptr<Abi> abi_;
  std::vector<Path> pending_;
  std::map<Address, ir::SlotSet> untouched_at_;
  Usage usage_;
};

}  // namespace

Usage usage_of(const program::Program& program, const target::Chip& chip, Address function) {
  return Follower(program, chip).from(function);
}

}  // namespace tickmark::measure
