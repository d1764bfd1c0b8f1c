// Laps against the simulator's true count, with the wrap at every cycle around both reads.

#include <set>

#include "library/support.hpp"
#include "measure/benchmarks/firmware.hpp"
#include "measure/benchmarks/problems.hpp"
#include "measure/machine/running.hpp"
#include "support/shared.hpp"

namespace tickmark::test {
namespace {

namespace benchmarks = measure::benchmarks;

struct Counter {
  std::string name, target, flags;
  std::uint64_t period;
  unsigned most_overhead = 0;  // If it has a limit.
  std::string compiler;

  bool extended() const { return flags.find("HANDLER") != flags.npos; }
  bool shared() const { return flags.find("SHARED") != flags.npos; }
};

void PrintTo(const Counter& counter, std::ostream* out) { *out << counter.name; }

struct Reading {
  std::uint32_t cycles, raw, wraps, problems;
};

// The other side of firmware/laps.c.
class LapMachine {
 public:
  explicit LapMachine(const Counter& counter)
      : variant_(build_program(request_, counter.target, counter.compiler, counter.flags)),
        mailbox_(benchmarks::address_of(variant_.program(), "mailbox")),
        machine_(measure::load_machine(variant_)) {
    EXPECT_EQ(machine_->run(never).kind, sim::Stop::Kind::marker);
    machine_->save();
  }

  Reading last() const {
    Reading reading{};
    EXPECT_TRUE(machine_->peek(mailbox_ + 12, {reinterpret_cast<std::uint8_t*>(&reading), sizeof reading}));
    return reading;
  }

  Reading lap(std::uint32_t rounds, std::uint32_t wrap) {
    post(0, rounds, wrap);
    resume();
    return last();
  }

  // By the simulator's own clock, with the timers' interrupts off.
  Cycles true_count(std::uint32_t rounds) {
    post(1, rounds, 0);
    const bool is_msp430 = target::is_msp430(variant_.chip.core);
    machine_->write(is_msp430 ? 0x160 : 0xE000E010, is_msp430 ? 2 : 4, 0);
    if (!is_msp430) machine_->write(0xE000E180, 4, ~0U);
    resume();
    return resume() - benchmarks::pads_after_start(variant_.program()) - 1;
  }

 private:
  void post(std::uint32_t marked, std::uint32_t rounds, std::uint32_t wrap) {
    machine_->restore();
    const std::array words{marked, rounds, wrap};
    EXPECT_TRUE(
        machine_->poke(mailbox_, {reinterpret_cast<const std::uint8_t*>(words.data()), sizeof words}));
  }

