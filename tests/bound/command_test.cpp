// `tickmark bound` as users call it.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "result/json.hpp"
#include "support/command.hpp"

namespace tickmark {
namespace {

using testing::Contains;
using testing::HasSubstr;

const std::string cases = "tests/bound/firmware/cases.c",
                  misleading = "tests/bound/firmware/misleading_loops.c";

struct Answer {
  int status = 0;
  result::Results results;
};

Answer ask(const std::string& command, const Words& calls, const Words& options = {},
           const std::string& file = cases) {
  Words words{command, file, "--format", "json"};
  for (const std::string& call : calls) words += {"--call", call};
  const Finished finished = test::run_tickmark(words += options);
  if (finished.status == 2) throw std::runtime_error(finished.err);
  return {finished.status, result::parse_results(finished.out, command)};
}

unsigned line_marked(const std::string& mark, const std::string& file = cases) {
  const std::string text = read_file(file);
  return 1 + std::count(text.data(), text.data() + text.find("// " + mark + "\n"), '\n');
}

// Each bound holds, and the upper one is at most this much too high.
void expect_close(const Words& calls, const Words& options, double slack, const Words& annotations = {}) {
  const Answer runs = ask("run", calls, options);
  Words both = options;
  both += annotations;
  const Answer bounds = ask("bound", calls, both);
  EXPECT_EQ(bounds.status, 0);
  for (std::size_t i = 0; i < runs.results.size(); ++i) {
    const result::Result& run = runs.results[i];
    SCOPED_TRACE(run.call + " " + run.target + " " + run.flags);
    const result::Bound& bound = bounds.results.at(i).bound.value();
    EXPECT_LE(bound.best, run.cycles->min);
    EXPECT_GE(bound.worst, run.cycles->max);
    EXPECT_LE(bound.worst, run.cycles->max * (1 + slack));
    EXPECT_GE(bound.stack_bytes, run.stack_bytes);
    EXPECT_EQ(bound.path->cycles, bound.worst);
    if (slack == 0) {
      EXPECT_EQ(bound.best, run.cycles->min);
    }
  }
}

TEST(Bound, IsExactOnCountedLoops) {
  const Words calls{"checksum(bytes(n), n=1..40)", "dispatch_by_table(0..3)"};
  expect_close(calls, {"--target", "cortex-m0", "--target", "cortex-m3", "--target", "openmsp430"}, 0);
  expect_close({"checksum(bytes(40), 40)", "delay(300000)"}, {"--clock", "168MHz"}, 0);
}

TEST(Bound, KeepsAPragmaFromALoopThatItsConditionHides) {
  const std::string file = "tests/bound/firmware/hidden_loops.c";
  const Words calls{"in_macro()", "in_constant_macro()"}, options{"--target", "openmsp430"};
  const auto runs = ask("run", calls, options, file).results,
             bounds = ask("bound", calls, options, file).results;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    EXPECT_GE(bounds.at(i).bound.value().worst, runs.at(i).cycles->max) << calls[i];
  }
}

TEST(Bound, KeepsAPragmaFromLoopsThatOnlyLookLikeItsOwn) {
  const Words calls{"under_a_macro", "between_macros", "after_a_label", "inside_a_macro",
                    "recurs_inside", "recurs_after",   "interchanged"};
  const auto runs = ask("run", calls, {"--flags=-O3"}, misleading).results,
             bounds = ask("bound", calls, {"--flags=-O3", "--effort", "0"}, misleading).results;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (!bounds.at(i).bound) continue;
    EXPECT_GE(bounds[i].bound->worst, runs.at(i).cycles->max) << calls[i];
  }
  EXPECT_TRUE(bounds.back().bound);
}

TEST(Bound, CountsEveryRoundOfAWaitThatOnlyAnInterruptEnds) {
  EXPECT_GT(ask("bound", {"waits_for_an_interrupt"}, {}, misleading).results.at(0).bound.value().worst, 400U);
}

