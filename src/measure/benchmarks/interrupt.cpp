// --interrupt: one handler, taken from a core that is otherwise idle.

#include <algorithm>

#include "base/error.hpp"
#include "isa/msp430/msp430.hpp"
#include "measure/backend.hpp"
#include "measure/benchmarks/count.hpp"
#include "measure/benchmarks/firmware.hpp"
#include "measure/explain/explain.hpp"
#include "measure/machine/running.hpp"
#include "sim/devices/cortex_m/processor.hpp"

namespace tickmark::measure::benchmarks {
namespace {

using timing::Event;

constexpr Address vtor = 0xE000ED08;
constexpr unsigned first_configurable = 11, pend_sv = 14;  // Exception numbers.
constexpr std::uint32_t reti = 0x1300;

// Divides the cycles of one exception, and stops the machine at its end. A handler need not return to where
// it came from, so no breakpoint can do that.
class Splitter final : public sim::Observer {
 public:
  explicit Splitter(sim::Machine& machine) : machine_(machine), is_msp430_(is_msp430(machine.chip().core)) {}

  result::InterruptParts parts;
  bool ended = false, nested = false, chained = false, saved_floats = false;

  void on_event(Event event, const timing::Step& step, Cycles start) override {
    if (ended) return;
    if (event == Event::exception_entry || event == Event::exception_entry_with_float) {
      nested |= depth_ != 0;
      if (depth_++ != 0) return;
      parts.entry = step.cycles;
      body_start_ = start + step.cycles;
    }
    saved_floats |= event == Event::lazy_float_save;
    chained = event == Event::tail_chain && depth_ == 1;
    if (chained || event == Event::exception_return || event == Event::exception_return_with_float)
      leave(step, start);
  }

  void on_instruction(const sim::Executed& executed) override {
    if (!ended && is_msp430_ && machine_.read(executed.instruction.address, 2) == reti)
      leave(executed.step, executed.start);
  }

 private:
  void leave(const timing::Step& step, Cycles start) {
    if (--depth_ != 0) return;
    parts.body = start - body_start_;
    parts.exit = step.cycles;
    ended = true;
    machine_.stop({sim::Stop::Kind::breakpoint});
  }

  sim::Machine& machine_;
  bool is_msp430_;
  unsigned depth_ = 0;
  Cycles body_start_ = 0;
};

class InterruptedMachine {
 public:
  InterruptedMachine(const Variant& variant, Address handler)
      : variant_(variant),
        handler_(handler),
        idle_(place_call(variant, handler)),
        machine_(load_machine(variant)) {
    room_ = start_up(*machine_, variant);
    loader_for(*machine_).write(idle_.call, idle_.code);
    if (is_arm()) prepare_exception();
    machine_->save();
  }

  // The parts and notes go to `result`, if it is given.
  Count take(bool from_snapshot, bool cold, result::Result* result = nullptr) {
    if (from_snapshot) machine_->restore();
    if (cold) machine_->empty_caches();
    const bool explains = result && variant_.request().explain;
    const Cycles asleep = machine_->cycles_asleep();
    Splitter splitter(*machine_);
    stand_idle();
    if (explains) start_explaining(*machine_, variant_);
    machine_->observe(&splitter);
    raise();
    const sim::Stop stop = run_until(*machine_, machine_->cpu().now + variant_.request().max_cycles);
    machine_->observe(nullptr);
    if (!splitter.ended) return {.fault = fault_of(stop)};

    if (explains) result->explanations = {finish_explaining(*machine_, variant_)};
    if (result) describe(splitter, *result);
    return {
        .cycles = splitter.parts.entry + splitter.parts.body + splitter.parts.exit,
        .problems = (splitter.nested ? preempted : 0U) | (machine_->cycles_asleep() != asleep ? slept : 0U)};
  }

  // Observing is slow, so an endless loop is first looked for at full speed.
  std::optional<result::Fault> find_runaway() {
    constexpr Cycles brief = 1'000'000;
    machine_->restore();
    stand_idle();
    const auto exceptions = machine_->exceptions_taken();
    raise();
    sim::Stop stop = machine_->step();
    machine_->set_breakpoint(idle_.resume);
    const Cycles limit = machine_->cpu().now + variant_.request().max_cycles;
    if (stop.kind == sim::Stop::Kind::limit)
      stop = run_until(*machine_, std::min(limit, machine_->cpu().now + brief));
    if (stop.kind == sim::Stop::Kind::limit && in_handler(exceptions)) stop = run_until(*machine_, limit);
    machine_->set_breakpoint(idle_.resume, false);
    return stop.kind == sim::Stop::Kind::limit && in_handler(exceptions) ? std::optional(fault_of(stop))
                                                                         : std::nullopt;
  }

  bool has_caches() const { return !machine_->model().caches().empty(); }

 private:
  bool is_arm() const { return !is_msp430(variant_.chip.core); }
  std::uint32_t& stack_pointer() {
    return machine_->cpu().slots[machine_->model().architecture().stack_pointer()];
  }

