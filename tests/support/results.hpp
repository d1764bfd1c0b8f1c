#pragma once

#include <gmock/gmock.h>

#include "result/json.hpp"
#include "support/command.hpp"

// For tests that run the built program, and link the result layer.
namespace tickmark::test {

inline Words operator+(Words first, const Words& second) { return first += second; }

inline result::Results measured(const Words& arguments, int status = 0) {
  const Finished finished = run_tickmark(arguments + Words{"--format", "json"});
  EXPECT_EQ(finished.status, status) << join_words(arguments) << '\n' << finished.err;
  return result::parse_results(finished.out, "the output");
}

inline void expect_refusal(const Words& arguments, const std::string& phrase, int status = 2) {
  const Finished finished = run_tickmark(arguments);
  EXPECT_EQ(finished.status, status) << join_words(arguments);
  EXPECT_THAT(finished.err, testing::HasSubstr(phrase));
}

}  // namespace tickmark::test
