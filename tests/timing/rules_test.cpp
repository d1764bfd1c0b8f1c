// One short sequence for each timing rule, counted from a full fetch queue at a 16-byte boundary.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "base/clock.hpp"
#include "sim/machine.hpp"
#include "support/command.hpp"

namespace tickmark::timing {
namespace {

// r0 and r1 point into the data memory, r2 at the code and r3 at `other`. r4 and r5 hold the operands.
struct Rule {
  const char* name;
  const char* chip;
  const char* code;
  Cycles cycles;
  std::uint32_t r4 = 0, r5 = 0;
  Address other = 0;
  const char* clock = nullptr;
  const char* code_in = nullptr;
  bool warm = false;
};

constexpr const char *m0 = "cortex-m0", *m0plus = "cortex-m0plus", *r1 = "stm32f100", *r2 = "cortex-m3";
constexpr const char *m4 = "cortex-m4f", *f407 = "stm32f407";
constexpr const char* sixteen_wide = ".rept 16; add.w r4, r4, #1; .endr";
constexpr const char* ten_rounds = "movs r4, #10; nop; 1: subs r4, #1; bne 1b";

const Rule rules[] = {
    {"AluTakesOne", r1, "adds r4, #1; mul r4, r5, r5; ubfx r4, r5, #1, #2", 3},
    {"M3AccumulatesInTwo", r1, "mla r4, r5, r5, r5", 2},
    {"M4MultipliesInOne", m4, "mla r4, r5, r5, r5; umlal r4, r6, r5, r5", 2, 0, ~0U},
    {"DivideOfZero", m4, "udiv r4, r4, r5", 2, 0, 7},
    {"DivideOfLess", m4, "udiv r4, r4, r5", 3, 3, 8},
    {"DivideByFourBitsARound", m4, "udiv r4, r4, r5", 7, 0x100, 1},
    {"LongestDivide", m4, "udiv r4, r4, r5", 12, ~0U, 1},
    {"NegativeDivisorIsInverted", r1, "sdiv r4, r4, r5", 6, 0x10, ~1U},
    {"LowestDividendAgainstNegativeDivisor", r1, "sdiv r4, r4, r5", 11, 0x80000000, ~15U},
    {"LongMultiplyOfLowHalves", r1, "umull r6, r7, r4, r5", 3, 5, 6},
    {"LongMultiplyOfAllHalves", r1, "umlal r6, r7, r4, r5", 7, 0x10001, 0x10001},
    {"LongMultiplyByNegative", r1, "smlal r6, r7, r4, r5", 6, 5, ~0U},
    {"HighProductFeedsMlaEarly", r1, "umull r6, r7, r4, r5; mla r4, r4, r5, r7", 4},

    {"LoadsOverlap", r1, "ldr r4, [r0]; ldr r5, [r0]; ldr r6, [r0]", 4},
    {"LoadedAddressEndsOverlap", r1, "ldr r4, [r0]; ldr r5, [r0, r4]", 4},
    {"OtherMemoryEndsOverlap", r1, "ldr r4, [r0]; ldr r5, [r2]", 4},
    {"M3WriteBackEndsOverlap", r1, "ldr r4, [r0], #4; ldr r5, [r1], #4", 4},
    {"M4WriteBackOverlaps", m4, "ldr r4, [r0], #4; ldr r5, [r1], #4", 3},
    {"NopIsAbsorbed", r1, "ldr r4, [r0]; nop", 2},
    {"SkippedInstructionIsAbsorbed", r1, "ite ne; ldrne r4, [r0]; addeq r5, #1", 3},
    {"StoreIsBuffered", r1, "str r4, [r0]; str r4, [r1]; adds r4, #1", 3},
    {"StoreAfterLoadIsFree", m4, "ldr r4, [r0]; str r4, [r1]", 2},
    {"LoadAfterStoreWaits", r1, "str r4, [r0]; ldr r4, [r1]", 4},
    {"IndexedStoreTakesTwo", r1, "str r4, [r0, r5]; adds r4, #1", 3},
    {"AddressWaitsForAlu", r1, "adds r0, #4; ldr r4, [r0]", 4},
    {"StoredValueDoesNot", r1, "adds r4, #4; str r4, [r0]", 2},
    {"BurstTakesOneMoreThanItsWords", r1, "ldm r0, {r4-r7}; strd r4, r5, [r1]", 8},
    {"WriteBackDelaysLastRegister", r1, "ldm r0!, {r4, r5}; ldr r6, [r1, r5]", 6},
    {"UnalignedAccessesAreSplit", r1, "ldr r4, [r0, #2]; adds r4, #1; ldr r4, [r0, #1]", 8},
    {"Sram2TakesOneMoreARun", f407, "ldr r4, [r3]; ldr r5, [r3]", 4, 0, 0, 0x2001C000},
    {"CcmIsAnotherMemory", f407, "ldr r4, [r3]; ldr r5, [r0]", 4, 0, 0, 0x10000000},

    {"ForwardedBranchTakesTwo", r1, "b 1f; nop; 1:", 2},
    {"CompareBranchTakesThree", r1, "cbz r4, 1f; nop; 1:", 3},
    {"CallAndReturnTakeFour", m4, "bl 1f; b 2f; 1: bx lr; 2:", 6},
    {"ReturnWaitsForLr", r1, "adr.w lr, 1f + 1; bx lr; nop; 1:", 4},
    {"TableBranchTakesSix", r1, "tbb [pc, r4]; .byte 1, 0", 6},
    {"StraddlingTargetTakesOneMore", r1, "b 1f; 1: mov.w r4, #1", 4},
    {"HeadStartHidesThat", r1, "ldr r4, [r0]; b 1f; nop; 1: mov.w r4, #1", 5},
    {"UntakenBranchesWasteFetches", r1, ".rept 3; beq.w .; .endr; mov.w r4, #1", 6},
    {"StraddlersFlow", r1, "movs r4, #1; .rept 4; mov.w r4, #1; .endr", 5},
    {"StraddlersStarveAfterLoad", r1, "ldr r4, [r0]; .rept 4; mov.w r4, #1; .endr", 7},
    {"M4StraddlersStarveAfterTarget", m4, "b 1f; nop; 1: mov r8, r8; .rept 3; mov.w r8, r8; .endr", 7},
    {"ItFoldsOntoNarrow", m4, "movs r4, #0; it eq; moveq r5, #1", 2},
    {"ItDoesNotFoldOntoWide", m4, "movs.w r4, #0; it eq; moveq r5, #1", 3},
    {"R1DoesNotFoldOntoMultiply", r1, "muls r4, r5; it eq; moveq r5, #1", 3},
    {"R2DoesNotFoldOntoSp", r2, "mov sp, r0; it eq; moveq r5, #1", 3},
    {"LoadsFromCodeStarveFetch", r1, ".rept 5; ldr.w r4, [r2]; .endr", 9},
    {"WideFlashKeepsFetching", f407, ".rept 5; ldr.w r4, [r2]; .endr", 6},
    {.name = "SystemBusFetchesEveryOtherCycle",
     .chip = r1,
     .code = sixteen_wide,
     .cycles = 28,
     .code_in = "sram"},

    {"FloatResultIsLate", m4, "vadd.f32 s0, s1, s1; vmul.f32 s2, s0, s0", 3},
    {"FloatMovesAreNot", m4, "vmov s0, r4; vcvt.f32.s32 s1, s0; adds r4, #1; vmov r4, s1", 4},
    {"AddendIsReadLate", m4, "vadd.f32 s0, s1, s1; vfma.f32 s0, s1, s1; vneg.f32 s2, s1", 5},
    {"IntegersRunUnderDivide", m4, "vdiv.f32 s0, s1, s1; adds r4, #1; adds r4, #1; vneg.f32 s2, s1", 15},

    {"M0Table", m0, "ldr r4, [r0]; muls r4, r5; stm r1!, {r4, r5}; bl 1f; 1:", 10},
    {"M0Loop", m0, ten_rounds, 40},
    {"M0PlusLoop", m0plus, ten_rounds, 31},
    {"SingleCyclePort", "rp2040", "str r4, [r3]", 1, 0, 0, 0xD0000000},
    {"SlowPeripheralBus", "rp2040", "str r4, [r3]; ldr r4, [r3]", 7, 0, 0, 0x40000000},

    {.name = "F0BranchPaysOneWaitState",
     .chip = "stm32f051",
     .code = ten_rounds,
     .cycles = 49,
     .clock = "48MHz"},
    {.name = "F1DelayLoopTakesSix", .chip = "stm32f103", .code = ten_rounds, .cycles = 57, .clock = "72MHz"},
    {.name = "ColdReadPaysWaitStates", .chip = f407, .code = "ldr r4, [r2]", .cycles = 7, .clock = "168MHz"},
    {.name = "CachedReadDoesNot",
     .chip = f407,
     .code = "ldr r4, [r2]",
     .cycles = 2,
     .clock = "168MHz",
     .warm = true},
    {.name = "CachedCodeRunsAtFullSpeed",
     .chip = f407,
     .code = sixteen_wide,
     .cycles = 16,
     .clock = "168MHz",
     .warm = true},
};

constexpr std::size_t slot_bytes = 128;

// Each rule's code in a slot of its own, ending in a BKPT.
const std::string& image() {
  static const std::string bytes = [] {
    std::string source = ".syntax unified; .thumb\n";
    for (const Rule& rule : rules) source += fmt::format(".balign {}\n{}\nbkpt\n", slot_bytes, rule.code);
    const test::Scratch scratch;
    const auto object = scratch.path("rules.o"), binary = scratch.path("rules.bin");
    const auto assembled = run_process(
        {"arm-none-eabi-as", "-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-o", object}, source + ".balign 128\n");
    EXPECT_EQ(assembled.status, 0) << assembled.err;
    run_process({"arm-none-eabi-objcopy", "-O", "binary", object, binary});
    return read_file(binary);
  }();
  return bytes;
}

Cycles count(const Rule& rule) {
  auto chip = target::load_chip(rule.chip);
  if (rule.clock) chip = at_clock(chip, parse_clock(rule.clock));
  const Address code = chip.memory(rule.code_in ? rule.code_in : chip.code_memory).range.begin + 0x100;
  const Address data = chip.memory(chip.data_memory).range.begin + 0x400;
  const auto slot = image().substr((&rule - rules) * slot_bytes, slot_bytes);

  sim::Machine machine(chip);
  EXPECT_TRUE(machine.poke(code, Bytes(slot.begin(), slot.end())));
  machine.reset();
  if (chip.fpu) machine.write(0xE000ED88, 4, 0xF << 20);
  if (rule.other && !chip.memory_at(rule.other)) machine.stub({rule.other, 4}, 0);
  Cycles cycles = 0;
  for (int runs = 1 + rule.warm; runs > 0; --runs) {
    std::ranges::copy(std::array{data, data + 0x40, code, rule.other, rule.r4, rule.r5},
                      machine.cpu().slots.begin());
    machine.jump_to(code);
    const Cycles start = machine.cpu().now;
    EXPECT_EQ(machine.run(start + 1000).kind, sim::Stop::Kind::marker);
    cycles = machine.cpu().now - start;
  }
  return cycles;
}

TEST(Rules, EachGivesItsCount) {
  for (const Rule& rule : rules) {
    SCOPED_TRACE(fmt::format("{}: {}", rule.name, rule.code));
    EXPECT_EQ(count(rule), rule.cycles);
  }
}

TEST(Rules, ExceptionsTakeTheManualsCycles) {
  const auto cycles = [](const char* chip, Event event) {
    const auto model = make_model(target::load_chip(chip));
    return model->step(model->settled(0x100), event, {.target = 0x200, .zone = model->zone_of(0x20000000)})
        .cycles;
  };
  EXPECT_EQ(cycles(m4, Event::exception_entry), 12U);
  EXPECT_EQ(cycles(m4, Event::exception_entry_with_float), 29U);
  EXPECT_EQ(cycles(m4, Event::exception_return), 10U);
  EXPECT_EQ(cycles(m4, Event::tail_chain), 6U);
  EXPECT_EQ(cycles(m0, Event::exception_entry), 16U);
  EXPECT_EQ(cycles(m0plus, Event::exception_entry), 15U);
}

TEST(Rules, SmallMultiplierTakes32Cycles) {
  auto chip = target::load_chip(m0plus);
  chip.small_multiplier = true;
  const auto model = make_model(chip);
  const auto muls = model->decode(0, 0, std::array<std::uint8_t, 2>{0x48, 0x43});
  EXPECT_EQ(model->step(model->settled(0), muls, {}).cycles, 32U);
}

TEST(Rules, SramAtZeroRunsAtFullSpeed) {
  auto chip = at_clock(target::load_chip(f407), 168'000'000);
  const auto branch_cycles = [&] {
    const auto model = make_model(chip);
    const auto branch = model->decode(0, 0, std::array<std::uint8_t, 2>{0x7E, 0xE0});
    return model->step(model->settled(0), branch, {.target = 0x100, .cache_misses = ~0U}).cycles;
  };
  EXPECT_EQ(branch_cycles(), 7U);
  chip.settings.memory_at_zero = "sram1";
  EXPECT_EQ(branch_cycles(), 2U);
}

}  // namespace
}  // namespace tickmark::timing
