// A compiler may unroll a loop away, merge it with its neighbour in the nest, or make loops that the source
// does not show. So a source loop's bound holds for a cycle of machine code only if each way round passes a
// test that belongs to that loop alone, and no way round can leave the loop and enter it afresh.

#include "bound/attribution.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"

namespace tickmark::bound {
namespace {

using Origin = Attributor::Origin;
using Kind = SourceLoop::Kind;

constexpr std::size_t largest_source = std::size_t{16} << 20;

bool any_holds(const std::vector<Passage>& passages, Position position) {
  return std::ranges::any_of(passages, [&](const Passage& passage) { return passage.holds(position); });
}

bool is_in_head(const Origin& origin, const Instance& instance) {
  return origin.is_in(instance) && instance.loop->head.holds(origin.positions[instance.level]);
}

// Whether it is part of the loop's condition, or of an if or a switch directly in its body.
bool is_test_of(const Origin& origin, const Instance& instance) {
  if (origin.loops.empty() || origin.loops.back() != instance || !origin.fully_read) return false;
  const Position position = origin.positions[instance.level];
  const auto may_repeat = [&](const Passage& passage) {
    return passage.holds(position) && passage.begin > instance.loop->whole.begin;
  };
  return is_in_head(origin, instance) || (any_holds(instance.source->tests, position) &&
                                          std::ranges::none_of(instance.source->repeatable, may_repeat));
}

// Unlike the rest, a call or a store stays in the loop that it was written in. Spills have no line of their
// own.
bool has_effect(const isa::Instruction& instruction, ir::Slot stack_pointer) {
  const auto& nodes = instruction.code.nodes;
  return instruction.flow == isa::Flow::call ||
         (std::ranges::count(nodes, ir::Op::store, &ir::Node::op) > 0 &&
          std::ranges::count(nodes, ir::Node{.op = ir::Op::get, .imm = stack_pointer}) == 0);
}

bool interchanges_loops(const std::string& producer) {
  const auto has = [&](const char* option) { return producer.find(option) != producer.npos; };
  const bool lists_options = has(" -m");
  return producer.starts_with("GNU") && !has(" -fno-loop-interchange") &&
         (!lists_options || has(" -O3") || has(" -Ofast") || has(" -floop-interchange") ||
          has(" -fprofile-use"));
}

// Questions about one loop of a routine.
class Cycle {
 public:
  Cycle(Attributor& attributor, const Routine& routine, LoopIndex index)
      : attributor_(attributor), routine_(routine), index_(index), loop_(routine.loops[index]) {}

  // The source loops that hold all its branches, from the outermost on.
  std::vector<Instance> nest() const {
    std::optional<std::vector<Instance>> common;
    for (const Origin* branch : own_branches()) {
      if (!common) common = branch->loops;
      std::erase_if(*common, [&](const Instance& instance) { return !branch->is_in(instance); });
    }
    return common.value_or(std::vector<Instance>());
  }

  // The source loops inside this one whose tests it may go round through.
  std::vector<Instance> inner_loops(const Instance& outer) const {
    std::vector<Instance> inner;
    for (const Origin* branch : own_branches()) {
      for (auto loop = std::ranges::find(branch->loops, outer) + 1; loop != branch->loops.end(); ++loop) {
        if (!std::ranges::count(inner, *loop)) inner.push_back(*loop);
      }
    }
    return inner;
  }

  bool always_passes_test_of(const std::vector<Instance>& instances) const {
    std::vector<BlockIndex> reached{loop_.header};
    for (std::size_t i = 0; i < reached.size(); ++i) {
      const Block& block = routine_.blocks[reached[i]];
      const Origin* branch = branch_of(block);
      const auto tests = [&](const Instance& instance) { return is_test_of(*branch, instance); };
      if (branch && std::ranges::any_of(instances, tests)) continue;
      for (const BlockIndex next : block.successors) {
        if (next == loop_.header) return false;
        if (loop_.holds(next) && !std::ranges::count(reached, next)) reached.push_back(next);
      }
    }
    return true;
  }

