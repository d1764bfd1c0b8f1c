#include "bound/explorer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/process.hpp"

namespace tickmark::bound {
namespace {

constexpr std::uintptr_t most_host_stack = 3 << 20;
constexpr std::uint64_t work_of_term = 4, work_of_merge = 40;

// The time limit is counted in work, so that neither the machine nor its load decides a result. Work on
// several paths takes up to three times as long, and counts so.
constexpr double work_of_second = 15e6;

// Inside an if, and inside the compiler's arithmetic, paths stay apart for longer: there the flags of one
// test often decide the next.
constexpr unsigned width_in_branch = 4, width_in_arithmetic = 3;

void stamp(State& state, const Loop& loop, int sign) {
  for (Timing& timing : state.timeline)
    timing.worst_path.add(Steps::key_of_loop(loop.number), sign * timing.worst);
}

// Whether a return goes on in the same function, or after a call that the routine has taken for a jump.
bool stays_in(const Routine& routine, Address from, Address to, const program::Program& program) {
  return program.function_at(to) == program.function_at(from) ||
         std::ranges::any_of(routine.blocks, [&](const Block& block) {
           return block.last().flow == isa::Flow::call && !block.calls && block.last().next() == to;
         });
}

States copies_of(const States& states) {
  States copies;
  for (const StatePtr& state : states) copies.push_back(std::make_unique<State>(*state));
  return copies;
}

}  // namespace

Context::Context(const Subject& subject, const Options& options)
    : subject(subject),
      image(subject),
      steps(subject.model, image),
      annotations(subject, options),
      time_limit(options.time_limit) {
  slot_bits.fill(low_mask(8 * subject.program.pointer_size()));
  for_each_slot(subject.model.architecture().flags(), [&](ir::Slot flag) { slot_bits[flag] = 1; });
  slot_bits[subject.sleep_slot] &= ~subject.sleep_bits;
}

const Routine& Context::routine_at(Address entry) {
  const Routine*& routine = current_[entry];
  if (!routine) {
    ir::SlotSet always_live =
        ir::only(subject.model.architecture().stack_pointer()) | ir::only(ir::float_control);
    if (subject.sleep_bits) always_live |= ir::only(subject.sleep_slot);
    routine = &routines_.emplace_back(entry, steps, subject, found_, always_live,
                                      [&](Address address) { return annotations.nesting_at(address); });
  }
  return *routine;
}

void Context::add_jump(Address from, Address to) {
  found_[from].insert(to);
  std::erase_if(current_, [&](const auto& known) {
    return std::ranges::any_of(known.second->blocks,
                               [&](const Block& block) { return block.last().address == from; });
  });
}

Explorer::Explorer(Context& context, const Plan& plan)
    : context_(context),
      subject_(context.subject),
      plan_(plan),
      clock_(subject_, context.image, context.steps),
      executor_(subject_, context.image, context.annotations, clock_, findings_) {}

std::uint64_t Explorer::work() const {
  return executor_.work() + clock_.work() + work_of_term * (terms_made() - terms_before_) +
         work_of_merge * merges_ + comparisons_;
}

void Explorer::check_limits(const Frame& frame) {
  const std::uint64_t done = work();
  if (done > plan_.most_work) throw OutOfWork();
  const bool on_one_path = executor_.splits() == splits_in_surveys_;
  context_.work_done += (done - std::exchange(work_counted_, done)) * (on_one_path ? 1 : 3);
  if (interrupted()) throw Interrupted();
  if (static_cast<double>(context_.work_done) < context_.time_limit.count() * work_of_second) return;
  throw Obstacle{
      .at = frame.entry,
      .problem = fmt::format("the analysis reached its time limit of {:g} s in this function",
                             context_.time_limit.count()),
      .remedy = "Raise --time-limit, narrow the arguments, or bound the parts of the call separately.",
      .is_final = true,
      .is_timeout = true};
}

StatePtr Explorer::first_state(const std::vector<Given>& given) const {
  auto state = std::make_unique<State>(
      State{.cells = Cells(context_.image.writable_bytes()), .timeline = clock_.start(plan_.cold_caches)});
  for (unsigned slot = 0; slot < ir::slot_count; ++slot) {
    state->slots[slot] = Value::unknown(Range::with({.zeros = ~context_.slot_bits[slot]}));
  }
  state->slots[subject_.model.architecture().stack_pointer()] = {.offset = subject_.stack_pointer,
                                                                 .from_stack = true};
  for (const Given& one : given) {
    if (!one.in_memory) {
      state->slots[one.place] = Value::unknown(one.range);
    } else if (const auto offset = context_.image.offset_of(one.place);
               offset && one.place % one.bytes == 0) {
      state->cells.write(*offset, one.bytes, Value::unknown(one.range), state->knowledge);
    }
  }
  return state;
}

Pass Explorer::run(const std::vector<Given>& given) {
  const Block stub{.actions = {Action(*context_.steps.site_at(subject_.call, 0), ~ir::SlotSet{0})}};
  const isa::Instruction& instruction = stub.last();
  Departures departures;
  try {
    executor_.run(stub, first_state(given), departures);
  } catch (const StackOverflow& overflow) {
    throw overflow_in({}, overflow.at);
  }
  const Address entry = departures.front().pc;
  States states;
  states.push_back(std::move(departures.front().state));
  Timeline times;
  for (Waiting& returned : call(nullptr, instruction, entry, false, std::move(states))) {
    if (returned.pc != instruction.next()) {
      throw Obstacle{entry,
                     fmt::format("this function may return to {:#x}, and not to its caller", returned.pc),
                     "Bound a function that returns normally."};
    }
    std::ranges::move(returned.state->timeline, std::back_inserter(times));
  }
  if (times.empty()) {
    const bool faults = !findings_.faults.empty();
    throw Obstacle{
        faults ? findings_.faults.begin()->first : entry,
        faults ? fmt::format("no run returns; here is a fault: {}", name_of(findings_.faults.begin()->second))
               : "no run of this call returns",
        "Check the arguments and the annotations; `tickmark run` shows what one input does."};
  }
  const Timing all = Clock::extremes(times);
  return {static_cast<Cycles>(all.best), static_cast<Cycles>(all.worst), executor_.lowest_stack_pointer(),
          all.worst_path.totals(), std::move(findings_)};
}

std::vector<Address> Explorer::calls_of(const Frame& frame) {
  std::vector<Address> calls;
  for (const Frame* outer = &frame; outer; outer = outer->parent) calls.insert(calls.begin(), outer->call);
  return calls;
}

Obstacle Explorer::overflow_in(const Frame& frame, Address at) const {
  for (const Frame* outer = &frame; outer; outer = outer->parent) {
    if (outer->recursion == 1) continue;
    return context_.annotations.unbounded_recursion(outer->call, outer->entry,
                                                    "has no bound that the stack can hold");
  }
  return {at,
          fmt::format("the stack may grow past its {} bytes", subject_.stack_pointer - subject_.stack_limit),
          "Narrow the arguments that size it, or give it more room with --stack-in."};
}

// Returns the states that come back, with where to.
Explorer::Queue Explorer::call(Frame* parent, const isa::Instruction& instruction, Address entry,
                               bool in_loop, States states) {
  Frame frame{.parent = parent,
              .entry = entry,
              .call = instruction.address,
              .return_address = instruction.next(),
              .depth = parent ? parent->depth + 1 : 1,
              .splits_before = executor_.splits(),
              .in_loop = in_loop};
  const Frame* same = parent;
  while (same && same->entry != entry) same = same->parent;
  if (same) {
    frame.recursion = same->recursion + 1;
    frame.splits_before = same->splits_before;
  }
  if (!may_enter(frame)) return {};

  // A routine that is known to jump indirectly starts again as it learns where to. For any other, a caller
  // does.
  for (;;) {
    frame.routine = &context_.routine_at(entry);
    const bool restarts = frame.routine->jumps_indirectly || !parent;
    try {
      run_routine(frame, restarts ? copies_of(states) : std::exchange(states, {}));
      return std::move(frame.waiting);
    } catch (const Outdated&) {
      if (!restarts) throw;
    } catch (const StackOverflow& overflow) {
      throw overflow_in(frame, overflow.at);
    }
  }
}

bool Explorer::may_enter(const Frame& frame) {
  if (frame.parent && subject_.fatal_functions.contains(frame.entry)) {
    findings_.fatal_calls.insert(frame.entry);
    return false;
  }
  const Frame* first = &frame;
  while (first->parent) first = first->parent;
  const auto host_stack = reinterpret_cast<std::uintptr_t>(first) - reinterpret_cast<std::uintptr_t>(&frame);
  if (frame.depth > plan_.deepest_call || host_stack > most_host_stack)
    throw context_.annotations.unbounded_recursion(frame.call, frame.entry, "has no bound");
  if (frame.recursion == 1) return true;
  // An annotation cannot end a recursion that certainly goes on.
  const Annotations::Limit* limit = context_.annotations.depth_of(frame.entry);
  if (!limit || frame.recursion <= limit->count || executor_.splits() == frame.splits_before) return true;
  findings_.annotations.insert(limit->claim);
  return false;
}

void Explorer::run_routine(Frame& frame, States states) {
  if (frame.routine->blocks.empty()) {
    throw Obstacle{frame.call,
                   fmt::format("this call goes to {:#x}, where the program has no code", frame.entry),
                   "Link the code that lies there into the program."};
  }
  frame.waiting.clear();
  frame.departures.clear();
  frame.trial = no_loop;
  frame.exits.assign(frame.routine->loops.size(), 0);
  for (StatePtr& state : states) deliver(frame, no_loop, {frame.routine->entry_block, 0, std::move(state)});
  run_blocks(frame, 0, caller - 1, no_loop);
}

// Runs the waiting states in the order of their blocks, which `loop` holds, so that paths meet before they go
// on.
void Explorer::run_blocks(Frame& frame, BlockIndex first, BlockIndex last, LoopIndex loop) {
  for (;;) {
    const auto next = std::ranges::lower_bound(frame.waiting, first, {}, &Waiting::block);
    if (next == frame.waiting.end() || next->block > last) return;
    const BlockIndex index = next->block;
    LoopIndex inner = frame.routine->blocks[index].loop;
    if (inner == loop) {
      take(frame, index, frame.running);
      run_block(frame, index, frame.running);
      continue;
    }
    while (frame.routine->loops[inner].parent != loop) inner = frame.routine->loops[inner].parent;
    run_loop(frame, inner);
  }
}

template <class Waiting>
static auto waiting_at(std::vector<Waiting>& all, BlockIndex block) {
  return std::pair(std::ranges::lower_bound(all, block, {}, &Waiting::block),
                   std::ranges::upper_bound(all, block, {}, &Waiting::block));
}

bool Explorer::take(Frame& frame, BlockIndex block, States& states) {
  const auto [first, last] = waiting_at(frame.waiting, block);
  states.clear();
  for (auto one = first; one != last; ++one) states.push_back(std::move(one->state));
  frame.waiting.erase(first, last);
  return !states.empty();
}

void Explorer::run_block(Frame& frame, BlockIndex index, States& states) {
  check_limits(frame);
  const Block& block = frame.routine->blocks[index];
  clock_.set_prepaying(plan_.prepay && (frame.in_loop || block.loop != no_loop));
  frame.departures.clear();
  for (StatePtr& state : states) executor_.run(block, std::move(state), frame.departures);
  if (block.calls) run_calls(frame, block);
  leave(frame, block, frame.departures, false);
}

// Takes the departures that have jumped through their callees.
void Explorer::run_calls(Frame& frame, const Block& block) {
  Departures returned;
  for (const Departure& first : frame.departures) {
    if (!first.state || !first.jumped) continue;
    States states;
    for (Departure& same : frame.departures) {
      if (same.state && same.jumped && same.pc == first.pc) states.push_back(std::move(same.state));
    }
    for (Waiting& back :
         call(&frame, block.last(), first.pc, frame.in_loop || block.loop != no_loop, std::move(states))) {
      returned.push_back({std::move(back.state), back.pc, 0, true});
    }
  }
  std::erase_if(frame.departures, [](const Departure& departure) { return !departure.state; });
  leave(frame, block, returned, true);
}

// A return may stay in its function, as from a local subroutine, or skip a caller. Either way the state goes
// on where the machine would: the routines only decide the order.
void Explorer::leave(Frame& frame, const Block& block, Departures& departures, bool from_callee) {
  const Address from = block.last().address;

  bool outdated = false;
  for (auto& [state, pc, mode, jumped] : departures) {
    const bool returns =
        from_callee ? pc != block.last().next() : jumped && block.last().flow == isa::Flow::ret;
    if (returns && (pc == frame.return_address || !stays_in(*frame.routine, from, pc, subject_.program))) {
      deliver(frame, block.loop, {caller, pc, std::move(state)});
    } else if (const auto next = frame.routine->successor(block, pc, mode)) {
      deliver(frame, block.loop, {*next, 0, std::move(state)});
    } else if (context_.steps.site_at(pc, mode) && mode == 0) {
      context_.add_jump(from, pc);
      outdated = true;
    } else {
      throw Obstacle{from, fmt::format("execution may go on at {:#x}, where the program has no code", pc),
                     "Check the pointer that leads there, or narrow the arguments."};
    }
  }
  if (outdated) throw Outdated();
}

// The worst path notes its time on entering and on leaving each loop, which gives the loop's share.
void Explorer::deliver(Frame& frame, LoopIndex from, Waiting arrival) {
  const auto& loops = frame.routine->loops;
  for (; from != no_loop && !loops[from].holds(arrival.block); from = loops[from].parent) {
    if (from == frame.trial) return enqueue(frame, std::move(arrival));
    ++frame.exits[from];
    if (frame.recursion == 1) stamp(*arrival.state, loops[from], 1);
  }
  if (arrival.block != caller && frame.recursion == 1) {
    for (LoopIndex loop = frame.routine->blocks[arrival.block].loop; loop != from;
         loop = loops[loop].parent) {
      stamp(*arrival.state, loops[loop], -1);
    }
  }
  enqueue(frame, std::move(arrival));
}

// Where too many states wait, the newcomer joins the one that is most like it.
void Explorer::enqueue(Frame& frame, Waiting arrival) {
  const auto [first, last] = waiting_at(frame.waiting, arrival.block);
  const std::span<Waiting> rivals(first, last);
  const Block* block = arrival.block == caller ? nullptr : &frame.routine->blocks[arrival.block];
  std::size_t width = plan_.width;
  if (!block || block->predecessors.size() == 1) width += width_in_branch;
  if (block && block->in_arithmetic) width += width_in_arithmetic;
  if (block && block->predecessors.size() == 1 && frame.routine->blocks[block->predecessors[0]].calls)
    width = plan_.width;
  const ir::SlotSet live = block ? block->live : ~ir::SlotSet{0};
  Waiting* nearest = nullptr;
  unsigned least = UINT32_MAX;
  for (Waiting& rival : rivals.size() >= width ? rivals : std::span<Waiting>()) {
    if (rival.pc != arrival.pc) continue;
    const unsigned apart = rivals.size() > 1 ? distance(*rival.state, *arrival.state, live) : 0;
    if (apart <= least) std::tie(nearest, least) = std::pair(&rival, apart);
    ++comparisons_;
  }
  if (!nearest) {
    frame.waiting.insert(last, std::move(arrival));
    return;
  }
  clock_.set_prepaying(plan_.prepay && (frame.in_loop || (block && block->loop != no_loop)));
  merge(*nearest->state, std::move(*arrival.state), live);
}

void Explorer::merge(State& state, State&& other, ir::SlotSet live) {
  ++merges_;
  join(state, std::move(other), live, context_.image, clock_);
}

}  // namespace tickmark::bound
