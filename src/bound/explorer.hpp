#pragma once

#include <chrono>
#include <deque>
#include <unordered_map>

#include "bound/executor.hpp"
#include "bound/invariant.hpp"

namespace tickmark::bound {

// What all the passes over one call share.
struct Context {
  Context(const Subject& subject, const Options& options);

  const Routine& routine_at(Address entry);
  void add_jump(Address from, Address to);

  const Subject& subject;
  Image image;
  Steps steps;
  Annotations annotations;
  SlotBits slot_bits{};
  std::chrono::duration<double> time_limit;
  std::uint64_t work_done = 0;
  std::set<Address> waiting_loops;  // Those that only an interrupt or DMA can end, by header.

 private:
  FoundJumps found_;
  std::deque<Routine> routines_;  // Outdated ones too, which calls in progress may still use.
  std::unordered_map<Address, const Routine*> current_;
};

// How one pass trades precision for work. A unit of work is about one instruction on known values.
struct Plan {
  unsigned width = 1;  // How many states stay apart where paths meet.
  bool cold_caches = true, prepay = true;
  double effort = 1;
  bool patient = false;  // Unrolls every loop, however long that takes.
  std::uint64_t most_work = UINT64_MAX;
  unsigned deepest_call = 2000;
  std::uint64_t most_doubts = 70'000;  // Rounds to try of a loop that has no counter and may end in each.
};

struct OutOfWork {};

struct Pass {
  Cycles best = 0, worst = 0;
  Address lowest_stack_pointer = 0;
  std::vector<Trace::Item> worst_path;
  Findings findings;
};

// One pass of abstract execution: calls are followed in their context, and loops round by round.
class Explorer {
 public:
  Explorer(Context& context, const Plan& plan);

  // Throws Obstacle, or OutOfWork.
  Pass run(const std::vector<Given>& given);

  std::uint64_t work() const;
  bool merged_paths() const { return merges_ > 0; }
  bool summarised_loops() const { return summarised_; }

 private:
  static constexpr BlockIndex caller = UINT32_MAX;

  struct Waiting {
    BlockIndex block = 0;
    Address pc = 0;  // Only for the caller.
    StatePtr state;
  };
  using Queue = std::vector<Waiting>;  // By block.

  // One call in progress.
  struct Frame {
    Frame* parent = nullptr;
    Address entry = 0, call = 0, return_address = 0;
    unsigned depth = 1, recursion = 1;  // Of all calls, and of those of this function.
    std::uint64_t splits_before = 0;    // When the first of the latter began.
    bool in_loop = false;               // Of a caller.
    const Routine* routine = nullptr;
    Queue waiting;
    std::vector<std::uint64_t> exits;  // How many states have left each loop.
    LoopIndex trial = no_loop;
    States running;
    Departures departures;
  };

  // Thrown when a routine has turned out to have more jumps, or a loop that waits.
  struct Outdated {};

  void check_limits(const Frame& frame);
  StatePtr first_state(const std::vector<Given>& given) const;
  static std::vector<Address> calls_of(const Frame& frame);
  Obstacle overflow_in(const Frame& frame, Address at) const;

  // explorer.cpp: calls and blocks.
  Queue call(Frame* parent, const isa::Instruction& instruction, Address entry, bool in_loop, States states);
  bool may_enter(const Frame& frame);
  void run_routine(Frame& frame, States states);
  void run_blocks(Frame& frame, BlockIndex first, BlockIndex last, LoopIndex loop);
  void run_block(Frame& frame, BlockIndex index, States& states);
  void run_calls(Frame& frame, const Block& block);
  void leave(Frame& frame, const Block& block, Departures& departures, bool from_callee);
  void deliver(Frame& frame, LoopIndex from, Waiting arrival);
  void enqueue(Frame& frame, Waiting arrival);
  static bool take(Frame& frame, BlockIndex block, States& states);
  void merge(State& state, State&& other, ir::SlotSet live);

  // loops.cpp
  struct Progress;
  struct Round;
  struct Survey;
  void run_loop(Frame& frame, LoopIndex index);
  void go_round(Frame& frame, LoopIndex index, States& states);
  bool goes_on(Frame& frame, Progress& progress, States& states);
  void read_annotation(Frame& frame, Progress& progress);
  void rely_on_annotation(const Progress& progress);
  void suspect_waiting(const Progress& progress);
  void dismiss_endless(const Frame& frame, const Progress& progress);
  bool wants_survey(const Progress& progress) const;
  bool goes_on_after_survey(Frame& frame, Progress& progress, States& states);
  bool is_hopeless(const Progress& progress) const;
  bool is_too_long(const Progress& progress, std::uint64_t limit) const;
  std::uint64_t patience_left() const;
  State joined(const Frame& frame, LoopIndex index, const States& states);
  Round try_round(Frame& frame, LoopIndex index, const State& header);
  Round settle(Frame& frame, LoopIndex index, Invariant& invariant);
  std::optional<Survey> survey(Frame& frame, LoopIndex index, State entry, std::uint64_t most_work);
  void summarise(Frame& frame, LoopIndex index, const State& entry, const Survey& survey, std::uint64_t most);

  Context& context_;
  const Subject& subject_;
  Plan plan_;
  Findings findings_;
  Clock clock_;
  Executor executor_;
  std::uint64_t terms_before_ = terms_made();
  std::uint64_t merges_ = 0, comparisons_ = 0, splits_in_surveys_ = 0, work_counted_ = 0;
  bool summarised_ = false;
};

}  // namespace tickmark::bound
