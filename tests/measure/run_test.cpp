#include <algorithm>

#include "measuring.hpp"

namespace tickmark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Words returns_of(const std::string& file, const std::string& call, const Words& more = {}) {
  Words arguments{"run", file, "--call", call};
  return returned(measured(arguments += more));
}

TEST(Run, TheDemoIsConstantOnlyWithTheFpu) {
  const auto results = measured(
      {"run", fut_c, "--call", "fut(-1000..1000)", "--flags=-mfloat-abi=hard", "--flags=-mfloat-abi=soft"});
  EXPECT_EQ(results.at(0).histogram, (result::Histogram{{14, 2001}}));
  EXPECT_EQ(results.at(0).code_bytes, 32U);
  EXPECT_LT(results.at(1).cycles->min, results.at(1).cycles->max);
  EXPECT_EQ(returned(results).front(), "-3141");
  EXPECT_TRUE(results.at(1).disagreements.empty());
}

TEST(Run, ArgumentsFollowEachAbi) {
  const Words abis{"--flags=-mfloat-abi=hard", "--flags=-mfloat-abi=soft"};
  EXPECT_THAT(returns_of(calls_c, "spill(-1, 0x100000000, 65535, -7, 100)"), ElementsAre("4295032923"));
  EXPECT_THAT(returns_of(calls_c, "mixed(0.5, 2, 1.25, 1, true)", abis), ElementsAre("2.0", "2.0"));
  EXPECT_THAT(returns_of(calls_c, "norm(hex(\"00004040 00008040\"))", abis), ElementsAre("5.0", "5.0"));
  EXPECT_THAT(returns_of(calls_c, "triple(1)"), ElementsAre("hex(010000000200000003000000)"));
}

TEST(Run, DomainsVaryTheLastArgumentFastest) {
  EXPECT_THAT(returns_of(calls_c, "sum({hex(\"0102\"), \"AB\"}, 0..2:2)"), ElementsAre("0", "3", "0", "131"));
  EXPECT_THAT(returns_of(calls_c, "pick(any)"), ElementsAre("-3", "0", "5"));
  EXPECT_THAT(returns_of(calls_c, "sum(table, 5)"), ElementsAre("15"));
  EXPECT_EQ(returns_of(calls_c, "sum(bytes(n), n=1..9)").size(), 9U);
  EXPECT_EQ(returns_of(fut_c, "fut(any)").size(), 1000U);
}

TEST(Run, StaticFunctionsSurviveEveryOptimisation) {
  const auto values =
      returns_of(calls_c, "hidden(4)",
                 {"--cc", "arm-none-eabi-gcc", "--cc", "clang", "--flags=-O0", "--flags=-O3 -flto"});
  EXPECT_THAT(values, ElementsAre("13", "13", "13", "13"));
}

TEST(Run, CppHasTemplatesMembersOverloadsAndConstructors) {
  EXPECT_THAT(
      returns_of(calls_cpp, "dsp::fir<3>(&filter, 2)", {"--cc", "arm-none-eabi-gcc", "--cc", "clang"}),
      ElementsAre("12", "12"));
  EXPECT_THAT(returns_of(calls_cpp, "dsp::Filter::tap(&filter, 3)"), ElementsAre("4"));
  EXPECT_THAT(returns_of(calls_cpp, "twice(1.5)"), ElementsAre("3.5"));
}

TEST(Run, UnusualDefinitionsAreCalledAsTheirCallersWould) {
  const Scratch scratch;
  const std::string c = scratch.write("unusual.c",
                                      "inline int square(int x) { return x * x; }\n"
                                      "int old(a, b) int a; float b; { return a + b; }\n"
                                      "struct wide { _Alignas(8) int a; int b; };\n"
                                      "int first(int unused, struct wide w) { return w.a; }\n");
  EXPECT_THAT(returns_of(c, "square(3)"), ElementsAre("9"));
  EXPECT_THAT(returns_of(c, "old(1, 2.5)"), ElementsAre("3"));
  EXPECT_THAT(returns_of(c, "first(1, hex(\"0500000006000000\"))"), ElementsAre("5"));
  const std::string cpp =
      scratch.write("unusual.cpp",
                    "static int next(int x) { return x + 1; }\n"
                    "inline int kind(int) { return 1; }\n"
                    "inline int kind(float) { return 2; }\n"
                    "struct Box { int put(int) { return 3; } int put(float) { return 4; } } box;\n");
  EXPECT_THAT(returns_of(cpp, "next(1)", {"--flags=-std=c++98"}), ElementsAre("2"));
  EXPECT_THAT(returns_of(cpp, "kind(1.5)"), ElementsAre("2"));
  EXPECT_THAT(returns_of(cpp, "Box::put(&box, 1.5)", {"--cc", "clang"}), ElementsAre("4"));
}

