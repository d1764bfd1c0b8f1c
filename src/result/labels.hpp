#pragma once

#include <string>
#include <vector>

#include "result/result.hpp"

namespace tickmark::result {

// For each result, only the settings in which the results differ. Each label is unique.
std::vector<std::string> short_labels(const Results& results);

// The same, but always beginning with the function's or benchmark's name.
std::vector<std::string> named_labels(const Results& results);

// Labels that stay the same when other results come and go, so that a history can be kept under them.
std::vector<std::string> stable_labels(const Results& results);

}  // namespace tickmark::result
