#include "target/chip.hpp"

#include <gmock/gmock.h>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace tickmark::target {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Chip load_text(const std::string& text) {
  const TemporaryDirectory folder;
  write_file(folder.path() / "my board.toml", text);
  return load_chip(folder.path() / "my board.toml");
}

TEST(ChipFiles, AllLoadAndStateTheirEvidence) {
  ASSERT_THAT(chip_names(), testing::Contains("stm32f407"));
  for (const auto& name : chip_names()) {
    const auto chip = load_chip(name);
    EXPECT_EQ(chip.name, name);
    EXPECT_FALSE(chip.evidence.empty()) << name;
    EXPECT_EQ(at_clock(chip, chip.max_clock_hz).settings.clock_hz, chip.max_clock_hz);
  }
}

TEST(ChipFiles, ClockSetsWaitStatesAndAccelerator) {
  const auto chip = load_chip("stm32f407");
  EXPECT_EQ(chip.settings, Settings{.clock_hz = 16'000'000});
  EXPECT_EQ(at_clock(chip, 30'000'000).settings.wait_states, 0U);
  EXPECT_EQ(at_clock(chip, 30'000'001).settings.wait_states, 1U);
  const auto fast = at_clock(chip, parse_clock("168MHz")).settings;
  EXPECT_EQ(fast.wait_states, 5U);
  EXPECT_TRUE(fast.prefetch && fast.instruction_cache && fast.data_cache);
  EXPECT_THAT([&] { at_clock(chip, 169'000'000); }, ThrowsMessage<InputError>(HasSubstr("168 MHz at most")));
}

TEST(ChipFiles, ClocksAreReadWithOrWithoutUnits) {
  EXPECT_EQ(parse_clock("32.768 kHz"), 32768U);
  EXPECT_EQ(parse_clock("8000000"), 8'000'000U);
  EXPECT_EQ(parse_clock("72mhz"), 72'000'000U);
  for (const auto* bad : {"", "fast", "0MHz", "-1MHz", "8 MB", "nan"})
    EXPECT_THROW(parse_clock(bad), InputError);
}

TEST(ChipFiles, UserFileExtendsOursHoweverItIsSaved) {
  const auto chip = load_text(
      "\xEF\xBB\xBF# Caf\xE9\r\nextends = \"stm32f100\"\r\n[memory]\r\nsram = { size = \"4K\" }\r\n"
      "flash = { size = \"32K\" }\r\n");
  EXPECT_EQ(chip.name, "my board");
  EXPECT_EQ(chip.memory("sram").range, (AddressRange{0x20000000, 4096}));
  EXPECT_EQ(chip.memory("boot").range.size, 32768U);
  EXPECT_EQ(chip.evidence, "measured on this core");
}

TEST(ChipFiles, MistakesAreRefusedWithTheirLine) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"\nfpuu = true", ":3: unknown key 'fpuu'"},
      {"[memory.sram1]\nsiez = 4", ":3: unknown key 'siez'"},
      {"[memory.extra]\naddress = 0x20001000\nsize = 16", ":2: memory 'extra' overlaps 'sram1'"},
      {"[settings]\nclock = \"200MHz\"", ":3: my board runs at 168 MHz at most"},
      {"max_clock = \"200MHz\"", ":2: the flash's 'clock_limits' end at 168 MHz"},
      {"[settings]\nclock = \"168MHz\"\nwait_states = 2", ":4: 'wait_states' must be a whole number from 5"},
      {"small_multiplier = true", ":2: 'small_multiplier' has no model"},
      {"core = \"cortex-m7\"", ":2: core 'cortex-m7' has no model"},
      {"code_in = \"ccm\"", ":2: 'code_in' needs executable memory"},
      {"[flash]\nline_bytes = 12", ":3: 'line_bytes' must be a power of two"},
      {"fpu = ", ":2: "},
      {"core = 'msp430'", ":2: core 'msp430' cannot replace 'cortex-m4'"},
      {"core = 'cortex-m3'", ":2: 'fpu' has no model on the cortex-m3"},
      {"core = 'cortex-m0'\nfpu = false", ":2: 'interrupts' above 32 has no model"},
      {"[settings]\nmemory_at_zero = 'boot'", ":3: 'memory_at_zero' must name a memory that is no alias"},
      {"[flash]\nline_bytes = 32", ":2: a cache's 'line_bytes' cannot be below the flash's"},
  };
  for (const auto& [text, message] : mistakes) {
    const auto load = [body = text] { load_text(std::string("extends = \"stm32f407\"\n") + body); };
    EXPECT_THAT(load, ThrowsMessage<InputError>(HasSubstr(message)));
  }
  EXPECT_THAT([] { load_text("extends = \"my board.toml\""); },
              ThrowsMessage<InputError>(HasSubstr("circle")));
  EXPECT_THROW(load_text("extends = '" + std::string(5000, 'a') + ".toml'"), InputError);
}

TEST(ChipFiles, DeepKeysAreRefusedBeforeTheyExhaustTheStack) {
  const auto load_nested = [](unsigned depth) {
    std::string key = "memory";
    while (depth-- > 0) key += ".a";
    load_text("extends = 'stm32f407'\n" + key + " = 1");
  };
  EXPECT_THAT([&] { load_nested(8192); }, ThrowsMessage<InputError>(HasSubstr("unknown key 'a'")));
  EXPECT_THAT([&] { load_nested(32000); }, ThrowsMessage<InputError>(HasSubstr("limit of 8192 dots")));
}

}  // namespace
}  // namespace tickmark::target
