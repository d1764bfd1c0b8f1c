// The case files of `replay`.

#include "fuzz/targets/target.hpp"
#include "measure/replay/replay.hpp"

namespace tickmark::fuzz {
namespace {

Seeds seeds() {
  return {
      R"({"id":"loop","chip":"stm32f100","code":{"0x8000000":"03210139fdd1"},"start":"0x8000000",)"
      R"("stop":"0x8000006","cycles":9,"apsr":0,"end":{"r1":"0x0","pc":"0x8000006"}})",
      R"({"id":"reads","chip":"stm32f407","code":{"0x8000000":"0168136000bf0468"},"start":"0x8000000",)"
      R"("stop":"0x8000008","read0":"0x8000000","read1":"0x8000006","mem":{"0x20000000":"00ff"},)"
      R"("regs":{"r0":"0xe0001004","r2":"0x20000000","s1":1,"fpscr":0,"sp":"0x20001000"},"cpicnt":0,)"
      R"("lsucnt":1,"foldcnt":0,"config":{"clock":"168MHz","write_buffer":false,"layout":"split"}})",
      R"({"id":"m0","chip":"cortex-m0","code":{"0x100":"00bf"},"start":256,"stop":258})",
      R"({"id":"msp430","chip":"msp430g2553","image":[[49152,"3140000400120343"],[65534,"00c0"]],)"
      R"("stop_pc":49160,"regs":[49160,1022],"ram":[[1022,"06c0"]]})",
  };
}

bool run(std::string_view input) {
  std::vector<measure::Replayed> cases;
  if (!accepts([&] { cases = measure::replay(as_file(input, "cases.jsonl"), {.max_cycles = 500}); }))
    return false;
  measure::replay_json(cases);
  measure::replay_table(cases);
  return cases.front().error.empty();
}

}  // namespace

const Target case_target{.name = "case",
                         .seeds = seeds,
                         .run = run,
                         .mutate = mutate_json,
                         .words = "msp432p401 nrf52840 openmsp430 rp2040 cc2650 s31 r12 lr 0xffffffff"};

}  // namespace tickmark::fuzz