TEST(Run, AssemblyNeedsNoDeclarationOrGlobalName) {
  const Scratch scratch;
  const std::string file = scratch.write("add.s", ".syntax unified\n.thumb\nadd: adds r0, r1\nbx lr\n");
  EXPECT_THAT(returns_of(file, "add(2, 3)"), ElementsAre("5"));
}

TEST(Run, TheCLibraryWorks) {
  EXPECT_THAT(returns_of(calls_c, "digits({7, -12345})"), ElementsAre("1", "6"));
}

TEST(Run, EachInputStartsFromTheSnapshotAndRepeatsDoNot) {
  EXPECT_THAT(returns_of(calls_c, "bump(1..2)", {"--setup", "preset(100)"}), ElementsAre("101", "102"));
  EXPECT_THAT(returns_of(calls_c, "bump(1..2)", {"--repeat", "3"}), ElementsAre("13", "16"));
}

TEST(Run, ABuiltElfGivesTheSameCounts) {
  const Scratch scratch;
  const std::string elf = scratch.path("with space.elf"), call = "dsp::fir<3>(&filter, 2)";
  ASSERT_EQ(run_tickmark({"build", calls_cpp, "--call", call, "-o", elf}).status, 0);
  const auto direct = measured({"run", calls_cpp, "--call", call}).at(0);
  const auto linked = measured({"run", elf, "--call", call}).at(0);
  EXPECT_EQ(linked.samples, direct.samples);
  EXPECT_EQ(linked.provenance.elf_sha256, direct.provenance.elf_sha256);
  EXPECT_EQ(measured({"run", elf, "--call", call, "--skip-startup"}).at(0).samples, direct.samples);
  expect_refusal({"run", scratch.write("cut.elf", read_file(elf).substr(0, 300)), "--call", call},
                 "truncated");
  expect_refusal({"run", tickmark_path(), "--call", "main()"}, "is an ELF file for");
}

TEST(Build, BinAndHexHoldTheSameBytesAsTheElf) {
  const Scratch scratch;
  for (const char* name : {"a.elf", "a.bin", "a.hex"}) {
    ASSERT_EQ(run_tickmark({"build", calls_c, "--call", "bump(1)", "-o", scratch.path(name)}).status, 0);
  }
  run_process({"arm-none-eabi-objcopy", "-Obinary", scratch.path("a.elf"), scratch.path("elf.bin")});
  run_process(
      {"arm-none-eabi-objcopy", "-Iihex", "-Obinary", scratch.path("a.hex"), scratch.path("hex.bin")});
  EXPECT_EQ(read_file(scratch.path("elf.bin")), read_file(scratch.path("a.bin")));
  EXPECT_EQ(read_file(scratch.path("hex.bin")), read_file(scratch.path("a.bin")));
}

TEST(Run, AFaultHasItsLineAndKeepsTheOtherInputs) {
  const auto result = measured({"run", calls_c, "--call", "wild(0..3)", "--target", "cortex-m4"}, 3).at(0);
  EXPECT_EQ(result.samples.size(), 3U);
  const auto& fault = result.faults.at(0);
  EXPECT_EQ(fault.address, 0x60000000U);
  ASSERT_EQ(fault.backtrace.size(), 2U);
  const std::string source = read_file(calls_c);
  EXPECT_EQ(fault.backtrace[0].line,
            1 + std::ranges::count(source.substr(0, source.find("The line that faults")), '\n'));
  EXPECT_EQ(fault.backtrace[1].function, "wild");
}

TEST(Run, RunawaysAreNamed) {
  EXPECT_EQ(measured({"run", calls_c, "--call", "recurse(0)"}, 3).at(0).faults.at(0).kind, "stack overflow");
  EXPECT_EQ(measured({"run", calls_c, "--call", "hang(0..99)", "--max-cycles", "1000"}, 3).at(0).inputs, 5U);
  EXPECT_EQ(measured({"run", calls_c, "--call", "hang(0..9)", "--max-cycles", "1000", "--keep-going"}, 3)
                .at(0)
                .faults.size(),
            8U);
}

TEST(Run, APeripheralCanBeStubbed) {
  EXPECT_THAT(measured({"run", calls_c, "--call", "peripheral()"}, 3).at(0).faults.at(0).message,
              HasSubstr("--stub 0x40012000"));
  EXPECT_THAT(returns_of(calls_c, "peripheral()", {"--stub", "0x40012000=42"}), ElementsAre("42"));
}

