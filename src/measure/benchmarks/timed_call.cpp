// --call with --timer. The timer's code is linked on its own, into memory that the program leaves free, so
// the program is the very one that gives the true count, and it may be the user's own ELF.

#include <algorithm>

#include "base/error.hpp"
#include "measure/backend.hpp"
#include "measure/benchmarks/agreement.hpp"
#include "measure/benchmarks/firmware.hpp"
#include "measure/benchmarks/regions.hpp"
#include "measure/call/inputs.hpp"
#include "measure/machine/prepared.hpp"

namespace tickmark::measure::benchmarks {
namespace {

using program::Program;

constexpr unsigned state_bytes = 128, code_bytes = 4096, call_bytes = 4;
constexpr Address vtor = 0xE000ED08, msp430_vectors = 0xFFE0;
constexpr Cycles longest_overhead = 1000;

AddressRange take_from_stack(Room& room, unsigned size) {
  room.stack_pointer = (room.stack_pointer - size) & ~31U;
  return {room.stack_pointer, size};
}

// Beside the function, so that the call is as it is without a timer.
AddressRange room_for_code(const Variant& variant, const Call& call, Room& room) {
  const target::Memory& memory = *variant.chip.memory_at(call.function.address);
  if (memory.range.contains(room.stack_pointer - 1)) return take_from_stack(room, code_bytes);
  const auto gaps = gaps_in(variant, memory);
  AddressRange gap = gaps.empty() ? AddressRange{} : *std::ranges::max_element(gaps, {}, &AddressRange::size);
  if (is_msp430(variant.chip.core)) gap.size = std::min<std::uint64_t>(gap.size, msp430_vectors - gap.begin);
  return gap;
}

std::shared_ptr<const Program> build_timer(const Variant& variant, const Timer& timer, AddressRange code,
                                           AddressRange state) {
  toolchain::Build build{.chip = variant.chip,
                         .files = {runtime_file("timed_call.c")},
                         .compiler = variant.job.compiler,
                         .flags = {"-Os", "-DTICKMARK_HOSTED=1"},
                         .entry = "tickmark_start_timer"};
  build.flags += timer_flags(variant.chip, timer);
  // Then it needs neither to save the FPU's registers nor to wait for them.
  if (variant.chip.fpu) build.flags.emplace_back("-mfloat-abi=soft");
  build.chip.memories = {{.name = "the free code memory", .range = code},
                         {.name = "state", .range = state, .writable = true}};
  build.chip.code_memory = build.chip.memories.front().name;
  build.chip.data_memory = build.chip.stack_memory = "state";
  build.chip.name = fmt::format("{} with the timer's code beside it", variant.chip.name);
  return toolchain::build(build).program;
}

// The counterpart of PreparedMachine, with runtime/benchmarks/timed_call.c around the call.
class TimedMachine {
 public:
  TimedMachine(const Variant& variant, const Call& call, const Timer& timer)
      : variant_(variant),
        call_(call),
        machine_(load_machine(variant, {.console = [](std::string_view) {}})) {
    Room room = start_up(*machine_, variant);
    const AddressRange state = take_from_stack(room, state_bytes);
    timer_ = build_timer(variant, timer, room_for_code(variant, call, room), state);
    frame_ = allocate_frame(call, room);
    install(timer, state);

    const Count started = enter(address_of(*timer_, "tickmark_start_timer"));
    if (started.fault)
      throw RunError("the counter {} cannot be started: {}", timer.name, to_text(*started.fault));
    require_working(timer.name, started.problems);
    machine_->save();
    entry_ = address_of(*timer_, "tickmark_timed_call");
    nothing_ = address_of(*timer_, "tickmark_timed_nothing");
    overhead_ = steady_overhead([&] { return enter(nothing_); });
  }

  Count run(const Input& input, bool cold) {
    if (cold && !machine_->model().caches().empty()) {
      // On a board the timer's own code stays in the caches, and so it does here.
      machine_->empty_caches();
      enter(nothing_);
    }
    machine_->restore();
    return call(input, true);
  }

  Count run_again(const Input& input) { return call(input, false); }

 private:
  void install(const Timer& timer, AddressRange state) {
    const auto write = loader_for(*machine_).write;
    write(state.begin, Bytes(state.size));
    for (const auto& section : timer_->sections()) {
      if (section.name != ".vectors") {
        const auto bytes = timer_->bytes_at(section.range.begin);
        write(section.range.begin, bytes.first(std::min(bytes.size(), section.range.size)));
      } else if (timer.extended) {
        install_vector(section.range, address_of(*timer_, handler_of(timer)));
      }
    }
    const Address site = address_of(*timer_, "tickmark_timed_site");
    write(site,
          std::span<const std::uint8_t>(make_abi(variant_.program())->call_code(site, call_.function.address))
              .first(call_bytes));
    outcome_ = address_of(*timer_, "tickmark_outcome");
  }

