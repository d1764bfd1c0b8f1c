// The JIT against the interpreter, to the cycle. TICKMARK_TEST_ROUNDS is the number of programs a chip.

#include <fmt/core.h>

#include <optional>

#include "rig.hpp"
#include "support/shared.hpp"

namespace tickmark::test {
namespace {

constexpr Address systick_control = 0xE000E010, systick_reload = 0xE000E014, systick_value = 0xE000E018;
constexpr Address demcr = 0xE000EDFC, dwt_control = 0xE0001000, dwt_cycles = 0xE0001004;
constexpr Address hard_fault_vector = 0x0C, systick_vector = 0x3C;

struct Board {
  const char* name;
  const char* chip;
  std::uint64_t clock_hz = 0;
  bool code_in_ram = false;
};

void PrintTo(const Board& board, std::ostream* out) { *out << board.name; }

target::Chip chip_of(const Board& board) {
  const target::Chip chip = target::load_chip(board.chip);
  return board.clock_hz ? target::at_clock(chip, board.clock_hz) : chip;
}

Layout layout_of(const Board& board, const target::Chip& chip) {
  Layout layout = layout_on(chip);
  if (board.code_in_ram) layout.code = layout.data + 2 * Layout::window_size;
  layout.counter = layout.features.thumb2 ? dwt_cycles : systick_value;
  return layout;
}

// How a pair of runs goes.
struct Conditions {
  bool must_finish = true;        // At the BKPT that follows the program.
  Cycles slice = 0;               // If not 0, the runs are stopped and compared this often.
  std::uint32_t tick_period = 0;  // If not 0, SysTick interrupts them this often.
};

// Two machines that differ only in their engine.
class Race {
 public:
  Race(const target::Chip& chip, const Layout& layout, const sim::Options& options, std::uint64_t memory_seed)
      : layout_(layout),
        interpreter_(chip, layout, interpreted(options), memory_seed),
        jit_(chip, layout, options, memory_seed) {
    for (Rig* rig : {&interpreter_, &jit_}) prepare(*rig);
  }

  // Says what went wrong, if anything. The JIT translates what it has seen run, so only the reruns of a
  // straight program reach generated code.
  std::string run(Program program, const Conditions& conditions, std::span<const std::uint8_t> fresh_data) {
    for (Rig* rig : {&interpreter_, &jit_}) load(*rig, program, conditions.tick_period);
    for (std::size_t pass = 0;; ++pass) {
      const std::string differences = run_once({program.start, program.bytes().size()}, conditions);
      if (!differences.empty()) {
        return fmt::format("pass {}, slices of {}, SysTick period {}, {}{}", pass, conditions.slice,
                           conditions.tick_period, interpreter_.describe(program), differences);
      }
      if (pass == program.reruns.size()) return "";
      program.registers = program.reruns[pass];
      for (Rig* rig : {&interpreter_, &jit_}) {
        rig->poke(layout_.data, fresh_data.subspan(4 * pass, Layout::window_size));
        rig->start(program.start, program.registers);
      }
    }
  }

  Cycles cycles_in_generated_code() { return jit_.machine().cycles_in_generated_code(); }

 private:
  static sim::Options interpreted(sim::Options options) {
    options.engine = sim::Engine::interpreter;
    return options;
  }

  static void set_vector(Rig& rig, Address offset, Address handler) {
    const Address pointer = handler | 1;
    rig.poke(rig.machine().chip().vector_table + offset,
             {reinterpret_cast<const std::uint8_t*>(&pointer), 4});
  }

