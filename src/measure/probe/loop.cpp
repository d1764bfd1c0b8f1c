#include "measure/probe/loop.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "isa/thumb/thumb.hpp"
#include "measure/machine/running.hpp"
#include "remote/encoding.hpp"

namespace tickmark::measure::probe {
namespace {

// Assembly, or a function with a `pcs` attribute, may do so in a program that otherwise does not.
bool may_pass_in_fpu(const program::Program& program) { return program.hard_float() || program.uses_fpu(); }

constexpr unsigned line_bytes = 16, call_bytes = 4;
constexpr std::uint64_t largest_workspace = 1 << 20;
const Bytes guard(16, 0xB7);  // It lies above the output, where a stack that grows too far comes first.
constexpr unsigned core_arguments = 4, float_arguments = 16, first_msp430_argument = 12;

void append(Bytes& bytes, std::span<const std::uint8_t> more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

AddressRange from_on(AddressRange range, std::uint64_t begin, unsigned alignment) {
  begin = (begin + alignment - 1) / alignment * alignment;
  return {static_cast<Address>(begin), range.end() - std::min(begin, range.end())};
}

AddressRange largest_gap(const Variant& variant, const target::Memory& memory) {
  const auto gaps = gaps_in(variant, memory);
  return gaps.empty() ? AddressRange{} : std::ranges::max(gaps, {}, &AddressRange::size);
}

// We know where our own programs' heaps end. Another's may grow into the gap after its variables.
AddressRange clear_of_heap(const Variant& variant, AddressRange gap) {
  const bool may_grow =
      variant.users_elf && variant.program().symbol("_sbrk") && is_ram(variant.chip, gap.begin);
  return from_on(gap, gap.begin + (may_grow ? gap.size / 2 : 0), line_bytes);
}

}  // namespace

void Script::copy(AddressRange from, Address to) {
  if (from.size != 0) steps_.push_back({from.begin, to, static_cast<std::uint32_t>(from.size)});
}

void Script::take(AddressRange to) { copy({0, to.size}, to.begin); }

void Script::give(AddressRange from) {
  copy(from, 0);
  output_bytes_ += from.size;
}

void Script::poke(Poke poke) {
  steps_.push_back({static_cast<Address>(constants_.size()), poke.address, word_bytes_, true});
  constants_.push_back(poke.value);
}

void Script::order(Command command, Address pointer) {
  steps_.push_back({static_cast<Address>(command), pointer});
}

Bytes Script::encode(Address at) const {
  const Address first_constant = at + size() - constants_.size() * word_bytes_;
  std::vector<std::uint32_t> words;
  for (const auto& step : steps_) {
    const Address from = step.from_constant ? first_constant + step.from * word_bytes_ : step.from;
    words.insert(words.end(), {from, step.to, step.bytes});
  }
  words.insert(words.end(), {static_cast<Address>(Command::end), 0, 0});
  words.insert(words.end(), constants_.begin(), constants_.end());
  Bytes bytes;
  for (const auto word : words) append(bytes, remote::to_bytes(word, word_bytes_));
  return bytes;
}

LoopCode build_loop(const Variant& variant, Address function) {
  const auto& chip = variant.chip;
  toolchain::Build plan{
      .chip = chip_after_reset(variant), .compiler = variant.job.compiler, .keep = {"tickmark_loop"}};
  plan.files = {data_directory() / "runtime/probe" / (target::is_msp430(chip.core) ? "msp430.S" : "arm.S")};
  if (may_pass_in_fpu(variant.program())) plan.flags = {"-DHARD_FLOAT"};
  const auto loop = toolchain::build(plan).program;
  const Address linked = loop->symbol("tickmark_loop")->address;
  const auto offset_of = [&](const char* label) { return loop->symbol(label)->address - linked; };
  const auto bytes = loop->bytes_at(linked).first(offset_of("tickmark_loop_end"));

  const auto& memory = *chip.memory_at(function);
  const auto gap = clear_of_heap(variant, largest_gap(variant, memory));
  if (gap.size < bytes.size()) {
    throw InputError("timing a call on a board takes {} free bytes of {}, but the program leaves {}",
                     bytes.size(), memory.name, gap.size);
  }
  LoopCode code{gap.begin, gap.begin + offset_of("tickmark_loop_marker"), {bytes.begin(), bytes.end()}};
  const Address call = offset_of("tickmark_loop_call");
  std::copy_n(make_abi(variant.program())->call_code(code.start + call, function).begin(), call_bytes,
              &code.bytes[call]);
  return code;
}

// A memory that the program does not use is best, as no stack can run into it.
AddressRange find_workspace(const Variant& variant, const LoopCode& code, AddressRange stack) {
  const auto& chip = variant.chip;
  const Address code_start = physical(chip, code.start);
  const auto clear_of_code = [&](AddressRange gap) {
    return from_on(gap, gap.contains(code_start) ? code_start + code.bytes.size() : gap.begin, 4);
  };
  auto best = clear_of_code(clear_of_heap(variant, stack));
  best.size = best.size / 8 * 4;
  const auto& data = chip.backing(toolchain::data_memory(chip, variant.placement));
  for (const auto& memory : chip.memories) {
    if (variant.users_elf || !memory.writable || !memory.alias_of.empty() || &memory == &data) continue;
    const auto gap = clear_of_code(largest_gap(variant, memory));
    if (gap.size > best.size && !memory.range.overlaps(stack)) best = gap;
  }
  return {best.begin, std::min(best.size, largest_workspace)};
}

Loop::Loop(ProbeBoard& board, const Variant& variant, const LoopCode& code, AddressRange workspace)
    : board_(board), code_(code), word_bytes_(variant.program().pointer_size()), free_(workspace) {
  const unsigned registers = core_arguments + (may_pass_in_fpu(variant.program()) ? float_arguments : 0);
  cells_ = reserve((static_cast<unsigned>(Cell::first_register) + registers) * word_bytes_);
}

AddressRange Loop::cell_of(ir::Slot slot) const {
  const unsigned index = word_bytes_ == 2        ? slot - first_msp430_argument
                         : slot < isa::thumb::s0 ? slot
                                                 : slot - isa::thumb::s0 + core_arguments;
  return cell_at(static_cast<unsigned>(Cell::first_register) + index);
}

Address Loop::reserve(std::uint64_t bytes) {
  if (bytes > free_.size) throw InputError("the program leaves too little RAM to time a call on the board");
  return std::exchange(free_, from_on(free_, free_.begin + bytes, word_bytes_)).begin;
}

Loop::Batch Loop::pack(std::span<const Run> runs) const {
  Batch batch;
  std::map<const Script*, Address> scripts;
  Bytes list;
  for (const auto& run : runs) {
    const auto more = (scripts.contains(run.script) ? 0 : run.script->size()) + word_bytes_ +
                      run.input.size() + run.script->output_bytes();
    const auto used = batch.image.size() + list.size() + word_bytes_ + batch.output_bytes + guard.size();
    if (used + more > free_.size || (batch.runs != 0 && !run.direct.empty())) break;
    const auto [script, is_new] = scripts.emplace(run.script, free_.begin + batch.image.size());
    if (is_new) append(batch.image, run.script->encode(script->second));
    append(list, remote::to_bytes(script->second, word_bytes_));
    append(list, run.input);
    batch.output_bytes += run.script->output_bytes();
    ++batch.runs;
  }
  if (batch.runs == 0) throw InputError("the program leaves too little RAM to time a call on the board");
  batch.first_run = batch.image.size();
  append(batch.image, list);
  append(batch.image, Bytes(word_bytes_));
  return batch;
}

std::optional<benchmarks::Halt> Loop::run(std::span<const Run> runs, std::vector<Bytes>& outputs) {
  while (!runs.empty()) {
    const auto batch = pack(runs);
    const Address output = free_.begin + batch.image.size();
    for (const auto& [address, bytes] : runs.front().direct) board_.write(address, bytes);
    board_.write(free_.begin, batch.image);
    board_.write(output + batch.output_bytes, guard);
    board_.write(cell(Cell::progress).begin, remote::to_bytes(output, word_bytes_));
    board_.client().write_register("r7", cells_);
    board_.client().write_register("r4", free_.begin + batch.first_run);
    board_.client().write_register("r5", output);
    const auto halt = board_.run_from(code_.start);
    const bool arrived = halt.kind == benchmarks::Halt::Kind::marker;
    const bool intact = board_.read(output + batch.output_bytes, guard.size()) == guard;
    const auto done = intact ? collect(runs.first(batch.runs), output, outputs) : std::nullopt;
    if (!done || (arrived && *done != batch.runs)) {
      throw RunError("{}the RAM that holds the counts was overwritten. Is the call's stack too deep?",
                     arrived ? "" : to_text(halt.fault) + "\nAlso, ");
    }
    if (!arrived) return halt;
    runs = runs.subspan(batch.runs);
  }
  return {};
}

// Gives how many runs are done, or nothing if the progress is not the start of a run's output.
std::optional<std::size_t> Loop::collect(std::span<const Run> runs, Address output,
                                         std::vector<Bytes>& outputs) {
  const std::uint64_t written =
      remote::from_bytes(board_.read(cell(Cell::progress).begin, word_bytes_)) - output;
  std::size_t done = 0, size = 0;
  while (done < runs.size() && size < written) size += runs[done++].script->output_bytes();
  if (size != written) return {};
  const auto bytes = board_.read(output, size);
  auto next = bytes.begin();
  for (const auto& run : runs.first(done)) {
    outputs.emplace_back(next, next + run.script->output_bytes());
    next += run.script->output_bytes();
  }
  return done;
}

}  // namespace tickmark::measure::probe
