#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "sim/jit/host.hpp"
#include "sim/jit/translator.hpp"

namespace tickmark::sim::jit {

// The pieces made so far and the jumps between them.
class Translations {
 public:
  Translations(Board& board, bool tight_grants);
  ~Translations();

  Context& context() { return context_; }
  bool is_full() const { return is_full_; }

  // Made if need be, with a stand-in that leaves.
  Root& root_at(const Position& position);

  void add_root(Root& root, const Recording& recording);
  void add_side_piece(Exit& exit, const Recording& recording);
  void add_steps(const Recording& recording, std::size_t first = 0);

  // Runs until an exit with no side piece is taken, and puts the board in the state that it describes.
  // Null means that it stopped between two steps.
  Exit* run(Code entry, Cycles until);

  // The same, but a run that reaches a breakpoint is followed by the batch's next, except for the last.
  Exit* run_batch(Code entry, const Batch& batch, std::size_t& run, const Cpu& start, Cycles until);

 private:
  Root& step_at(const Position& position);
  Root& make_root(Waypoint& waypoint, Exit stand_in);
  Root& root_after_step(const Recording& recording, std::size_t index);
  void lead_to_steps(Exit& exit);
  void lead_to_host(Exit& exit);
  Exit* arrive(Host::Left left, Cycles until);
  static Code first_taken(void* self, std::uint32_t exit);
  Code emit(Piece& piece, const Exit* origin, Tally::Path* path);
  Code emit_link(Piece&& piece, Root& root, const Exit* origin, Tally::Path* path);
  Exit& adopt(Exit exit);
  Tally::Path* count_runs(Translator& translator, const Exit* origin);
  void redirect(Exit& exit, Code destination);
  void add_case(Exit& exit, std::uint32_t key, Code piece);

  Context context_;
  std::unique_ptr<Host> host_;
  std::deque<Root> roots_;
  std::deque<Convention> conventions_;
  std::vector<std::unique_ptr<Exit>> exits_;
  std::vector<Waypoint*> between_steps_;  // By exit: the waypoint, if it stands in for a step.
  Tally tally_;
  std::unordered_map<const Exit*, Tally::Path*> path_of_exit_;
  Code last_jump_ = nullptr;
  bool is_full_ = false;
};

}  // namespace tickmark::sim::jit
