#pragma once

#include "sim/jit/accesses.hpp"
#include "sim/jit/slots.hpp"
#include "sim/jit/tally.hpp"

namespace tickmark::sim::jit {

// Flush-to-zero and the rounding mode, in ir::float_control. With any of them set, floats are interpreted.
constexpr std::uint32_t float_modes_unlike_host = 0x01C00000;

// Turns a recording into a piece. It steps the timing model with the recorded facts, and guards each fact
// that could be otherwise, so the piece's time is a constant.
class Translator {
 public:
  // `destination` is the convention that the piece will end with.
  Translator(Context& context, const Convention& destination);
  explicit Translator(Context& context);  // For a step.

  void start_as_root(const Position& position, const Convention& convention);
  void start_from(const Exit& exit);
  void count_runs(Tally& tally, Tally::Path& path);
  void follow(std::span<const Recorded> path);

  Piece link(const Convention& convention);
  Piece loop(const Convention& convention);
  Piece leave();
  Piece link_to_steps();
  void write_dead_slots_home();

 private:
  // translator.cpp: what instructions do.
  void translate(const Recorded& recorded);
  void translate_nodes(const Recorded& recorded, std::size_t first, std::size_t last);
  Ref translate_node(const Recorded& recorded, std::size_t index);
  Ref translate_access(const Recorded& recorded, std::size_t index);
  Ref translate_float(const ir::Node& node);
  Ref read_slot(ir::Slot slot);
  Ref settle_condition(const Recorded& recorded);
  bool suits_select(const Recorded& recorded) const;
  void guard_target(Ref target, Address recorded);
  void guard_sticky_flag(const Recorded& recorded, const ir::Write& write);
  void guard_stack(Ref stack_pointer);
  void hoist_invariant_checks();

  Ref add_check(Node node, Exit::Cause cause = Exit::Cause::other);
  Exit* guard(Ref flag, bool expected, Exit::Cause cause = Exit::Cause::other);
  const Snapshot& snapshot();
  Liveness liveness() const;
  Ref mapped(ir::Value value) const { return value == ir::no_value ? no_ref : mapped_[value]; }

  // translator_timing.cpp: what they cost.
  std::optional<timing::Step> twin_step(const Recorded& recorded, const timing::State& state,
                                        bool flipped) const;
  void resolve_twin();
  void join_twin();
  Ref cost_of_class(const Recorded& recorded);
  void guard_lookups(const Recorded& recorded);
  void pass_time(const Recorded& recorded, Ref variable_cycles);
  void spend(Ref cycles, unsigned most);

  Context& context_;
  const timing::Model& model_;
  bool is_step_ = false;
  Piece piece_;
  Graph& graph_ = piece_.graph;
  Slots slots_;
  Accesses accesses_;

  Position position_;
  Elapsed elapsed_;
  std::optional<Twin> twin_;
  unsigned twin_age_ = 0, most_spent_ = 0;
  unsigned done_ = 0;
  const Exit* origin_ = nullptr;  // Until the first instruction is done.
  Ref deadline_check_ = no_ref;
  std::vector<Ref> stack_checks_;
  std::vector<std::uint32_t> present_lines_;  // Where their stamps are.
  std::array<std::uint32_t, Caches::most_caches> newest_lines_{};
  bool fills_caches_ = false;
  Tally* tally_ = nullptr;
  Tally::Path* path_ = nullptr;

  // Of the present instruction.
  std::optional<Snapshot> snapshot_;
  std::vector<Ref> mapped_;
  Ref selected_by_ = no_ref, first_access_ = no_ref;
  Address first_address_ = 0;
  timing::Step step_;
  std::optional<timing::Step> twin_step_;
  std::vector<Node> cache_updates_;
};

}  // namespace tickmark::sim::jit