  // Rules out what else could go round through its tests: a loop hidden in one of them, or a hidden loop
  // around some of them.
  bool is_really(const Instance& instance) const {
    const SourceLoop& source = *instance.loop;
    const auto in_head = [&](const Origin* branch) { return is_in_head(*branch, instance); };
    if (std::ranges::none_of(own_branches(), in_head)) {
      if ((source.kind != Kind::endless && !source.tests_variable) || ends_in_macro(instance)) return false;
    }
    return !may_lie_in_test(instance);
  }

  // Whether some way round leaves the source loop and enters it afresh, as a loop around it would.
  bool may_enter_again(const Instance& instance) const {
    bool tests = false, ends = false;
    for (const Block& block : blocks()) {
      const Origin* branch = branch_of(block);
      if (!branch || !is_in_head(*branch, instance)) continue;
      tests = true;
      ends |= leaves(block);
    }
    const auto is_outside = [&](const Origin& origin) {
      return !origin.positions.empty() && !origin.is_in(instance);
    };
    return (tests && !ends) || any_own_instruction(is_outside, true);
  }

  // Whether the function calls itself, in or after the loop, by what may now be a jump to the loop's start.
  bool may_recur(const Instance& instance) const {
    const std::string name = instance.function.substr(0, instance.function.find_first_of("<."));
    const auto [first, last] = instance.source->calls.equal_range(name.substr(name.rfind(':') + 1));
    return std::any_of(first, last, [&](const auto& call) {
      const Position at = call.second;
      if (at < instance.loop->whole.begin || at.line > instance.loop->function_end) return false;
      const bool jumps_further = loop_.parent != no_loop && !instance.loop->whole.holds(at);
      return !jumps_further && std::ranges::none_of(routine_.blocks, [&](const Block& block) {
        const auto& positions = attributor_.origin_of(block.last().address).positions;
        return block.calls && positions.size() > instance.level && positions[instance.level].line == at.line;
      });
    });
  }

  // The source loops of a nest in which GCC may have interchanged the counts. It leaves each test its line.
  std::vector<Instance> interchangeable(const Instance& instance) const {
    LoopIndex innermost = index_;
    while (innermost + 1 < std::ssize(routine_.loops) && routine_.loops[innermost + 1].parent == innermost)
      ++innermost;
    const Block& body = routine_.blocks[routine_.loops[innermost].header];
    if (routine_.loops[innermost].last != routine_.loops[innermost].header || body.calls) return {};
    std::vector<Instance> others;
    for (LoopIndex loop = innermost; loop != no_loop; loop = routine_.loops[loop].parent) {
      const Cycle cycle(attributor_, routine_, loop);
      const auto nest = cycle.nest();
      if (nest.empty() || nest.back().loop->kind == Kind::endless || !cycle.is_plain()) {
        return loop >= index_ ? std::vector<Instance>() : others;
      }
      if (nest.back() != instance && !nest.back().loop->has_fixed_count) others.push_back(nest.back());
    }
    return others;
  }

  // Whether the source loop around `inner` goes round elsewhere: in a loop around this one, or unrolled.
  bool is_apart_from(const Instance& outer, const Instance& inner) const {
    for (LoopIndex parent = loop_.parent; parent != no_loop; parent = routine_.loops[parent].parent) {
      const auto only_in_outer = [&](const Origin& origin) {
        return origin.is_in(outer) && !origin.is_in(inner);
      };
      if (Cycle(attributor_, routine_, parent).any_own_instruction(only_in_outer)) return true;
    }
    return copies_of(inner) > 0;
  }

  // Whether the compiler tests the condition once before this loop, and then only at its end.
  bool is_rotated(const Instance& instance) const {
    if (instance.loop->kind != Kind::tests_first || !instance.loop->single_test) return false;
    for (BlockIndex index = loop_.header; index <= loop_.last; ++index) {
      const Block& block = routine_.blocks[index];
      const Origin* branch = branch_of(block);
      if (branch && is_in_head(*branch, instance) && !std::ranges::count(block.successors, loop_.header))
        return false;
      for (const BlockIndex from : block.predecessors) {
        if (!loop_.holds(from) && (index != loop_.header || !follows_head(from, instance))) return false;
      }
    }
    return !loop_.holds(routine_.entry_block);
  }

