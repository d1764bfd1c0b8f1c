#include "sim/jit/jit.hpp"

#include <limits>

#include "sim/jit/recorder.hpp"
#include "sim/jit/translations.hpp"

namespace tickmark::sim::jit {
namespace {

// A loop's head warms faster than the blocks and callees in it, so that they end up in its piece.
constexpr int loop_heat = 4, hot_site = 64 * Heat::quick_visit, hot_exit = 10 * Heat::quick_visit;
constexpr unsigned approach_heat = 8, hot_step = 48;
constexpr unsigned most_retries = 16, most_regrants = 12, most_attempts = 3;

// A side piece's spills come after its parent's, and there must be room for a whole piece's.
bool can_carry_on(const Exit& exit) {
  constexpr std::size_t most_spills = std::tuple_size_v<decltype(Registers::spills)> / 4;
  return exit.retries < most_retries && exit.spills < most_spills;
}

}  // namespace

std::unique_ptr<Jit> Jit::make(Board& board, Interpreter& interpreter) {
  if (board.options.engine == Engine::interpreter || !Host::is_supported()) return nullptr;
  return std::make_unique<Jit>(board, interpreter);
}

Jit::Jit(Board& board, Interpreter& interpreter)
    : board_(board),
      interpreter_(interpreter),
      hot_site_(board.options.engine == Engine::eager_jit ? 1 : hot_site),
      hot_exit_(board.options.engine == Engine::eager_jit ? 1 : hot_exit),
      hot_step_(board.options.engine == Engine::eager_jit ? 1 : hot_step) {}

Jit::~Jit() = default;

void Jit::forget() { translations_.reset(); }

Translations& Jit::translations() {
  if (!translations_) translations_ = std::make_unique<Translations>(board_, tight_grants_);
  return *translations_;
}

void Jit::run(Site& site, Cycles until) {
  const bool refused = &site == std::exchange(refused_, nullptr);
  if (site.runs > 0) {
    Waypoint& here = board_.waypoints.at(board_.cpu);
    if (!refused && enter(here, until)) return;
    if (stepping_) return step(site, here, until);
  }
  return refused ? interpret(site) : warm_up(site, until);
}

bool Jit::enter(const Waypoint& here, Cycles until) {
  if (here.key.pc == resumes_at_) stepping_ = true, resumes_at_ = nowhere;
  const Code entry = here.entry || !stepping_ ? here.entry : here.step_entry;
  if (!entry) return false;
  const Cycles before = board_.cpu.now;
  Exit* exit = translations_->run(entry, until);
  cycles_generated_ += board_.cpu.now - before;
  after_exit(exit, until);
  return true;
}

void Jit::run_ahead(const Batch& batch, std::size_t& run, const Cpu& start, Cycles until) {
  const Code entry = board_.waypoints.at(board_.cpu).entry;
  if (!entry) return;
  after_exit(translations_->run_batch(entry, batch, run, start, until), until);
}

void Jit::interpret(Site& site) {
  interpreter_.execute(site);
  const isa::Instruction& instruction = site.instruction;
  if (jumps_back(instruction, board_.cpu.pc)) loop_head_ = board_.cpu.pc, stepping_ = false;
  // Generated code leaves for an instruction that calls on the system, so a piece may start after it.
  next_in_line_ = board_.deadline == 0 || (site.notes && !site.notes->translatable) ? instruction.address
                                                                                    : instruction.next();
}

// Every deadline is approached in the pipeline's usual states. Those after an interrupt are many and rare.
void Jit::step(Site& site, Waypoint& here, Cycles until) {
  constexpr Cycles near = 512;
  here.heat += until - board_.cpu.now < near ? approach_heat : 1;
  if (here.step_entry || here.heat < hot_step_) return interpret(site);
  here.heat = 0;
  if (translations().is_full()) forget();
  const Cycles before = board_.cpu.now;
  const Recording recording = record(translations().context(), interpreter_, Reach::next_piece, until);
  if (is_still_valid()) translations_->add_steps(recording);
  if (board_.cpu.now == before) stepping_ = false, refused_ = &site;
}

void Jit::warm_up(Site& site, Cycles until) {
  const Cycles before = board_.cpu.now;
  const Address pc = site.instruction.address;
  if (pc == next_in_line_ || site.heat.add(before, pc == loop_head_ ? loop_heat : 1) < hot_site_)
    return interpret(site);
  site.heat = {};
  if (translations().is_full()) forget();
  Root& root = translations().root_at(position_of(board_.cpu));
  translate_root(root, pc == loop_head_ ? Reach::round_the_loop : Reach::next_jump, until);
  if (board_.cpu.now == before) refused_ = &site;
}

void Jit::after_exit(Exit* exit, Cycles until) {
  const Cpu& cpu = board_.cpu;
  next_in_line_ = cpu.pc;
  stepping_ = !exit || exit->in_step;
  if (translations_->is_full()) return forget();
  if (cpu.now >= until) return;
  const bool can_enter_here = exit && exit->root;  // Translating may discard the exit.
  if (exit && exit->heat.add(cpu.now, 1) >= hot_exit_ && translate_after(*exit, until)) return;
  if (!can_enter_here) refused_ = board_.sites.at(*board_.model, cpu.pc, cpu.mode);
}

// Whether that ran anything.
bool Jit::translate_after(Exit& exit, Cycles until) {
  const Cycles before = board_.cpu.now;
  exit.heat = {};
  if (exit.root) {
    translate_root(*exit.root, Reach::round_the_loop, until);
  } else if (can_carry_on(exit)) {
    translate_side(exit, until);
  }
  return board_.cpu.now != before;
}

void Jit::translate_root(Root& root, Reach reach, Cycles until) {
  const Recording recording = record(translations_->context(), interpreter_, reach, until);
  if (!is_still_valid()) return;
  if (recording.path.empty()) {
    root.stand_in->heat.level = std::numeric_limits<int>::min();
    return;
  }
  // The run may just have been the loop's last round.
  if (recording.end != root.waypoint.key && reach == Reach::round_the_loop && hot_site_ > 1 &&
      ++root.attempts < most_attempts) {
    recording.path.front().site->heat.level = hot_site_;
    root.stand_in->heat.level = hot_exit_;
    return;
  }
  translations_->add_root(root, recording);
}

void Jit::translate_side(Exit& exit, Cycles until) {
  const Reach reach = exit.in_step ? Reach::next_piece : Reach::next_jump;
  const Recording recording = record(translations_->context(), interpreter_, reach, until);
  if (!is_still_valid()) return;
  if (recording.path.empty()) {
    ++exit.retries;
  } else {
    translations_->add_side_piece(exit, recording);
  }
}

bool Jit::is_still_valid() {
  const bool regrant = std::exchange(translations_->context().grant_grew, false) && regrants_ < most_regrants;
  if (regrant && ++regrants_ == most_regrants / 2) tight_grants_ = false;
  if (regrant) forget();
  return translations_ && !board_.code_is_stale();
}

// After each short run of a sweep, restoring a whole memory would cost more than the run.
void Jit::judge_runs(Cycles run_length) {
  constexpr Cycles short_run = 200'000;
  restored_cycles_ += run_length;
  if (++restores_ < restores_to_judge || restored_cycles_ / restores_ >= short_run) return;
  tight_grants_ = true;
  forget();
}

}  // namespace tickmark::sim::jit