  // SysTick's handler mixes its frame and r4 to r7 into the data's first word, so that every register that
  // an interrupt sees must agree. HardFault's halts.
  void prepare(Rig& rig) const {
    const Address handlers = layout_.code - 0x1200;
    const Listing listing{0xBE00,  // bkpt
                          0xB4F0,  // push {r4-r7}
                          0x4668,  // mov r0, sp
                          0x4905,  // ldr r1, [pc, #20]
                          0x680A,  // ldr r2, [r1]
                          0x230C,  // movs r3, #12
                          0xC810,  // ldmia r0!, {r4}
                          0x1912,  // adds r2, r2, r4
                          0xBA12,  // rev r2, r2
                          0x3B01,  // subs r3, #1
                          0xD1FA,  // bne, back to the ldmia
                          0x600A,  // str r2, [r1]
                          0xBCF0,  // pop {r4-r7}
                          0x4770,  // bx lr
                          layout_.data & 0xFFFF,
                          layout_.data >> 16};
    rig.poke(handlers, Program{.instructions = listing}.bytes());
    set_vector(rig, hard_fault_vector, handlers);
    set_vector(rig, systick_vector, handlers + 2);
    sim::Machine& machine = rig.machine();
    machine.write(systick_reload, 4, 0xFFFFFF);
    machine.write(systick_control, 4, 5);
    if (layout_.features.thumb2) {
      machine.write(demcr, 4, 1 << 24);
      machine.write(dwt_control, 4, 1);
    }
    machine.save();
  }

  static void load(Rig& rig, const Program& program, std::uint32_t tick_period) {
    rig.load(program);
    if (tick_period == 0) return;
    rig.machine().write(systick_reload, 4, tick_period - 1);
    rig.machine().write(systick_value, 4, 0);
    rig.machine().write(systick_control, 4, 7);
  }

  std::string run_once(AddressRange code, const Conditions& conditions) {
    const sim::Cpu& cpu = interpreter_.cpu();
    const Cycles end = cpu.now + (conditions.must_finish ? 5'000'000 : 200);
    Differences differences("interpreter", "JIT");
    sim::Stop stop;
    do {
      const Cycles limit = conditions.slice ? cpu.now + conditions.slice : end;
      stop = interpreter_.machine().run(limit);
      compare_stops(differences, stop, jit_.machine().run(limit));
      compare_cores(differences, interpreter_, jit_);
      // Where a fault ends the run, the JIT need not have values that were about to be overwritten.
      const bool abandoned = stop.kind == sim::Stop::Kind::fault && code.contains(stop.fault.pc);
      if (!abandoned) differences.compare(cpu.slots, jit_.cpu().slots);
    } while (differences.text().empty() && stop.kind == sim::Stop::Kind::limit && cpu.now < end);

    for (const Address window : {layout_.data, layout_.other}) {
      differences.compare(window, interpreter_.peek(window, Layout::window_size),
                          jit_.peek(window, Layout::window_size));
    }
    if (differences.text().empty() && conditions.must_finish && cpu.pc != code.end()) {
      return fmt::format("both stopped at {:#x}, not at the end", cpu.pc);
    }
    return differences.text();
  }

  static void compare_stops(Differences& differences, const sim::Stop& first, const sim::Stop& second) {
    differences.compare("kind of stop", static_cast<unsigned>(first.kind),
                        static_cast<unsigned>(second.kind));
    differences.compare("kind of fault", static_cast<unsigned>(first.fault.kind),
                        static_cast<unsigned>(second.fault.kind));
    differences.compare("address of fault", first.fault.address, second.fault.address);
    differences.compare("pc of fault", first.fault.pc, second.fault.pc);
  }

  static void compare_cores(Differences& differences, Rig& first, Rig& second) {
    differences.compare("cycle", first.cpu().now, second.cpu().now);
    differences.compare("pc", first.cpu().pc, second.cpu().pc);
    differences.compare("ITSTATE", first.cpu().mode, second.cpu().mode);
    differences.compare("hash of pipeline", first.cpu().pipeline.hash(), second.cpu().pipeline.hash());
    differences.compare("lowest sp", first.machine().lowest_stack_pointer(),
                        second.machine().lowest_stack_pointer());
    differences.compare("sp", first.cpu().slots[thumb::sp], second.cpu().slots[thumb::sp]);
  }

