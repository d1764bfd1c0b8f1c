// Benchmarks, timers, interrupts and calibration, through the command line.

#include "library/support.hpp"

namespace tickmark::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const std::string variety = firmware("variety.c");

const result::Result& named(const result::Results& results, const std::string& name) {
  return results.at(std::ranges::find(results, name, &result::Result::name) - results.begin());
}

TEST(Benchmarks, CountTheirOwnInstructionsAndNothingElse) {
  const auto results = measure_json({variety, "--target", "cortex-m4f"});
  auto counts = counts_of(results);
  EXPECT_THAT(counts["loads"], ElementsAre(3));   // Two loads overlap.
  EXPECT_THAT(counts["stores"], ElementsAre(2));  // So do stores, with what follows.
  EXPECT_THAT(counts["floats"], Each(testing::Gt(14)));
  EXPECT_EQ(named(results, "floats").samples.front().args, result::Arguments{std::int64_t{-1000}});
  EXPECT_EQ(counts["remembers"], std::vector(201, counts["remembers"].at(0)));

  counts = counts_of(measure_json({variety, "--target", "openmsp430", "--filter", "stores"}));
  EXPECT_THAT(counts, ElementsAre(testing::Pair("stores", ElementsAre(8))));
}

TEST(Benchmarks, RepeatWithoutRestoringAndDoNotDependOnThreadsOrEngine) {
  const Words command{variety, "--repeat", "3", "--filter", "remembers", "--clock", "168MHz"};
  const auto results = measure_json(command + Words{"--jobs", "1"});
  const result::Sample& sample = results.at(0).samples.at(100);
  EXPECT_LT(sample.repeats.at(1), sample.repeats.at(2));
  EXPECT_LT(sample.warm.value(), sample.cycles);
  EXPECT_EQ(measure_json(command + Words{"--jobs", "3", "--engine", "interpreter"}), results);
}

TEST(Benchmarks, SayWhatIsWrongWithEachAndKeepTheRest) {
  const auto results = measure_json({firmware("troubles.c"), "--max-cycles", "5000"}, 3);
  const auto fault = [&](const char* name) { return named(results, name).faults.at(0); };
  EXPECT_THAT(named(results, "sound").notes, IsEmpty());
  EXPECT_THAT(named(results, "dropped").notes, ElementsAre(HasSubstr("optimised away")));
  EXPECT_THAT(named(results, "folded").notes, ElementsAre(HasSubstr("optimised away")));
  EXPECT_THAT(named(results, "is_interrupted").notes, ElementsAre(HasSubstr("interrupted")));
  EXPECT_THAT(named(results, "sleeps").notes, ElementsAre(HasSubstr("slept")));

  EXPECT_THAT(fault("returns_early").message, HasSubstr("troubles.c:20 never stops"));
  EXPECT_EQ(fault("returns_early").args, result::Arguments{std::int64_t{1}});
  EXPECT_EQ(named(results, "returns_early").samples.size(), 2U);
  EXPECT_THAT(fault("only_stops").message, HasSubstr("troubles.c:26 has no start"));
  EXPECT_THAT(fault("nests").message,
              AllOf(HasSubstr("troubles.c:29 is still open"), HasSubstr("troubles.c:30")));
  EXPECT_THAT(fault("measures_twice").message, HasSubstr("troubles.c:36 is the second"));
  EXPECT_THAT(fault("measures_nothing").message, HasSubstr("troubles.c:39 is missing"));
  EXPECT_EQ(fault("crashes").backtrace.back().line, 42U);
  EXPECT_EQ(named(results, "hangs").faults.size(), 3U);
  EXPECT_EQ(named(results, "hangs").exhaustive, false);
}

TEST(Benchmarks, AreExplainedToTheCycle) {
  for (const Words& chip : {Words{"--clock", "168MHz"}, Words{"--target", "openmsp430"}}) {
    for (const auto& result : measure_json(Words{variety} + chip, 0, "explain")) {
      Cycles sum = 0;
      for (const auto& instruction : result.explanations.at(0).instructions) sum += instruction.cycles;
      EXPECT_EQ(sum, result.cycles->max) << result.name;
      EXPECT_EQ(result.explanations[0].cycles, sum);
    }
  }
}