 private:
  std::span<const Block> blocks() const {
    return std::span(routine_.blocks).subspan(loop_.header, loop_.last + 1 - loop_.header);
  }

  bool leaves(const Block& block) const {
    return block.last().flow == isa::Flow::ret ||
           std::ranges::any_of(block.successors, [&](BlockIndex next) { return !loop_.holds(next); });
  }

  // It has one way out, one way round and no call.
  bool is_plain() const {
    return !calls() &&
           std::ranges::count_if(blocks(), [&](const Block& block) { return leaves(block); }) == 1;
  }

  // Then the loop may be that macro's, which another one closes.
  bool ends_in_macro(const Instance& instance) const {
    return std::ranges::any_of(blocks(), [&](const Block& block) {
      const Origin* branch = block.loop == index_ && leaves(block) ? branch_of(block) : nullptr;
      if (!branch || branch->positions.size() != instance.level + 1) return false;
      const Position at = branch->positions.back();
      const auto macro = instance.source->macro_statements.lower_bound(at);
      return macro != instance.source->macro_statements.end() && Passage{*macro, *macro}.holds(at);
    });
  }

  bool may_lie_in_test(const Instance& instance) const {
    const auto branches = own_branches();
    const auto is_opaque = [&](const Origin* branch) {
      return any_holds(instance.source->opaque_heads, branch->positions[instance.level]);
    };
    const auto in_body = [&](const Origin& origin) {
      return origin.is_in(instance) && !is_test_of(origin, instance);
    };
    if (loop_.parent != no_loop && std::ranges::all_of(branches, is_opaque) &&
        !any_own_instruction(in_body, true)) {
      const auto around = Cycle(attributor_, routine_, loop_.parent).nest();
      if (!around.empty() && around.back() == instance) return true;
    }
    const Position first = branches.front()->positions[instance.level];
    const bool one_statement = !any_own_instruction([&](const Origin& origin) {
      return origin.is_in(instance) && origin.positions[instance.level].line != first.line;
    });
    if (!one_statement || (!only_computes() && std::ranges::none_of(branches, is_opaque))) return false;
    return !any_own_instruction(in_body) || copies_of(instance) > 0;
  }

  const Origin* branch_of(const Block& block) const {
    const ir::Code& code = block.last().code;
    if (code.jump == ir::no_value || (code.condition == ir::no_value && block.successors.size() < 2))
      return nullptr;
    const Origin& origin = attributor_.origin_of(block.last().address);
    return origin.positions.empty() ? nullptr : &origin;
  }

  std::vector<const Origin*> own_branches() const {
    std::vector<const Origin*> branches;
    for (BlockIndex index = loop_.header; index <= loop_.last; ++index) {
      const Block& block = routine_.blocks[index];
      if (const Origin* branch = block.loop == index_ ? branch_of(block) : nullptr)
        branches.push_back(branch);
    }
    return branches;
  }

  template <class Test>
  bool any_own_instruction(Test test, bool with_effect = false) const {
    for (BlockIndex index = loop_.header; index <= loop_.last; ++index) {
      if (routine_.blocks[index].loop != index_) continue;
      for (const Action& action : routine_.blocks[index].actions) {
        if (with_effect && !has_effect(action.instruction(), attributor_.stack_pointer())) continue;
        if (test(attributor_.origin_of(action.instruction().address))) return true;
      }
    }
    return false;
  }

  // As a small core's shift does, and a loop that waits for something does not.
  bool only_computes() const {
    const auto loads = [](const Action& action) {
      return std::ranges::count(action.instruction().code.nodes, ir::Op::load, &ir::Node::op) > 0;
    };
    return std::ranges::none_of(blocks(), [&](const Block& block) {
      return block.calls || std::ranges::any_of(block.actions, loads);
    });
  }

  bool calls() const { return std::ranges::any_of(blocks(), &Block::calls); }

