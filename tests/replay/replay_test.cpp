#include "measure/replay/replay.hpp"

#include <gmock/gmock.h>

#include <map>

#include "support/command.hpp"
#include "support/shared.hpp"

namespace tickmark::measure {
namespace {

using test::run_tickmark;
using testing::HasSubstr;

// movs r1, #3; 1: subs r1, #1; bne 1b
std::string loop_case(const std::string& id, const std::string& more) {
  return R"({"id":")" + id + R"(","chip":"stm32f100","code":{"0x8000000":"03210139fdd1"},)" +
         R"("start":"0x8000000","stop":"0x8000006")" + more + "}\r\n";
}

TEST(Replay, CountsFromStartToStop) {
  const test::Scratch scratch;
  const auto file =
      scratch.write("my cases.jsonl", "\xEF\xBB\xBF" + loop_case("a", R"(,"cycles":9)") + "\r\n");
  const auto finished = run_tickmark({"replay", file, "--format", "json"});
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out, HasSubstr(R"({"id":"a","cycles":9,"expected":9,"state_matches":true})"));
}

TEST(Replay, BadCasesDoNotStopTheRest) {
  const test::Scratch scratch;
  const auto file = scratch.write("cases.jsonl", "{\"id\":\n" + loop_case("slow", R"(,"cycles":10)") +
                                                     loop_case("state", R"(,"end":{"r1":"0x1"})") +
                                                     loop_case("far", R"(,"mem":{"0x30000000":"00"})") +
                                                     loop_case("odd", R"(,"regs":{"q0":"0x1"})"));
  const auto cases = replay(file, {});
  ASSERT_EQ(cases.size(), 5U);
  EXPECT_THAT(cases[0].error, HasSubstr("line 1 is not a valid case"));
  EXPECT_EQ(cases[1].cycles, 9U);
  EXPECT_FALSE(cases[1].passed());
  EXPECT_EQ(cases[2].state_difference, "r1 is 0x0, not 0x1");
  EXPECT_THAT(cases[3].error, HasSubstr("no memory for the 1 bytes at 0x30000000"));
  EXPECT_THAT(cases[4].error, HasSubstr("'q0'"));
  EXPECT_THAT(replay(file, {.max_cycles = 4})[1].error, HasSubstr("--max-cycles"));
  EXPECT_EQ(run_tickmark({"replay", file}).status, 1);
  EXPECT_EQ(run_tickmark({"replay", scratch.write("none.jsonl", "hello\n")}).status, 2);
}

TEST(Replay, MeasuredCountIsAWholeNumber) {
  const test::Scratch scratch;
  for (const std::string count : {"9.5", "-9", "1e308", "true"}) {
    const auto cases = replay(scratch.write("cases.jsonl", loop_case("a", R"(,"cycles":)" + count)), {});
    EXPECT_THAT(cases.at(0).error, HasSubstr("not a whole number of cycles"));
  }
}

TEST(Replay, WriteBufferCanBeTurnedOff) {
  const test::Scratch scratch;
  const std::string store =
      R"({"id":"s","chip":"cc2650","code":{"0x11000000":"0160"},"regs":{"r0":"0x20000000"},)"
      R"("start":"0x11000000","stop":"0x11000002")";
  const auto cases = replay(
      scratch.write("cases.jsonl", store + "}\n" + store + R"(,"config":{"write_buffer":false}})"), {});
  EXPECT_EQ(cases.at(0).cycles, 1U);
  EXPECT_EQ(cases.at(1).cycles, 2U);
}

TEST(Replay, MatchesSilicon) {
  SKIP_WITHOUT_SHARED("silicon");
  struct Tally {
    double exact = 0, all = 0;
  };
  std::map<std::string, Tally> groups;
  Tally counters;
  for (const char* chip : {"cortex-m3", "cortex-m3-stm32f100", "cortex-m4-cc2652"}) {
    for (const auto& replayed : replay(test::shared_path("silicon") / chip / "cases.jsonl", {})) {
      ASSERT_EQ(replayed.error + replayed.state_difference, "") << replayed.id;
      groups[replayed.group].exact += replayed.passed();
      ++groups[replayed.group].all;
      for (const auto& counter : replayed.counters) counters.exact += counter.simulated == counter.expected;
      counters.all += static_cast<double>(replayed.counters.size());
    }
  }
  ASSERT_EQ(groups.size(), 7U);
  for (const auto& [name, tally] : groups) {
    EXPECT_GE(tally.exact / tally.all, name.ends_with("split")    ? 1
                                       : name.ends_with("shared") ? 0.99
                                                                  : 0.98)
        << name;
  }
  EXPECT_GE(counters.exact / counters.all, 0.99);
}

TEST(Targets, ListsEvidenceAndChecksChipFiles) {
  EXPECT_THAT(run_tickmark({"targets"}).out, testing::ContainsRegex("stm32f100 .* measured on this chip"));
  EXPECT_THAT(run_tickmark({"targets", "stm32f407", "--format", "json"}).out,
              HasSubstr(R"("max_clock_hz": 168000000)"));
  const test::Scratch scratch;
  const auto refused =
      run_tickmark({"targets", scratch.write("chip.toml", "extends = 'samd20'\nclok = 1\n")});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("chip.toml:2: unknown key 'clok'"));
}

}  // namespace
}  // namespace tickmark::measure