TEST(Run, TheBudgetAndTheLimitIncludeTheirEnds) {
  measured({"run", fut_c, "--call", "fut(1)", "--budget", "14", "--max-cycles", "14"});
  measured({"run", fut_c, "--call", "fut(1)", "--budget", "13"}, 1);
  measured({"run", fut_c, "--call", "fut(1)", "--max-cycles", "13"}, 3);
}

TEST(Run, OutputBuffersAreCrossChecked) {
  const auto results = measured(
      {"run", calls_c, "--call", "clear(bytes(n), n=1..6)", "--call", "clear_but_one(bytes(n), n=1..6)"});
  EXPECT_EQ(results.at(1).disagreements.at(0).inputs, 3U);
}

TEST(Run, PlacementAndClockChangeTheCount) {
  const auto count = [](Words more) {
    return measured(Words{"run", calls_c, "--call", "sum(bytes(64), 64)"} + more).at(0);
  };
  const Cycles usual = count({}).cycles->max;
  EXPECT_GT(count({"--data-in", "sram2"}).cycles->max, usual);
  EXPECT_GT(count({"--code-in", "ram"}).cycles->max, usual);
  const auto fast = count({"--clock", "168MHz", "--alignments"});
  EXPECT_GT(fast.cycles->max, fast.warm->max);
  EXPECT_GE(fast.alignments.size(), 4U);
}

// Sweeps that are too long to list run in batches.
TEST(Run, ALongSweepCountsAsItsHalvesDo) {
  const auto sweep = [](const char* call) {
    return measured({"run", fut_c, "--call", call, "--flags=-mfloat-abi=soft", "--clock", "168MHz"}).at(0);
  };
  const auto whole = sweep("fut(-60000..59999)"), upper = sweep("fut(0..59999)");
  auto halves = sweep("fut(-60000..-1)");
  for (const auto& [cycles, count] : upper.histogram) halves.histogram[cycles] += count;
  for (const auto& [cycles, count] : upper.warm_histogram) halves.warm_histogram[cycles] += count;
  EXPECT_GT(whole.warm_histogram.size(), 2U);
  EXPECT_EQ(whole.histogram, halves.histogram);
  EXPECT_EQ(whole.warm_histogram, halves.warm_histogram);
}

TEST(Run, ABenchmarksCodeIsThatOfItsRegion) {
  EXPECT_EQ(measured({"run", "tests/library/firmware/variety.c", "--filter", "loads"}).at(0).code_bytes, 4U);
}

TEST(Run, BadInputIsRefusedWithItsCause) {
  const Scratch scratch;
  expect_refusal({"run", calls_c, "--call", "hiden(1)"}, "Did you mean hidden");
  expect_refusal({"run", calls_c, "--call", "spill(128, 0, 0, 0, 0)"}, "-128 to 127");
  expect_refusal({"run", fut_c, "--call", "fut(1, 2)"}, "takes 1 argument");
  expect_refusal({"run", fut_c, "--call", "fut(1.."}, "expected an argument");
  expect_refusal({"run", scratch.write("bad.c", "int f(void) { return x; }"), "--call", "f()"}, "bad.c:1:");
  const std::string large = scratch.write("large.c", "char huge[200000]; int f(int i) { return huge[i]; }");
  for (const char* compiler : {"arm-none-eabi-gcc", "clang"})
    expect_refusal({"run", large, "--call", "f(0)", "--cc", compiler}, "200000  huge");
}

TEST(Workloads, GiveTheirChecksums) {
  const std::map<std::string, std::uint32_t> checksums{
      {"crc32", 0xdffd64ec},        {"sha256", 0xf3e112e3},     {"quicksort", 0x489817d6},
      {"fir_q15", 0x5eae46b8},      {"biquad_pid", 0x3956de4b}, {"table_cipher", 0x13b361a6},
      {"frame_parser", 0x3681ee11}, {"fixed64", 0xcb080bd8}};
  Words flags;
  for (const std::string level : {"-O0", "-Os", "-O2"}) {
    for (const char* abi : {"hard", "soft"})
      flags.push_back("--flags=" + level + " -ffp-contract=off -mfloat-abi=" + abi);
  }
  for (const auto& [name, checksum] : checksums) {
    const Words values = returns_of("bench/workloads/" + name + ".c", "workload(1)", flags);
    EXPECT_EQ(values, Words(flags.size(), std::to_string(checksum))) << name;
  }
}

}  // namespace
}  // namespace tickmark::test