  bool in_handler(std::uint64_t exceptions_before) {
    if (machine_->exceptions_taken() != exceptions_before + 1) return false;
    if (!is_arm()) return stack_pointer() < room_.stack_pointer;
    return sim::cortex_m::processor_of(*machine_).special(sim::cortex_m::Special::ipsr) == exception_;
  }

  // A handler that is not in the vector table, such as a vendor's TIM2_IRQHandler, borrows PendSV's entry.
  void prepare_exception() {
    auto& processor = sim::cortex_m::processor_of(*machine_);
    const Address table = machine_->read(vtor, 4);
    exception_ = pend_sv;
    for (unsigned number = 16 + variant_.chip.interrupts; number-- > first_configurable;) {
      Bytes entry(4);
      if (machine_->peek(table + 4 * number, entry) && fields_of(entry).fixed(4) == (handler_ | 1))
        exception_ = number;
    }
    Bytes entry;
    append_field(entry, handler_ | 1, 4);
    loader_for(*machine_).write(table + 4 * exception_, entry);
    processor.set_special(sim::cortex_m::Special::primask, 0);
    if (variant_.chip.fpu) processor.open_float_context();
  }

  void stand_idle() {
    stack_pointer() = room_.stack_pointer;
    machine_->watch_stack(room_.stack_limit);
    machine_->jump_to(idle_.resume);
  }

  void raise() {
    if (is_arm()) return sim::cortex_m::processor_of(*machine_).pend(exception_, machine_->cpu().now);
    // The MSP430's requests all come from peripherals, so we enter the handler as the core would.
    auto& slots = machine_->cpu().slots;
    for (const std::uint32_t word : {idle_.resume, std::uint32_t{isa::msp430::read_sr(slots)}}) {
      machine_->write(stack_pointer() -= 2, 2, word);
    }
    isa::msp430::write_sr(slots, 0);
    machine_->charge(Event::exception_entry, handler_);
    machine_->system();
  }

  result::Fault fault_of(const sim::Stop& stop) {
    result::Fault fault = describe_stop(*machine_, variant_, stop);
    if (!is_arm() && stack_pointer() == room_.stack_pointer - 2) {
      fault.message =
          "The function returned with RET. A handler needs __attribute__((interrupt)), which ends it with "
          "RETI.";
    }
    return fault;
  }

  void describe(const Splitter& splitter, result::Result& result) {
    result.interrupt = splitter.parts;
    result.stack_bytes = room_.stack_pointer - machine_->lowest_stack_pointer();
    result.notes.emplace_back(
        "No peripheral's flag was raised, so this is the handler's path for the state that --setup and "
        "--stub "
        "leave. The count excludes the wait for the interrupted instruction to end.");
    if (splitter.saved_floats)
      result.notes.emplace_back(
          "The body includes saving the interrupted code's FPU registers, and the return restoring them.");
    if (splitter.chained)
      result.notes.emplace_back(
          "Another exception was pending at the end, so the return is a tail chain to it.");
    if (is_arm()) result.notes.emplace_back("The cycles of entry and return are those of Arm's manuals.");
  }

  const Variant& variant_;
  Address handler_;
  CallSite idle_;
  std::unique_ptr<sim::Machine> machine_;
  Room room_;
  unsigned exception_ = 0;
};

class InterruptBackend final : public Backend {
 public:
  Variant build(const Job& job) const override {
    if (!job.call.empty() || !job.request->timer.empty()) {
      throw InputError(
          "--interrupt measures the handler alone, without --call or --timer; to prepare for it, use "
          "--setup");
    }
    return build_variant(job);
  }

  result::Results measure(const Variant& variant) override {
    const Request& request = variant.request();
    const Address handler = find_function(variant, request.interrupt).address;
    if (const auto* unhandled = variant.program().symbol("tickmark_unhandled");
        unhandled && unhandled->address == handler) {
      throw InputError("the program does not define {}; in C++, declare it extern \"C\"", request.interrupt);
    }
    InterruptedMachine machine(variant, handler);
    Collector collector(blank_result(variant, request.interrupt));
    collector.result().code_bytes = code_bytes(variant, handler);
    if (const auto runaway = machine.find_runaway()) {
      collector.add(*runaway);
      return {collector.finish(1)};
    }
    std::vector<Count> repeats{machine.take(true, true, &collector.result())};
    while (repeats.size() < request.repeat.value_or(1) && !repeats.back().fault)
      repeats.push_back(machine.take(false, false));
    std::optional<Count> warm;
    if (machine.has_caches() && !request.cold) warm = machine.take(true, false);
    collector.add({}, repeats, warm);
    return {collector.finish(1)};
  }
};

}  // namespace
}  // namespace tickmark::measure::benchmarks

namespace tickmark::measure {

std::unique_ptr<Backend> make_interrupt_backend(const Job&) {
  return std::make_unique<benchmarks::InterruptBackend>();
}

}  // namespace tickmark::measure