  // Other loops, neither inside nor around this one, that stand for the same source loop.
  unsigned copies_of(const Instance& instance) const {
    unsigned copies = 0;
    for (LoopIndex other = 0; other < std::ssize(routine_.loops); ++other) {
      if (routine_.loops[other].holds(loop_.header) || loop_.holds(routine_.loops[other].header)) continue;
      const auto loops = Cycle(attributor_, routine_, other).nest();
      copies += !loops.empty() && loops.back() == instance;
    }
    return copies;
  }

  // The last test of an earlier copy of the loop is no test before this one.
  bool follows_head(BlockIndex index, const Instance& instance) const {
    for (;;) {
      const Block& block = routine_.blocks[index];
      if (block.loop != no_loop && !routine_.loops[block.loop].holds(loop_.header)) return false;
      if (const Origin* branch = branch_of(block)) return is_in_head(*branch, instance);
      if (block.predecessors.size() != 1 || block.predecessors[0] >= index) return false;
      index = block.predecessors[0];
    }
  }

  Attributor& attributor_;
  const Routine& routine_;
  LoopIndex index_;
  const Loop& loop_;
};

}  // namespace

bool Origin::is_in(const Instance& instance) const { return std::ranges::count(loops, instance) > 0; }

const Source* Attributor::source(const std::string& file) {
  const auto [known, is_new] = sources_.try_emplace(file);
  std::error_code error;
  if (is_new && !file.ends_with(".s") && !file.ends_with(".S") &&
      std::filesystem::is_regular_file(file, error) && !is_stale(file)) {
    try {
      known->second = std::make_unique<Source>(read_file(file, largest_source));
    } catch (const InputError&) {
      // Its loops then need bounds by address.
    }
  }
  return known->second.get();
}

const Origin& Attributor::origin_of(Address address) {
  const auto [known, is_new] = origins_.try_emplace(address);
  Origin& origin = known->second;
  if (!is_new) return origin;
  const auto lines = subject_.program.lines_at(address);
  if (lines.front().line == 0) return origin;
  std::string context;
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const Position position{line->line, line->column};
    const Source* text = source(line->file);
    origin.fully_read &= text && (position.column != 0 || !text->crowded_lines.contains(position.line));
    for (const SourceLoop& loop : text ? std::span(text->loops) : std::span<const SourceLoop>()) {
      if (!loop.whole.holds(position)) continue;
      origin.loops.push_back({&loop, text, line->file, line->function, context, origin.positions.size()});
    }
    origin.positions.push_back(position);
    context += fmt::format("{}:{}:{};", line->function, line->line, line->column);
  }
  return origin;
}

Attribution Attributor::attribute(const Routine& routine, LoopIndex index) {
  const Cycle cycle(*this, routine, index);
  const std::vector<Instance> nest = cycle.nest();
  if (nest.empty() || !cycle.is_really(nest.back()) || cycle.may_recur(nest.back())) return {};
  Attribution attribution{{nest.back()}};
  if (!cycle.always_passes_test_of(attribution.loops)) {
    std::ranges::copy(cycle.inner_loops(nest.back()), std::back_inserter(attribution.loops));
    if (!cycle.always_passes_test_of(attribution.loops)) return {};
  }
  auto inner = nest.rbegin();
  for (;
       inner + 1 != nest.rend() && (!cycle.is_apart_from(inner[1], *inner) || cycle.may_enter_again(*inner));
       ++inner)
    attribution.loops.push_back(inner[1]);
  const auto is_tangled = [](const Instance& instance) { return instance.loop->is_tangled; };
  if (cycle.may_enter_again(*inner) || std::ranges::any_of(attribution.loops, is_tangled)) return {};
  const Address header = routine.blocks[routine.loops[index].header].first().address;
  if (interchanges_loops(subject_.program.producer_at(header)))
    attribution.swapped = cycle.interchangeable(nest.back());
  attribution.starts_in_body = attribution.loops.size() == 1 && attribution.swapped.empty() &&
                               (nest.back().loop->kind == Kind::tests_last || cycle.is_rotated(nest.back()));
  return attribution;
}

}  // namespace tickmark::bound