  Layout layout_;
  Rig interpreter_, jit_;
};

class Engines : public testing::TestWithParam<Board> {
 protected:
#ifndef __x86_64__
  void SetUp() override { GTEST_SKIP() << "this host has no JIT"; }
#endif

  // Calls `make(round)` for each program. Machines are renewed now and then, to meet cold ones too.
  template <class Make>
  void check(const sim::Options& options, Conditions conditions, std::uint64_t rounds, Make make) {
    constexpr std::uint64_t programs_a_machine = 100;
    const Bytes fresh_data = dice_.memory(2 * Layout::window_size);
    std::optional<Race> race;
    std::uint64_t translated = 0;
    for (std::uint64_t round = 0; round < rounds; ++round) {
      if (round % programs_a_machine == 0) race.emplace(chip_, layout_, options, round);
      if (conditions.must_finish) disturb(conditions);
      const Cycles before = race->cycles_in_generated_code();
      const std::string trouble = race->run(make(round), conditions, fresh_data);
      ASSERT_TRUE(trouble.empty()) << "round " << round << ", " << trouble;
      translated += race->cycles_in_generated_code() > before;
    }
    EXPECT_GT(translated, rounds / 2) << "too few programs reached generated code";
  }

  void check_every_encoding(const sim::Options& options) {
    check(options, {.must_finish = false}, std::max<std::uint64_t>(rounds(), rows_.size()),
          [&](std::uint64_t round) {
            return single_instruction(dice_, layout_, rows_[round % rows_.size()], 5);
          });
  }

  static std::uint64_t rounds() { return setting("TICKMARK_TEST_ROUNDS", 300); }

  target::Chip chip_ = chip_of(GetParam());
  Layout layout_ = layout_of(GetParam(), chip_);
  std::vector<std::uint16_t> rows_ = runnable_rows(layout_.features);
  Dice dice_{seed()};

 private:
  void disturb(Conditions& conditions) {
    conditions.slice = dice_.one_in(3) ? 1 + dice_.below(dice_.one_in(2) ? 40 : 2000) : 0;
    conditions.tick_period = dice_.one_in(3) ? 400 + dice_.below(1000) : 0;
  }
};

TEST_P(Engines, AgreeOnEveryEncoding) { check_every_encoding({.engine = sim::Engine::eager_jit}); }

TEST_P(Engines, AgreeOnFaultsThatFirmwareHandles) {
  check_every_encoding({.engine = sim::Engine::eager_jit, .deliver_faults = true});
}

TEST_P(Engines, AgreeOnRandomPrograms) {
  check({.engine = sim::Engine::eager_jit}, {}, rounds(), [&](std::uint64_t) {
    return random_program(dice_, layout_, rows_,
                          {.pieces = 1 + dice_.below(20), .most_trips = 5, .reruns = 3});
  });
}

// The JIT translates these from what it saw the interpreter do, and its guesses then go wrong.
TEST_P(Engines, AgreeOnHotLoops) {
  check({.engine = sim::Engine::jit}, {}, rounds() / 4, [&](std::uint64_t) {
    return random_program(
        dice_, layout_, rows_,
        {.pieces = 1 + dice_.below(12), .most_trips = 120, .is_one_loop = true, .reruns = 2});
  });
}

INSTANTIATE_TEST_SUITE_P(, Engines,
                         testing::Values(Board{"stm32f407", "stm32f407"},
                                         Board{"stm32f407_168MHz", "stm32f407", 168'000'000},
                                         Board{"stm32f407_from_ram", "stm32f407", 0, true},
                                         Board{"nrf52840", "nrf52840"}, Board{"cortex_m3", "cortex-m3"},
                                         Board{"stm32f103_72MHz", "stm32f103", 72'000'000},
                                         Board{"cortex_m0plus", "cortex-m0plus"},
                                         Board{"stm32f051_48MHz", "stm32f051", 48'000'000}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace tickmark::test