  Cycles resume() {
    const Cycles start = machine_->cpu().now;
    machine_->jump_to(machine_->cpu().pc + benchmarks::marker_bytes);
    EXPECT_EQ(machine_->run(start + 1'000'000'000).kind, sim::Stop::Kind::marker);
    return machine_->cpu().now - start;
  }

  measure::Request request_{.files = {firmware("laps.c")}};
  measure::Variant variant_;
  Address mailbox_;
  std::unique_ptr<sim::Machine> machine_;
};

constexpr std::uint32_t earliest_wrap = 100, latest_wrap = 330;

class Laps : public testing::TestWithParam<Counter> {
 protected:
  // Lets the wrap go from before the first read to after it, and then the same at the second read.
  // Returns how many wraps the laps held.
  std::set<std::uint32_t> expect_exact(std::uint32_t rounds, std::uint32_t stride = 1) {
    const Counter& counter = GetParam();
    const Cycles truth = machine_.true_count(rounds);
    const Cycles length = machine_.lap(rounds, earliest_wrap).raw % counter.period;
    std::set<std::uint32_t> seen;
    for (const Cycles shift : std::set<Cycles>{0, length}) {
      for (Cycles wrap = earliest_wrap + shift; wrap <= latest_wrap + shift; wrap += stride) {
        const auto ticks = static_cast<std::uint32_t>(wrap % counter.period);
        if (ticks < earliest_wrap / 2) continue;
        const Reading reading = machine_.lap(rounds, ticks);
        const unsigned expected = counter.shared() && reading.wraps != 0 ? benchmarks::preempted : 0U;
        EXPECT_EQ(std::pair(Cycles{reading.cycles}, reading.problems), std::pair(truth, expected))
            << rounds << " rounds, wrap after " << ticks << ", " << reading.wraps << " wraps";
        if (HasFailure()) return seen;
        seen.insert(reading.wraps);
      }
    }
    return seen;
  }

  std::uint32_t rounds_for(double periods) {
    const Cycles each = machine_.true_count(2) - machine_.true_count(1);
    return static_cast<std::uint32_t>(periods * static_cast<double>(GetParam().period) /
                                      static_cast<double>(each));
  }

  LapMachine machine_{GetParam()};
};

TEST_P(Laps, EqualTheTrueCountWhereverTheWrapFalls) {
  using testing::ElementsAre;
  const Counter& counter = GetParam();
  ASSERT_EQ(machine_.last().problems, 0U);
  const Reading quiet = machine_.lap(0, 1000);
  if (counter.most_overhead != 0) {
    EXPECT_LE(quiet.raw - quiet.cycles, counter.most_overhead);
  }
  RecordProperty("overhead", static_cast<int>(quiet.raw - quiet.cycles));

  EXPECT_THAT(expect_exact(0), ElementsAre(0, 1));
  EXPECT_THAT(expect_exact(1), ElementsAre(0, 1));
  if (counter.period > 1 << 16) return;
  if (!counter.extended()) {
    EXPECT_THAT(expect_exact(rounds_for(0.7)), ElementsAre(0, 1));
    return;
  }
  EXPECT_THAT(expect_exact(rounds_for(1.3)), ElementsAre(1, 2));

  // TICKMARK_TEST_ROUNDS=231 tries every offset here too.
  const auto offsets = setting("TICKMARK_TEST_ROUNDS", counter.period > 4096 ? 1 : 8);
  const auto stride = (latest_wrap - earliest_wrap) / offsets + 1;
  EXPECT_GE(*expect_exact(rounds_for(1000.3), stride).begin(), 1000U);
}

const std::string systick = " -DHANDLER=SysTick_Handler", timera = " -DHANDLER=on_overflow";

INSTANTIATE_TEST_SUITE_P(
    Counters, Laps,
    testing::Values(
        Counter{"dwt_m3", "cortex-m3", "-DCOUNTER=TICKMARK_DWT", 1ULL << 32, 2},
        Counter{"dwt_m4_clang", "stm32f407", "-DCOUNTER=TICKMARK_DWT", 1ULL << 32, 2, "clang"},
        Counter{"systick_m0", "cortex-m0", "-DCOUNTER=TICKMARK_SYSTICK", 1 << 24},
        Counter{"systick_reload", "tm4c123", "-DCOUNTER=TICKMARK_SYSTICK_RELOAD(1999)", 2000},
        Counter{"systick_shared", "cortex-m4",
                "-DCOUNTER=TICKMARK_SYSTICK_SHARED -DOWNER=TICKMARK_SYSTICK_RELOAD(1999)", 2000},
        Counter{"timer32", "msp432p401", "-DCOUNTER=TICKMARK_TIMER32", 1ULL << 32},
        Counter{"timera", "openmsp430", "-DCOUNTER=TICKMARK_TIMERA", 1 << 16, 11},
        Counter{"users_down", "cortex-m4",
                "'-DCOUNTER=TICKMARK_REGISTER((volatile uint32_t*)0xE000E018,12,TICKMARK_DOWN)' "
                "-DOWNER=TICKMARK_SYSTICK_RELOAD(4095)",
                4096},
        Counter{"extended_systick_m0", "cortex-m0", "-DCOUNTER=TICKMARK_SYSTICK_RELOAD(1999)" + systick,
                2000},
        Counter{"extended_systick_m0plus", "cortex-m0plus", "-DCOUNTER=TICKMARK_SYSTICK" + systick, 1 << 24,
                0, "clang"},
        Counter{"extended_systick_m3", "cortex-m3", "-DCOUNTER=TICKMARK_SYSTICK_RELOAD(2047)" + systick,
                2048},
        Counter{"extended_shared", "stm32f407",
                "-DCOUNTER=TICKMARK_SYSTICK_SHARED -DOWNER=TICKMARK_SYSTICK_RELOAD(1999)" + systick, 2000},
        Counter{"extended_timer32", "msp432p401",
                "-DCOUNTER=TICKMARK_TIMER32_RELOAD(1999) -DHANDLER=IRQ25_Handler", 2000},
        Counter{"extended_timer32_full", "msp432p401", "-DCOUNTER=TICKMARK_TIMER32 -DHANDLER=IRQ25_Handler",
                1ULL << 32},
        Counter{"extended_timera", "openmsp430", "-DCOUNTER=TICKMARK_TIMERA" + timera, 1 << 16, 14},
        Counter{"extended_users_on_ti", "msp430g2553",
                "'-DCOUNTER=TICKMARK_REGISTER_WITH_FLAG((volatile uint16_t*)0x170,16,TICKMARK_UP,(volatile "
                "uint16_t*)0x160,1)' -DOWNER=TICKMARK_TIMERA" +
                    timera,
                1 << 16}),
    [](const auto& info) { return info.param.name; });

TEST(PlainLap, IsFlaggedPastItsRange) {
  for (const Counter& counter : {Counter{"", "cortex-m0", "-DCOUNTER=TICKMARK_SYSTICK_RELOAD(1999)", 2000},
                                 Counter{"", "msp432p401", "-DCOUNTER=TICKMARK_TIMER32_RELOAD(1999)", 2000},
                                 Counter{"", "openmsp430", "-DCOUNTER=TICKMARK_TIMERA", 1 << 16}}) {
    LapMachine machine(counter);
    const auto rounds = counter.period * 5 / 4 / (machine.true_count(2) - machine.true_count(1));
    EXPECT_EQ(machine.lap(rounds, counter.period - 1).problems, benchmarks::past_range) << counter.target;
  }
}

TEST(SelfTest, NamesWhatIsWrongAndSoDoesEachLap) {
  const std::vector<std::pair<Counter, unsigned>> cases{
      {{"", "cortex-m0", "-DCOUNTER=TICKMARK_DWT"}, benchmarks::absent},
      {{"", "cortex-m3", "-DCOUNTER=TICKMARK_SYSTICK_SHARED"}, benchmarks::dead},
      {{"", "cortex-m3", "-DCOUNTER=TICKMARK_DWT -DHANDLER=unused"}, benchmarks::no_interrupt},
  };
  for (const auto& [counter, problem] : cases) {
    LapMachine machine(counter);
    EXPECT_EQ(machine.last().problems, problem) << counter.flags;
    EXPECT_EQ(machine.lap(1, 1000).problems, benchmarks::dead) << counter.flags;
  }
}

TEST(Firmware, LearnsOfEachProblemWithNoHost) {
  const Finished finished = run_tickmark({"sim", firmware("problems.c")});
  for (const char* line :
       {"divided: slow", "masked: no-interrupt", "unmasked: none", "nested: holds",
        "critical section: held-off", "load and store cycles: 8", "ticked\\(\\) min=[^\n]* !interrupted",
        "unstopped\\(\\) !unbalanced", "cut short: tickmark\\."}) {
    EXPECT_THAT(finished.out, testing::ContainsRegex(line));
  }
}

}  // namespace
}  // namespace tickmark::test
