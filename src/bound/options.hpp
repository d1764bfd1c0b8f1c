#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace tickmark::bound {

// What the user tells the analysis, in the text of the options of the same names.
struct Options {
  std::vector<std::string> loop_bounds;   // PLACE=ROUNDS
  std::vector<std::string> recursion;     // FUNCTION=DEPTH
  std::vector<std::string> call_targets;  // PLACE=FUNCTION,...

  std::chrono::duration<double> time_limit{50};  // Counted in work.
  double effort = 1;  // Scales the work that goes into unrolling loops and tightening a bound.
};

}  // namespace tickmark::bound
