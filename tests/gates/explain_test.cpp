#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "support/results.hpp"
#include "support/shared.hpp"

namespace tickmark {
namespace {

using result::Explanation;
using testing::ContainsRegex;
using testing::HasSubstr;

constexpr const char* program = "tests/gates/firmware/mixed.c";

Cycles sum(const auto& items, auto cycles) {
  Cycles total = 0;
  for (const auto& item : items) total += item.*cycles;
  return total;
}

const Explanation::Function& function_named(const Explanation& explanation, const std::string& name) {
  const auto found = std::ranges::find(explanation.functions, name, &Explanation::Function::name);
  if (found == explanation.functions.end()) throw std::runtime_error(name + " is not listed");
  return *found;
}

void expect_to_add_up(const Explanation& explanation, Cycles cycles) {
  const auto reason_cycles = &result::Reasons::value_type::second;
  EXPECT_EQ(explanation.cycles, cycles);
  EXPECT_EQ(sum(explanation.instructions, &Explanation::Instruction::cycles), cycles);
  EXPECT_EQ(sum(explanation.lines, &Explanation::Line::cycles), cycles);
  EXPECT_EQ(sum(explanation.functions, &Explanation::Function::self), cycles);
  EXPECT_EQ(sum(explanation.reasons, reason_cycles), cycles);
  EXPECT_EQ(explanation.frames.at(0).total, cycles);
  for (const auto& instruction : explanation.instructions)
    EXPECT_EQ(sum(instruction.reasons, reason_cycles), instruction.cycles);
  for (const auto& function : explanation.functions) EXPECT_LE(function.total, cycles) << function.name;
}

class EveryCore : public testing::TestWithParam<const char*> {};

TEST_P(EveryCore, ExplainsExactlyTheCyclesThatRunCounts) {
  const auto seed = test::setting("TICKMARK_TEST_SEED", 1);
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  std::mt19937 random(seed + std::hash<std::string>{}(GetParam()));
  const test::Scratch scratch;
  const auto options = split_words(GetParam());
  const Words levels{"-O0", "-Os", "-O2", "-O3"};
  Words build{"build",
              program,
              "--call",
              "mixed",
              "--flags=" + levels[random() % 4],
              "-o",
              scratch.path("mixed.elf")};
  ASSERT_EQ(test::run_tickmark(build += options).status, 0);

  Words inputs{scratch.path("mixed.elf")};
  for (auto round = test::setting("TICKMARK_TEST_ROUNDS", 6); round > 0; --round) {
    inputs += {"--call", fmt::format("mixed({}, {})", random() % 30'000, random() % 300)};
  }
  inputs += options;
  const auto with_inputs = [&](Words command) { return test::measured(command += inputs); };
  const auto counted = with_inputs({"run"}), explained = with_inputs({"explain"});
  const auto interpreted = with_inputs({"explain", "--engine", "interpreter"});
  ASSERT_EQ(explained.size(), counted.size());
  for (std::size_t i = 0; i < counted.size(); ++i) {
    SCOPED_TRACE(counted[i].call);
    expect_to_add_up(explained[i].explanations.at(0), counted[i].cycles.value().max);
    EXPECT_TRUE(explained[i].explanations == interpreted.at(i).explanations) << "the engines differ";
  }
}

INSTANTIATE_TEST_SUITE_P(Explain, EveryCore,
                         testing::Values("--target cortex-m0", "--target cortex-m0plus", "--target stm32f100",
                                         "--target cortex-m4", "--target stm32f407 --clock 168MHz",
                                         "--target openmsp430", "--target msp430f1611"));

TEST(Explain, CountsRecursionOnceAndSeesTailCalls) {
  const auto results = test::measured({"explain", program, "--call", "wrapper(12)"});
  const auto& explanation = results.at(0).explanations.at(0);
  const auto& tree = function_named(explanation, "tree");
  EXPECT_EQ(tree.calls, 465U);
  EXPECT_EQ(tree.total, tree.self);
  EXPECT_EQ(function_named(explanation, "wrapper").total,
            function_named(explanation, "wrapper").self + tree.total);
}

TEST(Explain, ShowsWhereTheSlowInputLoses) {
  for (const char* calls :
       {"--call 'quotient({3, 2000000000})'", "--call 'quotient(3)' --call 'quotient(2000000000)'"}) {
    Words command{"explain", program};
    const auto text = test::run_tickmark(command += split_words(calls)).out;
    EXPECT_THAT(text, ContainsRegex("Where quotient.2000000000. loses [0-9]+ cycles to quotient.3."));
    EXPECT_THAT(text, ContainsRegex("return x / divisor;[^\n]*\n(.*\n)*[^\n]*udiv [^\n]*[0-9]+ divide"));
  }
}

TEST(Explain, CoversWholeFirmware) {
  const auto results = test::measured({"explain", program});
  const auto simulated = test::run_tickmark({"sim", program});
  const auto& explanation = results.at(0).explanations.at(0);
  EXPECT_THAT(simulated.err, HasSubstr(fmt::format("after {} cycles", explanation.cycles)));
  expect_to_add_up(explanation, results[0].cycles.value().max);
  EXPECT_EQ(function_named(explanation, "main").calls, 1U);
}

TEST(Explain, CoversBenchmarkFiles) {
  const auto explained = test::measured({"explain", "tests/gates/firmware/benchmark.c"});
  const auto counted = test::measured({"run", "tests/gates/firmware/benchmark.c"});
  expect_to_add_up(explained.at(0).explanations.at(0), counted.at(0).cycles.value().max);
  expect_to_add_up(explained.at(0).explanations.at(1), counted.at(0).cycles.value().min);
}

TEST(Explain, ExportsWhatCallgrindAnnotateReads) {
  if (!find_program("callgrind_annotate")) GTEST_SKIP() << "valgrind is not installed";
  const test::Scratch scratch;
  const auto file = scratch.path("callgrind.out");
  const auto results = test::measured({"explain", program, "--call", "wrapper(3)"});
  ASSERT_EQ(test::run_tickmark({"explain", program, "--call", "wrapper(3)", "-o", file}).status, 0);
  const auto annotated = run_process({"callgrind_annotate", "--show=Cycles", "--threshold=100", file});
  EXPECT_EQ(annotated.err, "");
  EXPECT_THAT(annotated.out,
              ContainsRegex(fmt::format("\n{} .*PROGRAM TOTALS", results.at(0).cycles.value().max)));
  EXPECT_THAT(annotated.out,
              ContainsRegex(fmt::format("{} [^\n]*mixed.c:tree",
                                        function_named(results[0].explanations.at(0), "tree").self)));
}

TEST(HtmlReport, DrawsItsPlotsAndListingInABrowser) {
  if (!find_program("chromium")) GTEST_SKIP() << "chromium is not installed";
  const test::Scratch scratch;
  const auto source =
      scratch.write("markup.c", "int f(int x) { return 1000 / x; } /* </script><img src=x> */\n");
  const auto page = scratch.path("report.html");
  ASSERT_EQ(
      test::run_tickmark({"run", source, "--call", "f(1..50)", "--flags=-O0", "--flags=-O2", "-o", page})
          .status,
      0);
  const auto browser =
      run_process({"chromium", "--headless", "--no-sandbox", "--disable-background-networking",
                   "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + scratch.path("profile"),
                   "--dump-dom", "file://" + page});
  const auto shown = browser.out.substr(0, browser.out.find("</main>"));
  for (const char* part : {"aria-label=\"Cycles over inputs\"", "aria-label=\"Histogram\"",
                           "aria-label=\"Max cycles\"", " divide</span>", "&lt;img src=x&gt;"}) {
    EXPECT_THAT(shown, HasSubstr(part));
  }
}

}  // namespace
}  // namespace tickmark
