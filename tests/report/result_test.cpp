#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "base/error.hpp"
#include "result/comparison.hpp"
#include "result/json.hpp"
#include "result/labels.hpp"
#include "result/significance.hpp"
#include "samples.hpp"
#include "support/shared.hpp"

namespace tickmark::result {
namespace {

using test::constant;
using test::sweep;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Statistics, TakeTheLowerMiddleValue) {
  EXPECT_EQ(statistics_of({{10, 2}, {20, 1}, {40, 1}}), (Statistics{10, 10, 20.0, 40}));
  EXPECT_EQ(statistics_of({{10, 1}, {20, 1}, {40, 1}})->median, 20U);
  EXPECT_EQ(statistics_of({}), std::nullopt);
}

TEST(Statistics, SumPast64Bits) { EXPECT_EQ(statistics_of({{10'000'000'000, 1ULL << 40}})->mean, 1e10); }

TEST(Values, AreWrittenAsJsonCanHoldThem) {
  EXPECT_EQ(to_text(value_of(0.1F)), "0.1");
  EXPECT_EQ(to_text(value_of(2.0)), "2.0");
  EXPECT_EQ(value_of(-INFINITY), Value("-inf"));
  EXPECT_EQ(value_of(Bytes{0x00, 0xFF}), Value("hex(00ff)"));
}

TEST(Json, RoundTripsEveryField) {
  const Results results{test::everything("a \"b\" \\ é\n"), constant("g", 3)};
  EXPECT_EQ(parse_results(to_json(results), "text"), results);
}

TEST(Json, HasTheDocumentedShape) {
  auto result = constant("fut", 14);
  result.worst->returned = result.samples[0].returned = std::int64_t{-3};
  result.worst->index = 5;
  const auto json = to_json({result});
  EXPECT_THAT(json, HasSubstr(R"("cycles": {"min": 14, "median": 14, "mean": 14.0, "max": 14})"));
  EXPECT_THAT(json, HasSubstr(R"("worst": {"args": [0], "cycles": 14})"));
  EXPECT_THAT(json, HasSubstr(R"("histogram": [[14, 1]])"));
  EXPECT_THAT(json, HasSubstr(R"({"args": [0], "cycles": 14, "returned": -3})"));
  EXPECT_THAT(json, HasSubstr(R"("stack_bytes": 0)"));
  EXPECT_THAT(json, Not(HasSubstr("faults")));
}

TEST(Json, ReadsAFileWithAByteOrderMark) {
  const Results results{constant("f", 3)};
  EXPECT_EQ(parse_results("\xEF\xBB\xBF" + to_json(results) + "\r\n", "text"), results);
}

TEST(Json, NamesWhatIsWrongWithAFile) {
  const auto shard_without = [](auto remove) {
    Result result = test::constant("f", 3);
    result.shard = Shard{};
    remove(result);
    return to_json(Results{result});
  };
  const std::pair<std::string, const char*> cases[]{
      {"", "old.json is damaged"},
      {R"({"schema": 1, "results": [)", "stops being JSON at byte 26"},
      {"[]", "the whole should be an object"},
      {R"({"schema": 2, "results": 7})", "schema 2, which is newer"},
      {R"({"schema": 1, "cases": []})", "results is missing"},
      {R"({"schema": 1, "results": [{"name": "f", "cycles": {"min": -1}}]})",
       "results[0].cycles.min should be"},
      {R"({"schema": 1, "results": [{"name": "f", "histogram": [[1, 1]]}]})", "results[0].cycles is missing"},
      {shard_without([](Result& result) { result.best.reset(); }), "results[0].best is missing"},
      {shard_without([](Result& result) { result.histogram.clear(); }), "results[0].histogram is missing"},
      {R"({"schema": 1e999})", "too large"},
      {std::string(100'000, '[') + std::string(100'000, ']'), "nested more than 64 deep"},
  };
  for (const auto& [text, message] : cases) {
    const auto parse = [&text = text] { parse_results(text, "old.json"); };
    EXPECT_THAT(parse, testing::ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

Result with_flags(Result result, const std::string& flags) {
  result.flags = flags;
  return result;
}

TEST(Labels, ShowOnlyWhatDiffers) {
  const Results results{with_flags(constant("f", 1), "-O1"), with_flags(constant("f", 1), "-O3")};
  EXPECT_THAT(short_labels(results), ElementsAre("-O1", "-O3"));
  EXPECT_EQ(describe(results[1], results), "f -O3");
  EXPECT_THAT(short_labels({constant("f", 1), constant("f", 1)}), ElementsAre("f", "f #2"));
}

TEST(Labels, ForAHistoryDoNotDependOnTheOtherResults) {
  const auto result = constant("f", 1);
  EXPECT_EQ(stable_labels({result})[0], stable_labels({result, with_flags(constant("g", 1), "-Os")})[0]);
}

TEST(ExitCode, PutsFaultsBeforeFailedChecks) {
  auto result = constant("f", 10);
  result.budget = 10;
  EXPECT_EQ(exit_code({result}), 0);
  result.bound = {.best = 10, .worst = 11};
  EXPECT_EQ(exit_code({result}), 1);
  result.faults.emplace_back();
  EXPECT_EQ(exit_code({result}), 3);
}

Change gate(const Result& before, const Result& after, const char* limit = "0") {
  return compare({before}, {after}, parse_tolerance(limit)).changes.at(0);
}

TEST(Compare, FailsOnlyPastTheLimit) {
  EXPECT_FALSE(gate(constant("f", 100), constant("f", 102), "2%").failed);
  EXPECT_TRUE(gate(constant("f", 100), constant("f", 103), "2%").failed);
  EXPECT_FALSE(gate(constant("f", 10), constant("f", 15), "5").failed);
  EXPECT_TRUE(gate(constant("f", 1'000'000'000), constant("f", 1'000'000'001)).failed);
  EXPECT_EQ(gate(constant("f", 100), constant("f", 99)).verdict, Verdict::faster);
  EXPECT_FALSE(compare({constant("f", 1)}, {constant("f", 2)}, {}).failed);
}

TEST(Compare, RefusesALimitThatIsNone) {
  for (const char* text : {"", "%", "-1%", "2 percent", "nan"})
    EXPECT_THROW(parse_tolerance(text), InputError) << text;
}

TEST(Compare, SeesOneSlowerInputBelowTheMaximum) {
  const auto before = sweep("f", 100, [](std::int64_t input) { return 10 + input; });
  EXPECT_TRUE(
      gate(before, sweep("f", 100, [](std::int64_t input) { return 10 + input + (input == 3); })).failed);
}

TEST(Compare, FailsWhatVanishedOrBroke) {
  const auto comparison =
      compare({constant("f", 1), constant("g", 1)}, {constant("f", 1), constant("h", 1)}, Tolerance{});
  ASSERT_EQ(comparison.changes.size(), 3U);
  EXPECT_EQ(comparison.changes[1].verdict, Verdict::added);
  EXPECT_EQ(comparison.changes[2].verdict, Verdict::vanished);
  EXPECT_TRUE(comparison.failed);

  auto faulting = constant("f", 1);
  faulting.faults.emplace_back();
  EXPECT_TRUE(gate(constant("f", 9), faulting).failed);
}

TEST(Compare, MatchesVariantsInAnyOrderAndPointsOutWhatChanged) {
  const auto small = with_flags(constant("f", 20), "-Os");
  auto fast = with_flags(constant("f", 10), "-O3");
  const Results before{small, fast};
  fast.provenance.compiler = "gcc 13";
  const auto comparison = compare(before, {fast, small}, Tolerance{});
  EXPECT_FALSE(comparison.failed);
  EXPECT_THAT(comparison.changes[0].differences, ElementsAre("compiler changed from gcc 12 to gcc 13"));
}

Result on_board(Result result) {
  result.backend = "probe";
  return result;
}

Result repeats(const Histogram& histogram) {
  return {.name = "f", .backend = "host", .cycles = statistics_of(histogram), .histogram = histogram};
}

TEST(Significance, AgreesWithTheNormalApproximationOfTheUTest) {
  // U = 27.5 of 36, with ties of 3, 4, 3 and 2: z = 9.5 / sqrt(3 * (13 - 114 / 132)).
  const auto p = shift_probability(repeats({{1, 3}, {2, 1}, {3, 2}}), repeats({{2, 3}, {3, 1}, {4, 2}}));
  EXPECT_NEAR(p.value(), std::erfc(9.5 / std::sqrt(3 * (13 - 114.0 / 132)) / std::sqrt(2)), 1e-12);
}

TEST(Significance, TellsAShiftFromNoise) {
  const auto seed = test::setting("TICKMARK_TEST_SEED", 1);
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  std::mt19937_64 random(seed);
  // The spread between inputs is far larger than the noise and the shift.
  const auto measure = [&](Cycles shift) {
    return on_board(sweep("f", 100, [&](std::int64_t input) { return 100 * input + shift + random() % 5; }));
  };
  int false_alarms = 0, found = 0;
  for (int round = 0; round < 100; ++round) {
    false_alarms += gate(measure(0), measure(0)).failed;
    found += gate(measure(0), measure(5)).failed;
  }
  EXPECT_LE(false_alarms, 4);
  EXPECT_EQ(found, 100);
}

TEST(Significance, HidesNothingThatItCannotJudge) {
  EXPECT_TRUE(gate(on_board(constant("f", 100)), on_board(constant("f", 101))).failed);
  const auto steady = on_board(sweep("f", 100, [](std::int64_t) { return 50; }));
  EXPECT_TRUE(gate(steady, on_board(sweep("f", 100, [](std::int64_t input) { return input == 7 ? 90 : 50; })))
                  .failed);
}

}  // namespace
}  // namespace tickmark::result
