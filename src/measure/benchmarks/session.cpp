#include "measure/benchmarks/session.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "measure/machine/running.hpp"

namespace tickmark::measure::benchmarks {
namespace {

// The words of tickmark_job.
enum Field : unsigned { empty_field = 1, done_field = 3, run_field = 4, slots_field = 8 };
constexpr std::size_t slot_bytes = 20;

AddressRange writable_data(const Variant& variant) {
  const AddressRange memory = data_memory(variant.chip, variant.placement).range;
  std::uint64_t begin = memory.end(), end = 0;
  for (const auto& section : variant.program().sections()) {
    if (!section.writable || section.name.starts_with(".init") || !memory.contains(section.range.begin))
      continue;
    begin = std::min<std::uint64_t>(begin, section.range.begin);
    end = std::max(end, section.range.end());
  }
  return begin < end ? AddressRange{static_cast<Address>(begin), end - begin} : AddressRange{};
}

}  // namespace

Session::Session(Board& board, const Variant& variant)
    : board_(board),
      follower_(board, variant.program()),
      word_(variant.program().pointer_size()),
      data_(writable_data(variant)) {
  if (!sites().has_runner()) {
    throw InputError(
        "nothing runs the benchmarks of {}. Remove main(), or have it call tickmark_print_all(). For an ELF "
        "file "
        "that prints its own counts, read its output with --serial",
        variant.program().name());
  }
  follower_.reset();
  while (follower_.at_marker() && sites().at(follower_.halt().pc) != Sites::Kind::waiting) follower_.next();
  if (!follower_.at_marker()) {
    throw RunError("the program failed before its first benchmark: {}", to_text(follower_.halt().fault));
  }
  waiting_ = follower_.halt().pc;
  job_ = fields_of(board.read(address_of(variant.program(), "tickmark_mailbox"), word_)).fixed(word_);
  const Bytes offer = board.read(field(empty_field), std::size_t{2} * word_);
  auto fields = fields_of(offer);
  empty_ = fields.fixed(word_);
  capacity_ = fields.fixed(word_);
}

void Session::start_timer(const Timer& timer) {
  const Count count = time(0, std::array{Trial{}}).front();
  if (count.fault) throw RunError("the counter {} cannot be started: {}", timer.name, to_text(*count.fault));
  require_working(timer.name, count.problems);
}

void Session::post(Address run, std::span<const Trial> trials) {
  Bytes job;
  for (const std::uint64_t word :
       {std::uint64_t{run}, trials.size(), std::uint64_t{data_.begin}, data_.size}) {
    append_field(job, word, word_);
  }
  for (const Trial& trial : trials) {
    append_field(job, trial.index, 8);
    append_field(job, trial.restore, slot_bytes - 8);
  }
  board_.write(field(run_field), job);
  follower_.stand_at(waiting_);
}

std::vector<Count> Session::read_slots(std::size_t count) {
  const Bytes slots = board_.read(field(slots_field), count * slot_bytes);
  auto fields = fields_of(slots);
  std::vector<Count> counts(count);
  for (Count& slot : counts) {
    fields.take(4);
    slot.input = fields.fixed(4);
    fields.take(2);
    slot.problems = fields.fixed(2);
    slot.cycles = fields.fixed(4);
    slot.cycles |= Cycles{fields.fixed(4)} << 32;
  }
  return counts;
}

Count Session::mark(Address run, std::uint32_t index, const RegionFollower::Hooks& hooks) {
  post(run, std::array{Trial{index}});
  auto region = follower_.next(hooks);
  Count count = region ? std::move(region->count) : Count{};
  if (region && !count.fault) {
    if (const auto second = follower_.next()) {
      const bool has_start = sites().at(second->start) == Sites::Kind::start;
      count.fault = has_start ? follower_.unbalanced(
                                    second->start,
                                    "is the second of one input; a benchmark passes through one region, once")
                              : second->count.fault;
    }
  }
  if (!count.fault && !follower_.at_marker()) count.fault = follower_.halt().fault;
  if (!count.fault && !region)
    count.fault = follower_.unbalanced(run & ~1U, "is missing: the benchmark reached no TICKMARK_MEASURE");
  count.input = read_slots(1).front().input;
  return count;
}

std::vector<Count> Session::time(Address run, std::span<const Trial> trials) {
  post(run, trials);
  follower_.next();
  if (is_waiting()) return read_slots(trials.size());
  const std::size_t done = fields_of(board_.read(field(done_field), word_)).fixed(word_);
  auto counts = read_slots(std::min(done + 1, trials.size()));
  counts.back().fault = follower_.halt().fault;
  return counts;
}

}  // namespace tickmark::measure::benchmarks
