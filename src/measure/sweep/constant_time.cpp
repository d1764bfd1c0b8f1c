#include "measure/sweep/constant_time.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/explain/explain.hpp"

namespace tickmark::measure {
namespace {

// Runs one input an instruction at a time.
class Stepper : public sim::Observer {
 public:
  Stepper(const Variant& variant, const Call& call, const Input& input) : prepared_(variant, call, true) {
    prepared_.load(input);
    prepared_.machine().observe(this);
  }

  // Returns false at the end of the call.
  bool step() {
    sim::Machine& machine = prepared_.machine();
    if (machine.cpu().pc == prepared_.call().site.resume) return false;
    const auto kind = machine.step().kind;
    return kind == sim::Stop::Kind::limit || kind == sim::Stop::Kind::breakpoint;
  }

  void on_instruction(const sim::Executed& executed) override {
    instruction = executed.instruction;
    facts = executed.facts;
    timing = executed.step;
  }

  const sim::Cpu& cpu() { return prepared_.machine().cpu(); }
  std::string disassembly() { return prepared_.machine().model().architecture().disassemble(instruction); }

  isa::Instruction instruction;
  timing::Facts facts;
  timing::Step timing;

 private:
  PreparedMachine prepared_;
};

std::string cause_of(Stepper& first, Stepper& second) {
  if (first.cpu().pc != second.cpu().pc) return "the inputs branch different ways";
  if (first.facts.executed != second.facts.executed) return "its condition holds for only one input";
  if (first.facts.operand_class != second.facts.operand_class) return "its time depends on its operands";
  if (first.facts.cache_misses != second.facts.cache_misses)
    return "only one input finds its line in the cache";
  if (first.facts.zone != second.facts.zone) return "the inputs reach different memories";
  const auto [differs, other] = std::ranges::mismatch(first.timing.by_reason, second.timing.by_reason);
  if (differs == first.timing.by_reason.end()) return "an interrupt or a sleep differs";
  return fmt::format("the inputs differ in cycles of {}",
                     timing::reason_names[differs - first.timing.by_reason.begin()]);
}

void find_parting(const PreparedMachine& prepared, const Input& one, const Input& other,
                  result::ConstantTime& verdict) {
  Stepper first(prepared.variant(), prepared.call(), one), second(prepared.variant(), prepared.call(), other);
  while (first.step() && second.step() && !interrupted()) {
    if (first.cpu().pc == second.cpu().pc && first.cpu().now == second.cpu().now) continue;
    verdict.parts = locate(prepared.variant().program(), first.instruction.address);
    verdict.instruction = first.disassembly();
    verdict.cause = cause_of(first, second);
    return;
  }
}

}  // namespace

result::ConstantTime judge_constant_time(const result::Result& result) {
  if (result.worst && result.worst->cycles != result.best->cycles)
    return {.differing = {*result.best, *result.worst}};
  return {.constant = true, .proven = result.exhaustive == true && result::faulted_inputs(result) == 0};
}

void examine_extremes(PreparedMachine& prepared, const Input& slowest, const Input& fastest,
                      result::Result& result) {
  const Request& request = prepared.variant().request();
  if (request.constant_time) {
    result.constant_time = judge_constant_time(result);
    if (!result.constant_time->constant) find_parting(prepared, fastest, slowest, *result.constant_time);
  }
  if (request.explain && !interrupted()) add_explanations(prepared, slowest, fastest, result);
}

}  // namespace tickmark::measure
