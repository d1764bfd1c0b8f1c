#include "sim/jit/recorder.hpp"

#include <bit>

#include "sim/jit/translator.hpp"

namespace tickmark::sim::jit {
namespace {

using ir::Op;

constexpr std::size_t longest_piece = 200, long_piece = 60, unrolled_length = 24, most_rounds = 4;

// Whether generated code could have done what the interpreter just did.
bool can_repeat(Context& context, const Recorded& recorded) {
  const auto& nodes = recorded.site->instruction.code.nodes;
  for (std::size_t index = 0; index < recorded.values.size(); ++index) {
    const ir::Node& node = nodes[index];
    if (node.op == Op::request && recorded.values[node.a]) return false;
    if (ir::is_float(node.op) && (context.board.cpu.slots[ir::float_control] & float_modes_unlike_host))
      return false;
    if (node.op != Op::load && node.op != Op::store) continue;
    if (!is_direct(context, recorded.values[node.a], std::bit_cast<ir::Access>(node.imm).bytes,
                   node.op == Op::store))
      return false;
  }
  return true;
}

}  // namespace

Recording record(Context& context, Interpreter& interpreter, Reach reach, Cycles until) {
  const bool far = reach == Reach::round_the_loop;
  Board& board = context.board;
  const Position start = position_of(board.cpu);
  Recording recording{{}, start};
  auto& [path, end] = recording;
  std::size_t rounds = 0, looped_length = 0;
  while (path.size() < longest_piece && board.cpu.now < until) {
    Site* site = board.sites.at(*board.model, end.pc, end.mode);
    if (!site || site->breakpoint || board.code_is_stale() || !context.notebook.of(*site).translatable) break;
    interpreter.execute(*site);
    const ir::Code& code = site->instruction.code;
    const bool executed = interpreter.facts().executed;
    const auto values = interpreter.values().first(executed ? code.nodes.size() : code.body);
    Recorded recorded{site, end, interpreter.facts(), {values.begin(), values.end()}};
    if (board.stop || !can_repeat(context, recorded)) break;
    path.push_back(std::move(recorded));
    end = position_of(board.cpu);

    if (reach == Reach::next_piece) {
      const Waypoint& next = board.waypoints.at(board.cpu);
      if (next.entry || next.step_entry || (executed && code.jump != ir::no_value)) break;
    } else if (far && end == start) {
      looped_length = path.size();
      if (++rounds == most_rounds || path.size() >= unrolled_length) break;
    } else if (executed && code.jump != ir::no_value) {
      const bool is_call_or_return = site->instruction.flow != isa::Flow::jump;
      if (jumps_back(site->instruction, end.pc) || path.size() >= long_piece || (!far && !is_call_or_return))
        break;
    }
  }
  if (looped_length) {
    path.resize(looped_length);
    end = start;
  }
  return recording;
}

}  // namespace tickmark::sim::jit
