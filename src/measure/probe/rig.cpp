#include "measure/probe/rig.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/error.hpp"
#include "measure/call/inputs.hpp"
#include "measure/machine/running.hpp"
#include "remote/encoding.hpp"

namespace tickmark::measure::probe {
namespace {

using Cell = Loop::Cell;
using Command = Script::Command;

constexpr std::size_t calibration_laps = 8;
constexpr Address ignores_writes = 0xE000ED00;  // CPUID. A store to RAM could hold up fetches from there.
constexpr AddressRange profile_counters{first_counter + 4, 20};

AddressRange whole_words(AddressRange range, unsigned word_bytes) {
  const Address begin = range.begin / word_bytes * word_bytes;
  return {begin, (range.end() - begin + word_bytes - 1) / word_bytes * word_bytes};
}

std::vector<AddressRange> merged(std::vector<AddressRange> ranges, unsigned word_bytes) {
  std::ranges::sort(ranges, {}, &AddressRange::begin);
  std::vector<AddressRange> joined;
  for (const auto& exact : ranges) {
    if (exact.size == 0) continue;
    const auto range = whole_words(exact, word_bytes);
    if (joined.empty() || joined.back().end() < range.begin) joined.push_back(range);
    joined.back().size = std::max(joined.back().end(), range.end()) - joined.back().begin;
  }
  return joined;
}

std::uint64_t total_size(const std::vector<AddressRange>& ranges) {
  return std::accumulate(ranges.begin(), ranges.end(), std::uint64_t{0},
                         [](auto sum, const auto& range) { return sum + range.size; });
}

// What putting an input in place writes, with the registers as their cells.
remote::Image writes_of(const Loop& loop, const Call& call, const Frame& frame, const Input& input,
                        bool with_buffers) {
  remote::Image writes;
  const auto set_slot = [&](ir::Slot slot, std::uint32_t value) {
    writes[loop.cell_of(slot).begin] = remote::to_bytes(value, loop.cell_of(slot).size);
  };
  const auto write = [&](Address address, auto bytes) { writes[address].assign(bytes.begin(), bytes.end()); };
  load_input(call, frame, input, {set_slot, write}, with_buffers);
  return writes;
}

// Zeros stand wherever nothing is written.
Bytes contents_of(AddressRange range, const remote::Image& writes) {
  Bytes bytes(range.size);
  for (const auto& [address, written] : writes) {
    if (range.contains(address)) std::ranges::copy(written, &bytes[address - range.begin]);
  }
  return bytes;
}

}  // namespace

Rig::Rig(ProbeBoard& board, const Variant& variant, const Call& call, const LoopCode& code,
         const Counter& counter)
    : board_(board),
      variant_(variant),
      call_(call),
      code_(code),
      counter_(counter),
      word_bytes_(variant.program().pointer_size()) {
  start_up();
  const auto setups = lay_out();
  for (const auto& setup : setups) run_setup(setup);
  if (!setups.empty()) board_.check_settings();
  take_snapshot(setups);
  calibrate();
}

void Rig::start_up() {
  const auto& program = variant_.program();
  const auto* ready =
      program.symbol("tickmark_ready") ? program.symbol("tickmark_ready") : program.symbol("main");
  if (!ready) throw InputError("{} has no main, so the end of its start-up code is unknown", program.name());
  board_.reset({&code_.marker, 1});
  const auto halt = board_.run_to(ready->address);
  if (halt.kind != benchmarks::Halt::Kind::marker) throw RunError("start-up failed: {}", to_text(halt.fault));
}

// Buffers and stacks lie where the simulator has them.
std::vector<Rig::Placed> Rig::lay_out() {
  const auto seed = variant_.request().seed;
  Room room = room_of(variant_, board_.client().read_register(board_.core().sp()));
  std::vector<Placed> setups;
  for (const auto& expression : variant_.request().setup) {
    auto& setup = setups.emplace_back(Placed{resolve_call(variant_, expression)});
    const Inputs inputs(setup.call, seed);
    if (inputs.size() != 1) throw InputError("--setup {} must give one value for each argument", expression);
    setup.frame = allocate_frame(setup.call, room);
    setup.input = inputs.at(0);
  }
  frame_ = allocate_frame(call_, room);
  const AddressRange stack{room.stack_limit,
                           frame_.stack_pointer - std::min(room.stack_limit, frame_.stack_pointer)};
  loop_.emplace(board_, variant_, code_, find_workspace(variant_, code_, stack));

  for (const auto& [address, bytes] : writes_of(*loop_, call_, frame_, Inputs(call_, seed).at(0), false)) {
    places_.push_back({address, bytes.size()});
  }
  places_ = merged(places_, word_bytes_);
  buffers_ = merged(frame_.buffers, word_bytes_);
  streams_buffers_ = total_size(buffers_) <= loop_->free_bytes() / 4;
  return setups;
}

void Rig::run_setup(const Placed& setup) {
  Script script(word_bytes_);
  script.poke({loop_->cell(Cell::stack_pointer).begin, setup.frame.stack_pointer});
  script.order(Command::call_pointer, make_abi(variant_.program())->pointer_to(setup.call.function.address));
  script.give(loop_->cell(Cell::lap));
  auto writes = writes_of(*loop_, setup.call, setup.frame, setup.input, true);
  writes[loop_->cell(Cell::counter).begin] = remote::to_bytes(counter_.value, word_bytes_);
  run_all(std::array{Run{&script, {}, writes}}, "--setup " + setup.call.name);
}

// From the end of the variables to where sbrk has got.
std::optional<AddressRange> Rig::heap() {
  const auto *sbrk = variant_.program().symbol("_sbrk"), *start = variant_.program().symbol("tickmark_heap");
  for (const auto* name : {"end", "_end"}) start = start ? start : variant_.program().symbol(name);
  if (!sbrk || !start) return {};
  const auto first = loop_->cell(Cell::first_register);
  Script script(word_bytes_);
  script.poke({loop_->cell(Cell::stack_pointer).begin, frame_.stack_pointer});
  script.poke({loop_->cell(Cell::counter).begin, counter_.value});
  script.poke({first.begin, 0});
  script.order(Command::call_pointer, make_abi(variant_.program())->pointer_to(sbrk->address));
  script.give(first);
  const Address end = remote::from_bytes(run_all(std::array{Run{&script}}, "sbrk").front());
  const auto* memory = variant_.chip.memory_at(start->address);
  if (!memory || end < start->address || !is_ram(variant_.chip, end - 1)) return {};
  return AddressRange{start->address, end - start->address};
}

void Rig::take_snapshot(const std::vector<Placed>& setups) {
  std::vector<AddressRange> data{heap().value_or(AddressRange{})};
  for (const auto& section : variant_.program().sections()) {
    if (section.writable && is_ram(variant_.chip, section.range.begin)) data.push_back(section.range);
  }
  for (const auto& setup : setups)
    data.insert(data.end(), setup.frame.buffers.begin(), setup.frame.buffers.end());
  data = merged(data, word_bytes_);

  Script script(word_bytes_);
  const bool fits = total_size(data) <= loop_->free_bytes() / 2;
  for (const auto& range : data) {
    if (fits) {
      kept_.emplace_back(range, loop_->reserve(range.size));
      script.copy(range, kept_.back().second);
    } else {
      saved_[range.begin] = board_.read(range.begin, range.size);
    }
  }
  for (const auto& poke : counter_.start) script.poke(poke);
  script.poke({loop_->cell(Cell::stack_pointer).begin, frame_.stack_pointer});
  script.poke({loop_->cell(Cell::counter).begin, counter_.value});
  script.give(loop_->cell(Cell::lap));
  run_all(std::array{Run{&script}}, "saving the program's data");
}

void Rig::calibrate() {
  Script script(word_bytes_);
  for (const auto& poke : counter_.restart) script.poke(poke);
  script.order(Command::time_nothing, ignores_writes);
  script.give(loop_->cell(Cell::lap));
  // The first lap may have to fetch the loop itself from slow flash.
  auto outputs = run_all(std::vector(1 + calibration_laps, Run{&script}), "an empty lap");
  std::vector<Cycles> laps;
  for (const auto& output : std::span(outputs).subspan(1))
    laps.push_back(counter_.cycles_of(remote::from_bytes(output)));
  const auto [least, most] = std::ranges::minmax(laps);
  if (most == 0) {
    throw RunError(
        "dead counter: the board's {} does not advance, so it counts no cycles. Emulators such as QEMU "
        "have none, and on a chip another --timer may work",
        counter_.name);
  }
  if (least != most) {
    throw RunError(
        "the cost of an empty lap on the board's {} is unstable, from {} to {} cycles, so no count would be "
        "exact",
        counter_.name, least, most);
  }
  overhead_ = least;
}

Script Rig::script_for(Start start, Command command, bool profiles) const {
  Script script(word_bytes_);
  if (start != Start::again) {
    for (const auto& [range, copy] : kept_) script.copy({copy, range.size}, range.begin);
    for (const auto& range : streams_buffers_ ? buffers_ : std::vector<AddressRange>{}) script.take(range);
  }
  for (const auto& range : places_) script.take(range);
  const Address lap = loop_->cell(Cell::lap).begin;
  auto flush = start == Start::cold ? board_.clocks().cache_flush() : std::vector<Poke>{};
  // The loop itself makes the last write, at the last moment.
  const Address last_write = flush.empty() ? ignores_writes : std::exchange(flush.back().address, lap);
  for (const auto& poke : flush) script.poke(poke);
  for (const auto& poke : counter_.restart) script.poke(poke);
  for (Address at = profile_counters.begin; profiles && profile_counters.contains(at); at += 4)
    script.poke({at, 0});
  script.order(command, last_write);
  if (profiles) return script.give(profile_counters), script;

  script.give(loop_->cell(Cell::lap));
  if (counter_.overflow.value != 0) script.give({counter_.overflow.address, word_bytes_});
  if (counter_.setting.address != 0) script.give({counter_.setting.address, word_bytes_});
  if (call_.layout.result_in_memory) return script.give(whole_words(frame_.result, word_bytes_)), script;
  for (const auto place : call_.layout.result) script.give(loop_->cell_of(place.index));
  return script;
}

Run Rig::run_for(const Script& script, const Trial& trial) const {
  const bool restores = trial.start != Start::again;
  const auto writes = writes_of(*loop_, call_, frame_, *trial.input, restores);
  Run run{&script, {}, restores ? saved_ : remote::Image{}};
  const auto stream = [&](AddressRange range) {
    const auto bytes = contents_of(range, writes);
    run.input.insert(run.input.end(), bytes.begin(), bytes.end());
  };
  for (const auto& range : restores ? buffers_ : std::vector<AddressRange>{}) {
    streams_buffers_ ? stream(range) : void(run.direct[range.begin] = contents_of(range, writes));
  }
  std::ranges::for_each(places_, stream);
  return run;
}

Lap Rig::lap_of(const Bytes& output) const {
  std::span rest = output;
  const auto next_word = [&] {
    return remote::from_bytes(std::exchange(rest, rest.subspan(word_bytes_)).first(word_bytes_));
  };
  const Cycles raw = counter_.cycles_of(next_word());
  const bool overflowed = counter_.overflow.value != 0 && next_word() & counter_.overflow.value;
  const bool reprogrammed = counter_.setting.address != 0 && next_word() != counter_.setting.value;
  // A counter that the call has set back seems to have gone nearly all the way round.
  if (reprogrammed || (counter_.overflow.value == 0 && raw > board_.longest_run()))
    throw RunError("the call reprograms the board's {}, so its count is lost. Use another --timer",
                   counter_.name);
  if (!overflowed && raw <= overhead_)
    throw RunError("dead counter: the call stopped the board's {}", counter_.name);

  std::array<std::uint32_t, ir::slot_count> slots{};
  for (const auto place : call_.layout.result_in_memory ? Places{} : call_.layout.result)
    slots[place.index] = next_word();
  const Bytes memory(rest.begin(), rest.begin() + frame_.result.size);
  return {overflowed ? std::nullopt : std::optional(raw - overhead_), returned_value(call_, slots, memory)};
}

std::optional<benchmarks::Halt> Rig::time(std::span<const Trial> trials, std::vector<Lap>& laps) {
  std::vector<Script> scripts;
  for (const auto start : {Start::cold, Start::warm, Start::again})
    scripts.push_back(script_for(start, Command::time_call));
  std::vector<Run> runs;
  for (const auto& trial : trials)
    runs.push_back(run_for(scripts[static_cast<std::size_t>(trial.start)], trial));
  std::vector<Bytes> outputs;
  const auto halt = loop_->run(runs, outputs);
  for (const auto& output : outputs) laps.push_back(lap_of(output));
  return halt;
}

// The counters have 8 bits, so these are known only modulo 256.
std::map<std::string, std::uint64_t> Rig::profile(const Input& input) {
  if (!board_.core().start_profile_counters()) return {};
  const auto empty = script_for(Start::cold, Command::time_nothing, true);
  const auto full = script_for(Start::cold, Command::time_call, true);
  const auto outputs =
      run_all(std::array{run_for(empty, {&input}), run_for(full, {&input})}, "the slowest input");
  std::map<std::string, std::uint64_t> counters;
  for (std::size_t i = 0; 4 * i < profile_counters.size; ++i) {
    counters[counter_names[i + 1]] = static_cast<std::uint8_t>(outputs[1][4 * i] - outputs[0][4 * i]);
  }
  return counters;
}

std::vector<Bytes> Rig::run_all(std::span<const Run> runs, std::string_view what) {
  std::vector<Bytes> outputs;
  if (const auto halt = loop_->run(runs, outputs))
    throw RunError("{} failed: {}", what, to_text(halt->fault));
  return outputs;
}

}  // namespace tickmark::measure::probe
