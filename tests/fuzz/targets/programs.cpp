#include "fuzz/targets/programs.hpp"

#include "measure/abi/frame.hpp"
#include "measure/call/inputs.hpp"

namespace tickmark::fuzz {

measure::Variant build_types(const std::string& chip, const std::string& flags) {
  static const measure::Request request{.files = {"tests/fuzz/firmware/types.cpp"},
                                        .allow_host_files = false};
  const measure::Job job{.request = &request, .target = chip, .flags = flags};
  auto plan = measure::plan_build(job);
  plan.keep = {"all"};
  plan.flags += {"-fno-exceptions", "-fno-rtti"};
  return measure::build_variant(job, plan);
}

void prepare_call(const measure::Variant& variant, std::string_view expression) {
  const measure::Call call = measure::resolve_call(variant, expression);
  measure::code_bytes(variant, call.function.address);
  measure::Room room = measure::room_of(variant, measure::initial_stack(variant));
  const measure::Frame frame = measure::allocate_frame(call, room);
  sim::Cpu cpu;
  const measure::Loader loader{[&](ir::Slot slot, std::uint32_t value) { cpu.slots.at(slot) = value; },
                               [](Address, std::span<const std::uint8_t>) {}};
  const measure::Inputs inputs(call, 1, measure::Inputs::Coverage::sample_contents);
  for (const std::uint64_t index : {std::uint64_t{0}, inputs.size() / 2, inputs.size() - 1}) {
    inputs.row_at(index);
    load_input(call, frame, inputs.at(index), loader);
    call.expression(inputs.at(index));
  }
  returned_value(call, cpu.slots, {});
}

}  // namespace tickmark::fuzz
