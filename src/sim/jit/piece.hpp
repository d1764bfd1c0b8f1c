#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "sim/jit/graph.hpp"
#include "sim/site.hpp"
#include "sim/waypoints.hpp"

// A piece is one recorded path through the guest's code, with guards wherever a run could part from it.
// A root piece starts at a position; a side piece carries on from another piece's exit, with the values
// still where that piece left them. A step is a piece of one instruction that keeps every slot exact, so
// a run can start and stop at any step.
namespace tickmark::sim::jit {

using Code = std::uint8_t*;

// The register of each slot as a root is entered. The other slots are at home, in Cpu::slots.
using Convention = std::array<Place, ir::slot_count>;

// Time that has passed but is not yet booked.
struct Elapsed {
  std::int32_t cycles = 0;
  timing::EventCounts counts;
};

// A conditional instruction became a select, and its two outcomes' pipelines have yet to meet.
struct Twin {
  Ref when = no_ref;  // If this is 1, the state and time are these instead.
  timing::State state;
  std::int32_t extra_cycles = 0;
};

// The machine before an instruction. Slots that are not listed are at home, or dead.
struct Snapshot {
  Position position;
  Elapsed elapsed;
  std::optional<Twin> twin;
  std::vector<std::pair<ir::Slot, Ref>> slots;
  unsigned done = 0;  // Instructions since the piece began.
};

// A way out of a piece, always taken before its instruction has had any effect.
struct Exit {
  enum class Cause : std::uint8_t { other, condition, target, window, deadline };

  Root* root = nullptr;  // If this stands in for a root that is not translated.
  Heat heat;
  bool in_step = false, at_breakpoint = false;
  Snapshot snapshot;
  Cause cause = Cause::other;
  bool condition = false;  // What the instruction's condition then is.
  Ref key = no_ref;        // Cause::target: the jump's target is this value ^ key_mask.
  std::uint32_t key_mask = 0;

  // Once the piece is emitted, refs point into these: inputs with their places, and what derives from them.
  std::vector<Node> values;
  unsigned spills = 0;

  std::uint32_t id = 0;
  std::vector<Code> jumps;                            // The ends of the jumps that take this exit.
  Code destination = nullptr;                         // Where they go now.
  Code leave = nullptr;                               // Returns to the host.
  std::vector<std::pair<std::uint32_t, Code>> cases;  // By key.
  Code* table = nullptr;
  std::uint8_t retries = 0;  // Side pieces so far that began at this very instruction.
};

struct Root {
  Waypoint& waypoint;
  const Convention* convention;
  Code entry = nullptr;
  Exit* stand_in = nullptr;
  unsigned attempts = 0;
};

// One instruction as the interpreter ran it.
struct Recorded {
  Site* site;
  Position position;
  timing::Facts facts;
  std::vector<std::uint32_t> values;
};

struct Recording {
  std::vector<Recorded> path;
  Position end;
};

// What the host's emitter is given.
struct Piece {
  enum class End : std::uint8_t { link, loop, leave, next_piece };
  struct Move {
    Place to;
    Ref value;
  };

  Graph graph;
  std::vector<Exit> exits;
  std::vector<Ref> before_loop;  // Nodes that run first, and once however often the piece loops.
  unsigned spills = 0;           // In use on entry.

  bool is_rare = false;     // It is kept away from the code that runs most.
  Code when_due = nullptr;  // If set, the piece goes there at once unless a cycle is left.

  // If set, the piece first compares that place with the key, and goes elsewhere unless they are equal.
  Place key_place;
  std::uint32_t key = 0;
  Code other_keys = nullptr;

  End end = End::link;
  std::vector<Move> moves;
  Elapsed elapsed;
  std::int32_t longest = 0;  // Cycles that must be left for another round of the loop.
  Code link = nullptr;
  std::uint32_t leaving_exit = 0;
  std::uint64_t* counter = nullptr;
};

}  // namespace tickmark::sim::jit
