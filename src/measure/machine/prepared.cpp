#include "measure/machine/prepared.hpp"

#include "sim/devices/cortex_m/processor.hpp"

namespace tickmark::measure {

PreparedMachine::PreparedMachine(const Variant& variant, const Call& call, bool quiet)
    : variant_(variant),
      call_(call),
      machine_(load_machine(variant, {.console =
                                          [this, quiet](std::string_view text) {
                                            if (!quiet) print(text);
                                          }})),
      loader_(loader_for(*machine_)),
      stack_slot_(machine_->model().architecture().stack_pointer()) {
  Room room = start_up(*machine_, variant);
  frame_ = allocate_frame(call, room);
  stack_limit_ = room.stack_limit;
  if (call.site.call > stack_limit_ && call.site.call < frame_.stack_pointer)
    stack_limit_ = call.site.call + call_site_bytes;
  loader_.write(call.site.call, call.site.code);
  machine_->set_breakpoint(call.site.resume);
  if (variant.chip.fpu) sim::cortex_m::processor_of(*machine_).open_float_context();
  machine_->cpu().slots[stack_slot_] = frame_.stack_pointer;
  machine_->jump_to(call.site.call);
  machine_->save();
  has_caches_ = !machine_->model().caches().empty();
  restart_stack_watch();
}

void PreparedMachine::print(std::string_view text) {
  constexpr std::size_t limit = 1 << 16;
  if (printed_ >= limit) return;
  log(variant_.request(), text);
  if ((printed_ += text.size()) >= limit)
    log(variant_.request(), "\n(The rest of the program's output is not shown.)\n");
}

void PreparedMachine::restart_stack_watch() {
  machine_->restore();
  machine_->watch_stack(stack_limit_);
}

void PreparedMachine::watch_helpers() { helpers_.emplace(*machine_, variant_.program()); }

std::set<std::string> PreparedMachine::helpers_seen() {
  for (const auto& [entry, name] : helpers_of(variant_.program())) machine_->set_breakpoint(entry, false);
  std::set<std::string> seen = helpers_.value().seen();
  helpers_.reset();
  return seen;
}

void PreparedMachine::load(const Input& input, Caches caches) {
  machine_->restore();
  if (caches == Caches::cold) machine_->empty_caches();
  load_input(call_, frame_, input, loader_);
}

void PreparedMachine::load_again(const Input& input) {
  machine_->cpu().slots[stack_slot_] = frame_.stack_pointer;
  machine_->jump_to(call_.site.call);
  load_input(call_, frame_, input, loader_, false);
}

Outcome PreparedMachine::finish() {
  const Cycles start = machine_->cpu().now;
  return settle({sim::Stop::Kind::limit}, start);
}

Outcome PreparedMachine::settle(sim::Stop stop, Cycles start) {
  const Cycles allowed = variant_.request().max_cycles;
  // One more, so that a call of exactly the limit reaches its breakpoint.
  if (stop.kind == sim::Stop::Kind::limit) stop = run_until(*machine_, start + allowed + 1);
  while (helpers_ && helpers_->absorb(stop)) stop = run_until(*machine_, start + allowed + 1);
  const Cycles cycles = machine_->cpu().now - start;
  const bool returned = stop.kind == sim::Stop::Kind::breakpoint;
  if (returned && cycles <= allowed) return {cycles};
  return {cycles, returned ? sim::Stop{sim::Stop::Kind::limit} : stop};
}

std::optional<result::Value> PreparedMachine::returned() {
  return returned_value(call_, machine_->cpu().slots, read(frame_.result));
}

Bytes PreparedMachine::read(AddressRange range) const {
  Bytes bytes(range.size);
  return machine_->peek(range.begin, bytes) ? bytes : Bytes{};
}

Bytes PreparedMachine::buffer(const Input& input, std::size_t argument) const {
  const AddressRange range = frame_.buffers[argument];
  return read({range.begin, call_.arguments[argument].is_buffer()
                                ? std::min(range.size, input.buffers[argument].size())
                                : range.size});
}

result::Fault PreparedMachine::fault(const Input& input, const sim::Stop& failure, bool with_backtrace) {
  result::Fault fault = with_backtrace ? describe_stop(*machine_, variant_, failure)
                                       : name_stop(variant_, failure, machine_->cpu().pc);
  fault.args = call_.describe(input);
  return fault;
}

std::uint64_t PreparedMachine::stack_bytes() const {
  return frame_.stack_pointer - machine_->lowest_stack_pointer();
}

bool PreparedMachine::has_caches() const { return has_caches_; }

}  // namespace tickmark::measure
