#include "sim/jit/translations.hpp"

#include <algorithm>

namespace tickmark::sim::jit {
namespace {

constexpr Convention all_at_home{};

bool keeps_to(const Exit& exit, const Convention& convention) {
  return std::ranges::all_of(exit.snapshot.slots, [&](const auto& slot) {
    const Node& value = exit.values[slot.second];
    return value.kind == Kind::input && value.place == convention[slot.first];
  });
}

}  // namespace

Translations::Translations(Board& board, bool tight_grants)
    : context_(board, tight_grants), host_(Host::make(context_, first_taken, this)) {}

Translations::~Translations() {
  Board& board = context_.board;
  if (board.profiler) tally_.add_paths_to(*board.profiler);
  board.memory.revoke_grants();
  for (Site& site : board.sites) site.notes = nullptr, site.heat = {};
  for (const Root& root : roots_) root.waypoint = {root.waypoint.key};
}

Root& Translations::root_at(const Position& position) {
  Board& board = context_.board;
  Waypoint& waypoint = board.waypoints.at(position);
  if (waypoint.root) return *waypoint.root;
  const Site* site = board.sites.at(*board.model, position.pc, position.mode);
  return *(waypoint.root = &make_root(waypoint, {.at_breakpoint = site && site->breakpoint}));
}

Root& Translations::step_at(const Position& position) {
  Waypoint& waypoint = context_.board.waypoints.at(position);
  if (!waypoint.step) waypoint.step = &make_root(waypoint, {.in_step = true});
  return *waypoint.step;
}

Root& Translations::make_root(Waypoint& waypoint, Exit stand_in) {
  Root& root = roots_.emplace_back(Root{waypoint, &context_.standard});
  stand_in.root = &root;
  stand_in.snapshot.position = waypoint.key;
  stand_in.destination = stand_in.leave = host_->leaving_stub_for(stand_in.id = exits_.size());
  root.stand_in = &adopt(std::move(stand_in));
  return root;
}

Exit& Translations::adopt(Exit exit) {
  between_steps_.push_back(exit.in_step && exit.root ? &exit.root->waypoint : nullptr);
  return *exits_.emplace_back(std::make_unique<Exit>(std::move(exit)));
}

void Translations::add_root(Root& root, const Recording& recording) {
  const Position& position = root.waypoint.key;
  const bool loops = recording.end == position;
  Root& next = root_at(recording.end);
  if (loops) root.convention = &conventions_.emplace_back(loop_convention(context_, recording));
  Translator translator(context_, *next.convention);
  translator.start_as_root(position, *root.convention);
  Tally::Path* path = count_runs(translator, nullptr);
  translator.follow(recording.path);
  if (loops) {
    Piece piece = translator.loop(*root.convention);
    root.entry = emit(piece, root.stand_in, path);
  } else {
    root.entry = emit_link(translator.link(*next.convention), next, root.stand_in, path);
  }

  Code standard_entry = root.entry;
  if (*root.convention != context_.standard) {
    Translator adapter(context_, *root.convention);
    adapter.start_as_root(position, context_.standard);
    standard_entry = emit_link(adapter.link(*root.convention), root, root.stand_in, nullptr);
  }
  redirect(*root.stand_in, standard_entry);
  root.waypoint.entry = standard_entry;
}

// Steps go back to longer pieces where they can, and at each jump back, so that no loop stays in them.
Root& Translations::root_after_step(const Recording& recording, std::size_t index) {
  const bool is_last = index + 1 == recording.path.size();
  const Position& next = is_last ? recording.end : recording.path[index + 1].position;
  const isa::Instruction& instruction = recording.path[index].site->instruction;
  const bool goes_back = instruction.flow == isa::Flow::jump && next.pc <= instruction.address;
  return goes_back || context_.board.waypoints.at(next).entry ? root_at(next) : step_at(next);
}

void Translations::add_steps(const Recording& recording, std::size_t first) {
  for (std::size_t index = first; index < recording.path.size(); ++index) {
    const Recorded& recorded = recording.path[index];
    Root &step = step_at(recorded.position), &next = root_after_step(recording, index);
    Translator translator(context_);
    translator.start_as_root(recorded.position, context_.standard);
    Tally::Path* path = count_runs(translator, nullptr);
    translator.follow({&recorded, 1});
    if (!next.stand_in->in_step) translator.write_dead_slots_home();
    Piece piece = translator.link(*next.convention);
    piece.when_due = step.stand_in->leave;
    const bool is_last = index + 1 == recording.path.size();
    if (!is_last) piece.end = Piece::End::next_piece;
    step.entry =
        is_last ? emit_link(std::move(piece), next, step.stand_in, path) : emit(piece, step.stand_in, path);
    redirect(*step.stand_in, step.entry);
    step.waypoint.step_entry = step.entry;
  }
}

void Translations::add_side_piece(Exit& exit, const Recording& recording) {
  if (exit.in_step) add_steps(recording, 1);
  Root& next = exit.in_step ? root_after_step(recording, 0) : root_at(recording.end);
  Translator translator = exit.in_step ? Translator(context_) : Translator(context_, *next.convention);
  translator.start_from(exit);
  Tally::Path* path = count_runs(translator, &exit);
  translator.follow({recording.path.data(), exit.in_step ? 1 : recording.path.size()});
  if (exit.in_step && !next.stand_in->in_step) translator.write_dead_slots_home();
  Piece piece = translator.link(*next.convention);
  if (exit.cause != Exit::Cause::target)
    return redirect(exit, emit_link(std::move(piece), next, &exit, path));

  const std::uint32_t key = piece.key = recording.path.front().facts.target ^ exit.key_mask;
  piece.key_place = exit.values[exit.key].place;
  piece.other_keys = exit.table ? exit.table[Host::table_index(key)] : exit.destination;
  add_case(exit, key, emit_link(std::move(piece), next, &exit, path));
}

// Each case tests its key and falls back on an older one. Beyond a few, a table picks where to start.
void Translations::add_case(Exit& exit, std::uint32_t key, Code piece) {
  constexpr std::size_t longest_chain = 2;
  exit.cases.emplace_back(key, piece);
  if (exit.cases.size() <= longest_chain) return redirect(exit, piece);
  if (!exit.table) {
    exit.table = context_.pool.take<Code>(Host::table_size);
    std::fill_n(exit.table, Host::table_size, exit.leave);
    redirect(exit, host_->emit_table_jump(exit.values[exit.key].place, exit.table));
  }
  for (const auto& [known, code] : exit.cases) exit.table[Host::table_index(known)] = code;
}

Tally::Path* Translations::count_runs(Translator& translator, const Exit* origin) {
  if (!context_.board.profiler) return nullptr;
  Tally::Path& path = tally_.add_path();
  translator.count_runs(tally_, path);
  if (const auto parent = path_of_exit_.find(origin); parent != path_of_exit_.end()) {
    parent->second->departures.emplace_back(origin->snapshot.done, &path);
  }
  return &path;
}

Code Translations::emit_link(Piece&& piece, Root& root, const Exit* origin, Tally::Path* path) {
  piece.link = root.entry ? root.entry : root.stand_in->destination;
  const Code entry = emit(piece, origin, path);
  if (!root.entry) root.stand_in->jumps.push_back(last_jump_);
  return entry;
}

Code Translations::emit(Piece& piece, const Exit* origin, Tally::Path* path) {
  std::uint32_t id = exits_.size();
  for (Exit& exit : piece.exits) exit.destination = host_->stub_for(exit.id = id++);
  const auto [entry, end] = host_->emit(piece);
  last_jump_ = end;
  is_full_ = host_->is_full() || context_.pool.is_full();
  for (Exit& exit : piece.exits) {
    exit.in_step = origin->in_step;
    exit.retries = exit.snapshot.done == 0 ? origin->retries + 1 : 0;
    const Exit& adopted = adopt(std::move(exit));
    if (path) path_of_exit_[&adopted] = path;
  }
  return entry;
}

void Translations::redirect(Exit& exit, Code destination) {
  exit.destination = destination;
  for (const Code jump : exit.jumps) host_->redirect(jump, destination);
}

Code Translations::first_taken(void* self, std::uint32_t id) {
  auto& translations = *static_cast<Translations*>(self);
  Exit& exit = *translations.exits_[id];
  if (exit.cause == Exit::Cause::deadline) {
    translations.lead_to_steps(exit);
  } else {
    translations.lead_to_host(exit);
  }
  return exit.destination;
}

void Translations::lead_to_steps(Exit& exit) {
  Translator translator(context_);
  translator.start_from(exit);
  Tally::Path* path = count_runs(translator, &exit);
  redirect(exit, emit_link(translator.link_to_steps(), step_at(exit.snapshot.position), &exit, path));
}

void Translations::lead_to_host(Exit& exit) {
  if (exit.in_step && !context_.board.profiler && keeps_to(exit, context_.standard)) {
    exit.leave = host_->leaving_stub_for(exit.id);
  } else {
    Translator translator(context_, all_at_home);
    translator.start_from(exit);
    count_runs(translator, &exit);
    Piece piece = translator.leave();
    piece.leaving_exit = exit.id;
    exit.leave = emit(piece, &exit, nullptr);
  }
  redirect(exit, exit.leave);
}

Exit* Translations::run(Code entry, Cycles until) {
  Board& board = context_.board;
  Cpu& cpu = board.cpu;
  if (board.profiler) {
    until = std::min(until, cpu.now + Tally::longest_run);
    board.registers.call_log = tally_.start_log();
  }
  const Host::Left left = host_->run(entry, static_cast<std::int64_t>(until - cpu.now));
  if (board.profiler) tally_.replay_log(board.registers.call_log, until, *board.profiler);
  return arrive(left, until);
}

Exit* Translations::run_batch(Code entry, const Batch& batch, std::size_t& run, const Cpu& start,
                              Cycles until) {
  Board& board = context_.board;
  const auto budget = static_cast<std::int64_t>(until - start.now);
  for (std::size_t next = run + 1;; ++next) {
    const Host::Left left = host_->run(entry, budget);
    if (!exits_[left.exit]->at_breakpoint || left.budget <= 0 || next == batch.cycles.size()) {
      run = next - 1;
      return arrive(left, until);
    }
    batch.cycles[next - 1] = budget - left.budget;
    board.memory.restore();
    if (batch.starts_cold(next)) board.caches.empty();
    board.cpu.slots = start.slots;
    board.cpu.counts = start.counts;
    batch.set_slots(next, board.cpu.slots);
  }
}

Exit* Translations::arrive(Host::Left left, Cycles until) {
  Board& board = context_.board;
  const auto go_to = [&cpu = board.cpu](const Position& position) {
    cpu.pc = position.pc;
    cpu.mode = position.mode;
    cpu.pipeline = position.state;
  };
  board.cpu.now = until - left.budget;
  if (Waypoint* waypoint = between_steps_[left.exit]) {
    __builtin_prefetch(&waypoint->way_back);
    go_to(waypoint->key);
    board.waypoints.expect(waypoint);
    return nullptr;
  }
  Exit& exit = *exits_[left.exit];
  go_to(exit.snapshot.position);
  if (const auto& twin = exit.snapshot.twin; twin && board.registers.twin_applies) {
    board.cpu.now += twin->extra_cycles;
    board.cpu.pipeline = twin->state;
  }
  board.waypoints.expect(exit.root ? &exit.root->waypoint : nullptr);
  return &exit;
}

}  // namespace tickmark::sim::jit
