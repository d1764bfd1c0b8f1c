#pragma once

#include <memory>

#include "sim/interpreter/interpreter.hpp"

namespace tickmark::sim::jit {

class Translations;
struct Exit;
enum class Reach : std::uint8_t;

// Decides what to translate and when: code is interpreted until it proves hot.
class Jit {
 public:
  // Null if the options ask for the interpreter, or the host can run nothing else.
  static std::unique_ptr<Jit> make(Board& board, Interpreter& interpreter);

  Jit(Board& board, Interpreter& interpreter);
  ~Jit();

  // Runs from the site at the pc, starting no instruction at or after `until`. Throws Fault.
  void run(Site& site, Cycles until);

  // The same if the core has just come to generated code, which saves fetching the site. Otherwise false.
  bool carry_on(Cycles until) {
    const Waypoint* here = board_.waypoints.if_expected(board_.cpu);
    return here && !refused_ && !board_.code_is_stale() && enter(*here, until);
  }

  void run_ahead(const Batch& batch, std::size_t& run, const Cpu& start, Cycles until);

  void forget();
  Cycles cycles_generated() const { return cycles_generated_; }
  void note_restore(Cycles run_length) {
    stepping_ = false;
    if (restores_ < restores_to_judge) judge_runs(run_length);
  }
  void note_interruption(Address pc) { resumes_at_ = std::exchange(stepping_, false) ? pc : nowhere; }
  void note_return(Address pc) { resumes_at_ = resumes_at_ == nowhere ? nowhere : pc; }

 private:
  static constexpr unsigned restores_to_judge = 16;
  static constexpr Address nowhere = 1;

  Translations& translations();
  bool enter(const Waypoint& here, Cycles until);
  void interpret(Site& site);
  void step(Site& site, Waypoint& here, Cycles until);
  void warm_up(Site& site, Cycles until);
  void after_exit(Exit* exit, Cycles until);
  bool translate_after(Exit& exit, Cycles until);
  void translate_root(Root& root, Reach reach, Cycles until);
  void translate_side(Exit& exit, Cycles until);
  bool is_still_valid();
  void judge_runs(Cycles run_length);

  Board& board_;
  Interpreter& interpreter_;
  std::unique_ptr<Translations> translations_;
  int hot_site_, hot_exit_;
  unsigned hot_step_;

  const Site* refused_ = nullptr;  // Generated code has just left before it.
  bool stepping_ = false;          // Up to a deadline, or on from one.
  Address next_in_line_ = 0, loop_head_ = nowhere, resumes_at_ = nowhere;
  unsigned restores_ = 0, regrants_ = 0;
  Cycles restored_cycles_ = 0, cycles_generated_ = 0;
  bool tight_grants_ = false;
};

}  // namespace tickmark::sim::jit