TEST(Bound, TellsApartTwoLoopsOnOneLine) {
  const std::string line = fmt::format("misleading_loops.c:{}", line_marked("one line", misleading));
  EXPECT_THROW(ask("bound", {"on_one_line"}, {"--loop-bound", line + "=2"}, misleading), std::runtime_error);
  const Words options{"--loop-bound", line + ":3=2", "--loop-bound", line + ":40=50"};
  EXPECT_GE(ask("bound", {"on_one_line"}, options, misleading).results.at(0).bound.value().worst,
            ask("run", {"on_one_line"}, {}, misleading).results.at(0).cycles->max);
}

TEST(Bound, DropsAPragmaThatTheArgumentsOutrun) {
  EXPECT_EQ(ask("bound", {"outrun(0..1000)"}, {}, misleading).results.at(0).bound.value().worst,
            ask("run", {"outrun(1000)"}, {}, misleading).results.at(0).cycles->max);
}

TEST(Bound, SummarisesLoopsThatAreTooLongToUnroll) {
  const auto results =
      ask("bound", {"delay(1000)", "delay(2000)", "delay(0..1000000000)", "nested_delay"}).results;
  const Cycles per_thousand = results[1].bound->worst - results[0].bound->worst;
  EXPECT_EQ(results[2].bound->worst, results[0].bound->worst + 999'999 * per_thousand);
  EXPECT_EQ(results[3].bound->best, results[3].bound->worst);
  EXPECT_EQ(results[3].bound->loops.at(0).iterations, 50'000U);
  EXPECT_GT(results[3].bound->loops.at(1).cycles, results[3].bound->worst * 0.99);
}

TEST(Bound, NeedsNoAnnotationForOrdinaryLoops) {
  const Words calls{"scale(any, 0..100)", "bit_length", "same_time", "product", "length_of(\"abc\")"};
  EXPECT_EQ(ask("bound", calls, {"--target", "cortex-m3", "--target", "openmsp430", "--effort", "0"}).status,
            0);
}

TEST(Bound, FollowsAStoreThatMayChangeALoopsLimit) {
  expect_close({"restarts(0..1)"}, {}, 0.1, {"--effort=0"});
}

TEST(Bound, NamesTheLineAndTheAnnotationThatIsMissing) {
  const std::vector<std::array<std::string, 3>> expected{{"poll", "poll", "_Pragma(\"loopbound"},
                                                         {"normalise", "normalise", "--loop-bound cases.c:"},
                                                         {"length_of(bytes(8))", "length", "loopbound"},
                                                         {"inner_annotated", "outer", "loopbound"},
                                                         {"height(&root)", "height", "--recursion height=N"},
                                                         {"dispatch", "dispatch", "--call-targets cases.c:"}};
  for (const auto& [call, mark, remedy] : expected) {
    SCOPED_TRACE(call);
    const Answer answer = ask("bound", {call});
    EXPECT_EQ(answer.status, 1);
    EXPECT_FALSE(answer.results[0].bound);
    EXPECT_EQ(answer.results[0].unbounded.at(0).at.line, line_marked(mark));
    EXPECT_THAT(answer.results[0].unbounded.at(0).remedy, HasSubstr(remedy));
  }
}

TEST(Bound, RefusesWhatAnAnnotationDoesNotCover) {
  const Words calls{"hides_a_loop", "inner_annotated", "delay(any)", "set_wait_states"};
  for (const auto& result : ask("bound", calls, {"--flags=-O0", "--flags=-O3", "--effort=0"}).results) {
    EXPECT_FALSE(result.bound) << result.call << " " << result.flags;
  }
}

TEST(Bound, UsesAnnotations) {
  expect_close({"annotated()"}, {"--flags=-O0", "--flags=-O2", "--flags=-Os"}, 0.02);
  expect_close({"annotated()"}, {"--flags=-O3 -funroll-loops"}, 10);
  const std::string targets = fmt::format("cases.c:{}=slow", line_marked("dispatch"));
  expect_close({"dispatch()"}, {}, 0.05, {"--call-targets", targets});
  expect_close({"height(&root)"}, {"--flags=-O1"}, 3, {"--recursion", "height=3"});
  const Answer polled =
      ask("bound", {"poll"}, {"--loop-bound", fmt::format("cases.c:{}=1000", line_marked("poll"))});
  EXPECT_THAT(polled.results[0].bound->assumptions, Contains(HasSubstr("at most 1000 times")));
  EXPECT_TRUE(polled.results[0].bound->loops.at(0).annotated);
}

TEST(Bound, KeepsAnAnnotatedLoopApartFromTheCountedOneThatBeginsWithIt) {
  const Answer answer = ask("bound", {"receive(bytes(64), 0..64)"},
                            {"--flags=-O2", "--flags=-Os", "--effort=0"}, "examples/bound/receive.c");
  EXPECT_EQ(answer.status, 0);
}

TEST(Bound, IgnoresAnAnnotationThatIsProvablyTooLow) {
  expect_close({"annotated_too_low(50)", "annotated_too_low(0..50)"}, {}, 0);
}

TEST(Bound, IgnoresPragmasInASourceThatIsNewerThanTheProgram) {
  const test::Scratch scratch;
  const std::string source = scratch.write("edited file.c", read_file(cases)), elf = scratch.path("old.elf");
  ASSERT_EQ(test::run_tickmark({"build", source, "--call", "annotated()", "-o", elf}).status, 0);
  EXPECT_EQ(ask("bound", {"annotated"}, {"--skip-startup"}, elf).status, 0);
  std::filesystem::last_write_time(source, std::filesystem::last_write_time(elf) + std::chrono::seconds(5));
  EXPECT_THAT(ask("bound", {"annotated"}, {"--skip-startup"}, elf).results[0].unbounded.at(0).remedy,
              HasSubstr("newer"));
}

TEST(Bound, ChecksBudgetsAndConstantTime) {
  const Answer proof = ask("bound", {"same_time(bytes(16), bytes(16))"}, {"--constant-time"});
  EXPECT_EQ(proof.status, 0);
  EXPECT_TRUE(proof.results[0].constant_time->proven);
  EXPECT_EQ(ask("bound", {"early_exit(bytes(16), bytes(16))"}, {"--constant-time"}).status, 1);
  const Cycles worst = proof.results[0].bound->worst;
  EXPECT_EQ(ask("bound", {proof.results[0].call}, {"--budget", std::to_string(worst)}).status, 0);
  EXPECT_EQ(ask("bound", {proof.results[0].call}, {"--budget", std::to_string(worst - 1)}).status, 1);
}

TEST(Bound, StandsBesideTheWorstThatWasFound) {
  const result::Result result = ask("worst", {"bit_length(0..1000)"}, {"--bound"}).results.at(0);
  EXPECT_EQ(result.bound->worst, result.cycles->max);
}

TEST(Bound, StopsAtItsTimeLimit) {
  const Answer answer =
      ask("bound", {"height(&root)"}, {"--flags=-O1", "--recursion", "height=60", "--time-limit", "0.1s"});
  EXPECT_EQ(answer.status, 1);
  EXPECT_THAT(answer.results[0].unbounded.at(0).problem, HasSubstr("time limit"));
}

TEST(Bound, RefusesBadOptions) {
  for (const Words& bad :
       {Words{"--loop-bound", "cases.c:3"}, {"--loop-bound", "cases.c:3=-1"}, {"--recursion", "nobody=3"}}) {
    const Finished finished = test::run_tickmark({"bound", cases, "--call", "poll", bad[0], bad[1]});
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, HasSubstr(bad[0]));
  }
}

}  // namespace
}  // namespace tickmark
