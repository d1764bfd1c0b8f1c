#pragma once

#include "measure/machine/prepared.hpp"
#include "result/result.hpp"

namespace tickmark::measure {

struct Found {
  result::Result result;
  Input slowest, fastest;  // If any input returned.
};

// Looks for the slowest and fastest inputs, within the request's tries or time. Unless the time ends it, the
// same seed gives the same result, with or without a checkpoint in between.
Found search(PreparedMachine& prepared);

}  // namespace tickmark::measure
