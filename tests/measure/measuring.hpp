#pragma once

#include "support/results.hpp"

namespace tickmark::test {

inline const std::string calls_c = "tests/measure/firmware/calls.c",
                         calls_cpp = "tests/measure/firmware/calls.cpp",
                         needles_c = "tests/measure/firmware/needles.c", fut_c = "examples/fpu/fut.c";

inline Words returned(const result::Results& results) {
  Words values;
  for (const auto& result : results) {
    for (const auto& sample : result.samples)
      values.push_back(sample.returned ? result::to_text(*sample.returned) : "");
  }
  return values;
}

}  // namespace tickmark::test