TEST(Benchmarks, AreExplainedForAChosenInput) {
  const Words command{"explain", "examples/library/first.c", "--filter", "copy", "--input"};
  const auto result = measured(command + Words{"16"}).at(0);
  ASSERT_EQ(result.explanations.size(), 1U);
  EXPECT_EQ(result.explanations[0].args, result.samples.at(1).args);
  EXPECT_EQ(result.explanations[0].cycles, result.samples.at(1).cycles);
  expect_refusal(command + Words{"17"}, "input 17");
}

TEST(Regions, OfAProgramsOwnMainAreSampledOnEachPass) {
  const Scratch scratch;
  const auto source = scratch.write("own main.c", R"(#include <tickmark.h>
    int main(void) {
      for (volatile int i = 0; i < 3; ++i) TICKMARK_MEASURE() { __asm__ volatile("nop\n nop"); }
    })");
  for (const char* target : {"cortex-m0", "openmsp430"}) {
    ASSERT_EQ(run_tickmark({"build", source, "--target", target, "-o", scratch.path("a.elf")}).status, 0);
    EXPECT_THAT(counts_of(measure_json({scratch.path("a.elf"), "--target", target}))["main"],
                ElementsAre(2, 2, 2));
  }
  expect_refusal({"run", source, "--timer", "dwt"}, "halt markers");
  expect_refusal({"run", scratch.write("none.c", "int f(void) { return 1; }")}, "--call");
}

void expect_timer_agrees(const Words& command, const std::string& timer) {
  SCOPED_TRACE(join_words(command) + " --timer " + timer);
  const auto timed = measure_json(command + Words{"--timer", timer});
  EXPECT_EQ(counts_of(timed), counts_of(measure_json(command)));
  EXPECT_EQ(timed.at(0).timer, timer);
  for (const auto& result : timed) EXPECT_THAT(result.notes, Not(Contains(HasSubstr("off the true count"))));
}

TEST(Timers, AgreeWithMarkers) {
  expect_timer_agrees({variety}, "dwt");
  expect_timer_agrees({variety, "--target", "msp432p401", "--flags=-O0"}, "timer32");
  expect_timer_agrees({variety, "--target", "cortex-m0", "--cc", "clang"}, "systick");
  expect_timer_agrees({variety, "--target", "openmsp430"}, "timera");
}

TEST(Timers, AgreeWithCallsEvenPastTheirRange) {
  expect_timer_agrees({variety, "--call", "ratio({1, 3}, 7)", "--call", "mix(1, 2, 3, 4, 5)"}, "dwt");
  expect_timer_agrees({variety, "--call", "spin({5, 3000000})", "--target", "cortex-m0"}, "systick");
  expect_timer_agrees({variety, "--call", "scale(-3..3)", "--target", "rp2040"}, "systick");

  const Scratch scratch;
  const auto spin =
      scratch.write("spin.c", "void spin(unsigned n) { for (volatile unsigned i = 0; i < n; ++i); }");
  expect_timer_agrees({spin, "--call", "spin({5, 50000})", "--target", "openmsp430-de1soc"}, "timera");
  const auto file = scratch.write("long.c", R"(#include <tickmark.h>
    TICKMARK_VALUES(spin, unsigned, n, 5, 50000) { TICKMARK_MEASURE(n) for (volatile unsigned i = 0; i < n; ++i); })");
  expect_timer_agrees({file, "--target", "msp430f1611"}, "timera");
}

TEST(Timers, NeverGiveAWrongLapInSilence) {
  const Scratch scratch;
  const auto source = scratch.write("meddle.c", R"(
    void meddle(void) { *(volatile unsigned*)0xE0001000 = 0; for (volatile int i = 0; i < 1000; ++i); })");
  const auto results = measure_json({source, "--call", "meddle()", "--timer", "dwt"}, 3);
  EXPECT_EQ(results.at(0).faults.at(0).kind, "wrong lap");
  EXPECT_FALSE(results[0].cycles);

  const Words slow_flash{variety, "--filter", "branches", "--target", "stm32f103", "--clock", "72MHz"};
  const auto timed = measure_json(slow_flash + Words{"--timer", "dwt"});
  EXPECT_EQ(counts_of(timed) == counts_of(measure_json(slow_flash)), timed.at(0).notes.empty());

  expect_refusal({"run", variety, "--timer", "dwt", "--target", "cortex-m0"}, "dwt is absent");
  expect_refusal({"run", variety, "--call", "scale(1)", "--timer", "timer32"}, "timer32 is absent");
  expect_refusal({"run", variety, "--timer", "sundial"}, "no timer called");
}

