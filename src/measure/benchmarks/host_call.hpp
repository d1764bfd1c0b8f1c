#pragma once

#include <filesystem>
#include <vector>

#include "measure/call/inputs.hpp"

namespace tickmark::measure::benchmarks {

// Turns a --call into a benchmark for the host. The types of the arguments come from a build for the default
// chip, so the inputs are those that the chip would get.
class HostCall {
 public:
  explicit HostCall(const Job& job);  // Throws InputError.

  // The job's files, with a benchmark added to the one that defines the function.
  std::vector<std::filesystem::path> write_sources(const std::filesystem::path& folder) const;

  // Puts the call's name and arguments in place of the benchmark's.
  void describe(result::Result& result) const;

 private:
  std::string benchmark(bool is_cpp) const;

  Variant variant_;
  Call call_;
  Inputs inputs_;
};

}  // namespace tickmark::measure::benchmarks
