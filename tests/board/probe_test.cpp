// `run --probe` against `sim --gdb`, QEMU and mspdebug.
#include <gmock/gmock.h>

#include "board/servers.hpp"
#include "result/json.hpp"

namespace tickmark::test {
namespace {

using testing::HasSubstr;

const std::string calls = "tests/board/firmware/calls.c", benchmarks = "tests/board/firmware/benchmarks.c";

std::string unused_address() { return "127.0.0.1:" + std::to_string(remote::Listener(0).port()); }

Measured expect_simulators_counts(const std::string& chip, Words arguments, const Words& options = {}) {
  const SimServer server(chip);
  const auto board = measure(arguments += {"--target", chip}, server.address(), options);
  EXPECT_EQ(board.status, 0) << board.err;
  EXPECT_EQ(board.samples(), measure(arguments).samples());
  return board;
}

TEST(Probe, PassesEveryKindOfArgument) {
  expect_simulators_counts("stm32f407",
                           {calls, "--call", "mix(bytes(n), n=0..9, 2.5, 3, {4, 5}, 0x100000007)"});
}

TEST(Probe, WritesABufferItselfWhereThereIsNoRoomForTwo) {
  expect_simulators_counts("stm32f100", {calls, "--call", "mix(bytes(4000), {10, 4000}, 1, 2, 3, 4)"},
                           {"--flash"});
}

TEST(Probe, RestoresTheHeapAfterSetupButNotBetweenRepeats) {
  expect_simulators_counts(
      "stm32f407", {calls, "--setup", "make_table(50)", "--call", "drain_table(1..9)", "--repeat", "2"});
}

TEST(Probe, RunsFromRamOnAnyChipIfAsked) {
  expect_simulators_counts("stm32f103", {calls, "--call", "remember(0..3)", "--code-in", "ram"});
}

TEST(Probe, UsesSysTickOnACortexM0) {
  const auto board = expect_simulators_counts("stm32f051", {calls, "--call", "remember(0..20)"}, {"--flash"});
  EXPECT_EQ(board.results.at(0).timer, "systick");
}

TEST(Probe, UsesTimerAOnAnMsp430AndKnowsItsRange) {
  const SimServer server("msp430g2553");
  const Words arguments{calls, "--target", "msp430g2553", "--call", "remember({1, 2, 9000})"};
  const auto board = measure(arguments, server.address(), {"--flash"});
  auto expected = measure(arguments).samples();
  expected.at(0).pop_back();
  EXPECT_EQ(board.samples(), expected);
  EXPECT_EQ(board.results.at(0).faults.at(0).kind, "counter range");
}

TEST(Probe, TimesALongBenchmarkOnTheBoard) {
  EXPECT_EQ(expect_simulators_counts("stm32f407", {benchmarks}).results.at(0).timer, "dwt");
}

TEST(Probe, ReadsTheProfileCounters) {
  const SimServer server;
  const auto result = measure({calls, "--call", "remember(0)"}, server.address()).results.at(0);
  EXPECT_GT(result.counters.at("cpi"), 0U);
  EXPECT_GT(result.counters.at("lsu"), 0U);
  EXPECT_EQ(result.counters.at("exc") + result.counters.at("sleep"), 0U);
}

TEST(Probe, SetsTheClockOfAnStm32F4) {
  const auto board = expect_simulators_counts(
      "stm32f407", {calls, "--call", "remember(0..3)", "--clock", "168MHz"}, {"--flash"});
  EXPECT_EQ(board.results.at(0).provenance.wait_states, 5U);
}

TEST(Probe, EmptiesTheCachesThatAProgramTurnsOnItself) {
  expect_simulators_counts("stm32f407", {calls, "--setup", "speed_up()", "--call", "remember(0..3)"},
                           {"--flash"});
}

TEST(Probe, StartsEachLapOfALongBenchmarkWithColdCaches) {
  expect_simulators_counts("stm32f407",
                           {benchmarks, "--filter", "many", "--timer", "dwt", "--clock", "168MHz", "--cold"},
                           {"--flash"});
}

TEST(Probe, ReturnsAStructOfFloats) { expect_simulators_counts("stm32f407", {calls, "--call", "spread(1)"}); }

TEST(Probe, GivesNoCountForACallThatRestartsTheCounter) {
  const SimServer server("stm32f407");
  EXPECT_EQ(measure({calls, "--call", "restart_counter()"}, server.address()).status, 3);
}

TEST(Probe, RefusesBeforeItConnects) {
  const auto refusal = [](const Words& options) {
    const auto board = measure({calls, "--call", "remember(1)"}, unused_address(), options);
    EXPECT_EQ(board.status, 2);
    return board.err;
  };
  EXPECT_THAT(refusal({"--target", "stm32f103"}), HasSubstr("--flash allows that"));
  EXPECT_THAT(refusal({"--clock", "168MHz"}), HasSubstr("--flash allows that"));
  EXPECT_THAT(refusal({"--target", "stm32f103", "--flash", "--clock", "72MHz"}),
              HasSubstr("cannot set the clock"));
}

TEST(Probe, SaysThatThereIsNoServer) {
  const auto board = measure({calls, "--call", "remember(1)"}, unused_address());
  EXPECT_EQ(board.status, 3);
  EXPECT_THAT(board.err, HasSubstr("cannot connect"));
}

TEST(Probe, NamesAResetAndAMarkerThatNeverComes) {
  const SimServer server;
  const auto board =
      measure({calls, "--call", "reset_at(0..2, 1)", "--call", "hang_at(0..2, 0)", "--max-cycles", "1000"},
              server.address());
  EXPECT_EQ(board.status, 3);
  EXPECT_EQ(board.results.at(0).faults.at(0).kind, "reset");
  EXPECT_EQ(board.results.at(1).faults.at(0).kind, "cycle limit");
  EXPECT_EQ(board.results.at(1).faults.at(0).backtrace.at(0).function, "hang_at");
  for (const auto& result : board.results) EXPECT_EQ(result.samples.size(), 2U);
}

TEST(Probe, GivesNoCountsThatAStackHasOverwritten) {
  const SimServer server("stm32f100");
  const auto board = measure({calls, "--call", "fill_stack({8, 8060})", "--target", "stm32f100"},
                             server.address(), {"--flash"});
  EXPECT_EQ(board.status, 3);
  EXPECT_THAT(board.results.at(0).samples, testing::IsEmpty());
  EXPECT_THAT(board.results.at(0).faults.at(0).message, HasSubstr("stack too deep"));
}

TEST(Probe, CalibratesItsCounters) {
  const SimServer server;
  const auto run = run_tickmark({"calibrate", "--probe", server.address()});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("dwt"));
}

TEST(Probe, AttachesOnlyToTheElfThatTheBoardHolds) {
  const Scratch scratch;
  const auto build = [&](const std::string& name, const std::string& flags) {
    EXPECT_EQ(run_tickmark({"build", benchmarks, "--flags=" + flags, "-o", scratch.path(name)}).status, 0);
    return scratch.path(name);
  };
  const auto held = build("held.elf", "-O2"), other = build("other.elf", "-O0");
  const Background server({tickmark_path(), "sim", held, "--gdb", "0"});
  const auto address = "127.0.0.1:" + server.port_after("127.0.0.1:");
  EXPECT_THAT(measure({other, "--attach"}, address).err, HasSubstr("the board does not hold"));
  EXPECT_EQ(measure({held, "--attach"}, address).samples(), measure({held}).samples());
}

TEST(Qemu, HasADeadCounter) {
  const Background qemu(
      split_words("qemu-system-arm -M mps2-an386 -display none -S -chardev "
                  "socket,id=gdb,host=127.0.0.1,port=0,server=on,wait=on,nodelay=on "
                  "-gdb chardev:gdb"));
  const auto board = measure({calls, "--call", "remember(1)", "--target", "mps2-an386"},
                             "127.0.0.1:" + qemu.port_after("127.0.0.1:"));
  EXPECT_EQ(board.status, 3);
  EXPECT_THAT(board.err, HasSubstr("dead counter"));
}

// mspdebug listens on every interface, so it gets a network of its own. Its cycle counts are not the chip's.
TEST(Mspdebug, RunsASweepOnTimerA) {
  if (run_process({"unshare", "-rn", "true"}).status != 0)
    GTEST_SKIP() << "network namespaces are not allowed here";
  const std::string script = R"sh(
    ip link set lo up
    timeout 60 mspdebug sim "simio add timer a" "gdb 2000" >/dev/null &
    until ss -Hltn | grep -q 2000; do kill -0 $! || exit 9; sleep 0.05; done
    "$@"; status=$?; kill $! 2>/dev/null; exit $status)sh";
  const Words sweep{calls, "--call", "remember(0..9)", "--target", "msp430f1611"};
  Words command{"unshare",  "-rn",  "sh",      "-c",      script,          "sh", tickmark_path(), "run",
                "--format", "json", "--flash", "--probe", "127.0.0.1:2000"};
  const auto run = run_process(command += sweep);
  ASSERT_EQ(run.status, 0) << run.err;
  const auto samples = result::parse_results(run.out, "the output").at(0).samples;
  const auto expected = measure(sweep).samples().at(0);
  ASSERT_EQ(samples.size(), 10U);
  for (std::size_t i = 1; i < samples.size(); ++i) {
    EXPECT_EQ(samples[i].returned, expected[i].returned);
    EXPECT_GT(samples[i].cycles, samples[i - 1].cycles);
  }
}

}  // namespace
}  // namespace tickmark::test