TEST(Interrupt, HasEntryBodyAndReturn) {
  const auto parts = [](const Words& command) {
    const auto result = measure_json(command).at(0);
    const auto [entry, body, exit] = result.interrupt.value();
    EXPECT_EQ(entry + body + exit, result.cycles->max);
    return std::array{entry, body, exit};
  };
  const Scratch scratch;
  const auto arm = scratch.write(
      "arm.c", R"(__attribute__((naked)) void TIM2_IRQHandler(void) { __asm__("nop\n nop\n bx lr"); }
                                             void spins(void) { for (;;); })");
  EXPECT_THAT(parts({arm, "--interrupt", "TIM2_IRQHandler", "--target", "cortex-m0"}),
              ElementsAre(16, testing::Ge(3), testing::Gt(0)));
  EXPECT_THAT(parts({"examples/library/handler.c", "--interrupt", "SysTick_Handler"}),
              ElementsAre(12, 7, 10));
  EXPECT_EQ(measure_json({arm, "--interrupt", "spins", "--max-cycles", "3000000"}, 3).at(0).faults.at(0).kind,
            "cycle limit");
  expect_refusal({"run", arm, "--interrupt", "SysTick_Handler"}, "SysTick_Handler");

  const auto msp430 = scratch.write("msp430.c", R"(volatile int n; void plain(void) { ++n; }
                                                   __attribute__((interrupt(9))) void tick(void) { ++n; })");
  EXPECT_THAT(parts({msp430, "--interrupt", "tick", "--target", "openmsp430"}), ElementsAre(6, 4, 5));
  EXPECT_THAT(
      measure_json({msp430, "--interrupt", "plain", "--target", "openmsp430"}, 3).at(0).faults.at(0).message,
      HasSubstr("RETI"));
}

TEST(Calibrate, MeasuresEachCounterAgainstTheTrueCount) {
  const Finished finished =
      run_tickmark({"calibrate", "--target", "msp432p401", "--target", "openmsp430-de1soc"});
  EXPECT_EQ(finished.status, 0) << finished.err;
  for (const char* row :
       {"dwt +1 +2\\^32 [^/]+ 2 / 0 +0 / 0", "systick +1 +2\\^24 [^/]+/ 0 +0 / 0",
        "timer32, extended +1 +2\\^64 [^/]+/ 0 +[1-9][0-9] / 0", "timera +1 +2\\^16 [^/]+ 9 / 0 +0 / 0",
        "timera, extended +1 +2\\^32 [^/]+/ 0 +[1-9][0-9] / 0",
        "systick, extended is off by at most [0-9]+ cycles"}) {
    EXPECT_THAT(finished.out, testing::ContainsRegex(row));
  }
  EXPECT_THAT(finished.out, Not(HasSubstr("timera, extended is off")));
  expect_refusal({"calibrate", "--target", "cortex-m0", "--timer", "dwt"}, "absent");
}

#ifdef __x86_64__
TEST(Host, RunsEachBenchmarkApartWithRepeatsAndAWarning) {
  const Scratch scratch;
  const auto source = scratch.write("native.cpp", R"(#include <tickmark.h>
    enum class Kind { one, two };
    int sum(const char* bytes, unsigned size, Kind) { return size ? bytes[size - 1] : 0; }
    TICKMARK(crashes) { TICKMARK_MEASURE() { __builtin_trap(); } }
    TICKMARK_VALUES(spins, int, n, 1, 1000) { TICKMARK_MEASURE(n) while (n--) tickmark::clobber(); })");
  const auto results = measure_json({source, "--target", "host", "--repeat", "11"}, 3);
  EXPECT_EQ(named(results, "crashes").faults.at(0).kind, "crash");
  const auto& spins = named(results, "spins");
  EXPECT_EQ(spins.backend, "host");
  EXPECT_EQ(spins.samples.at(1).repeats.size(), 11U);
  EXPECT_THAT(spins.notes, Contains(HasSubstr("noisy")));

  const auto called = measure_json({source, "--target", "host", "--call", "sum(bytes(n), n=0..3, 1)"});
  ASSERT_EQ(called.size(), 1U);
  EXPECT_EQ(called[0].samples.at(3).args.at(1), result::Value{std::int64_t{3}});
  EXPECT_THAT(run_tickmark({"calibrate", "--target", "host"}).out, HasSubstr("tsc"));
}
#endif

}  // namespace
}  // namespace tickmark::test