  // Copies the handler's entry from our table to the program's.
  void install_vector(AddressRange ours, Address handler) {
    const unsigned size = timer_->pointer_size();
    const Address theirs = is_msp430(variant_.chip.core) ? ours.begin : machine_->read(vtor, 4);
    for (Address offset = 0; offset < ours.size; offset += size) {
      if ((timer_->pointer_at(ours.begin + offset).value_or(0) & ~1U) != handler) continue;
      loader_for(*machine_).write(theirs + offset, timer_->bytes_at(ours.begin + offset).first(size));
    }
  }

  Count call(const Input& input, bool with_buffers) {
    load_input(call_, frame_, input, loader_for(*machine_), with_buffers);
    Count count = enter(entry_);
    count.subtract(overhead_);
    return count;
  }

  Count enter(Address routine) {
    machine_->cpu().slots[machine_->model().architecture().stack_pointer()] = frame_.stack_pointer;
    machine_->jump_to(routine);
    // The call has ended in time once, and the overflow interrupts take far less than it does.
    const Cycles patience = 2 * std::min(variant_.request().max_cycles, never / 4) + 1000 * longest_overhead;
    const sim::Stop stop = run_until(*machine_, machine_->cpu().now + patience);
    if (stop.kind != sim::Stop::Kind::marker) return {.fault = describe_stop(*machine_, variant_, stop)};
    const unsigned word = timer_->pointer_size();
    Count count{.cycles = machine_->read(outcome_ + word, word), .problems = machine_->read(outcome_, word)};
    count.cycles |= Cycles{machine_->read(outcome_ + 2 * word, word)} << 8 * word;
    return count;
  }

  const Variant& variant_;
  const Call& call_;
  std::unique_ptr<sim::Machine> machine_;
  std::shared_ptr<const Program> timer_;
  Frame frame_;
  Address entry_ = 0, nothing_ = 0, outcome_ = 0;
  Count overhead_;
};

// Each input as the timer reads it. All that is not a count stays as the true run found it.
result::Result retime(const Variant& variant, const Call& call, const Inputs& inputs, const Timer& timer,
                      result::Result truth) {
  const auto samples = std::exchange(truth.samples, {});
  const bool exhaustive = truth.exhaustive.value_or(false);
  truth.inputs = result::faulted_inputs(truth);
  truth.fault_count = *truth.inputs;
  truth.histogram = truth.warm_histogram = {};
  truth.best = truth.worst = std::nullopt;
  Collector collector(std::move(truth));
  Agreement agreement(timer, variant.chip);
  TimedMachine machine(variant, call, timer);
  for (const result::Sample& sample : samples) {
    const Input input = inputs.at(sample.index);
    const std::vector<Cycles> counts = sample.repeats.empty() ? std::vector{sample.cycles} : sample.repeats;
    std::vector<Count> repeats;
    for (const Cycles cycles : counts) {
      repeats.push_back(agreement.judge(
          {.cycles = cycles}, repeats.empty() ? machine.run(input, true) : machine.run_again(input)));
    }
    std::optional<Count> warm;
    if (sample.warm) warm = agreement.judge({.cycles = *sample.warm}, machine.run(input, false));
    collector.add(sample, repeats, warm);
  }
  result::Result result = collector.finish(exhaustive ? inputs.size() : 0);
  agreement.annotate(result);
  return result;
}

class TimerBackend final : public Backend {
 public:
  Variant build(const Job& job) const override {
    const toolchain::Build plan = plan_build(job);
    timer_flags(plan.chip, {job.request->timer});  // Refuses an absent counter before any work is done.
    return build_variant(job, plan);
  }

  result::Results measure(const Variant& variant) override {
    const Call call = resolve_call(variant, variant.job.call);
    const Inputs inputs(
        call, variant.request().seed,
        variant.request().constant_time ? Inputs::Coverage::sample_contents : Inputs::Coverage::sample);
    if (inputs.size() > result::max_samples) {
      throw InputError(
          "--timer checks each input against its true count, for at most {} inputs; give fewer, or leave it "
          "out",
          result::max_samples);
    }
    result::Result truth = make_call_backend(variant.job)->measure(variant).at(0);
    if (!truth.cycles || truth.interrupted) return {truth};

    Timer timer{variant.request().timer};
    if (truth.cycles->max + longest_overhead > range_of(timer)) {
      if (truth.cycles->max > range_of(timer)) truth.notes.push_back(widening_note(timer));
      timer = wider_than(timer).value();
    }
    Variant roomy = variant;
    if (make_room_for_library(roomy.chip)) {
      truth.notes.emplace_back("The timer's own code was given program memory beyond the chip's.");
    }
    return {retime(roomy, call, inputs, timer, std::move(truth))};
  }
};

}  // namespace
}  // namespace tickmark::measure::benchmarks

namespace tickmark::measure {

std::unique_ptr<Backend> make_timer_backend(const Job&) {
  return std::make_unique<benchmarks::TimerBackend>();
}

}  // namespace tickmark::measure
