#include "measure/probe/counter.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "measure/benchmarks/timers.hpp"
#include "measure/probe/core.hpp"
#include "measure/probe/placement.hpp"

namespace tickmark::measure::probe {
namespace {

Counter systick() {
  constexpr Address csr = 0xE000E010, rvr = csr + 4, cvr = csr + 8;
  constexpr std::uint32_t mask = 0xFFFFFF, run_on_core_clock = 5, countflag = 1 << 16;
  return {"systick",        cvr,        mask, true, {{rvr, mask}, {csr, run_on_core_clock}}, {{cvr, 0}},
          {csr, countflag}, {rvr, mask}};
}

Counter timer32(Address load) {
  const Address value = load + 4, control = load + 8, intclr = load + 12, ris = load + 16;
  constexpr std::uint32_t run_with_32_bits = 0x82;
  return {"timer32", value,      ~0U, true, {{control, run_with_32_bits}}, {{load, ~0U}, {intclr, 0}},
          {ris, 1},  {load, ~0U}};
}

Counter timer_a() {
  constexpr Address tactl = 0x160, tar = 0x170;
  constexpr std::uint32_t clear_and_run_on_smclk = 0x224, taifg = 1;
  return {"timera", tar, 0xFFFF, false, {}, {{tactl, clear_and_run_on_smclk}}, {tactl, taifg}};
}

}  // namespace

Counter choose_counter(const Variant& variant) {
  const auto& asked = variant.request().timer;
  const auto name = asked.empty() ? benchmarks::timers_of(variant.chip).front().name : asked;
  benchmarks::timer_flags(variant.chip, {name});  // It refuses one that the chip lacks.
  if (name == "systick") return systick();
  if (name == "timer32") return timer32(find_device(variant.chip, "timer32")->address);
  return name == "timera" ? timer_a() : Counter{name, first_counter};
}

}  // namespace tickmark::measure::probe
