#pragma once

#include <map>
#include <string>

#include "measure/variant.hpp"
#include "support/results.hpp"

namespace tickmark::test {

inline std::string firmware(const std::string& name) { return "tests/library/firmware/" + name; }

// A program with a main, built as `tickmark sim` builds it.
inline measure::Variant build_program(const measure::Request& request, const std::string& target,
                                      const std::string& compiler, const std::string& flags) {
  const measure::Job job{&request, "", target, compiler, flags};
  toolchain::Build plan = measure::plan_build(job);
  plan.entry = "main";
  return measure::build_variant(job, plan);
}

inline result::Results measure_json(const Words& arguments, int status = 0,
                                    const std::string& command = "run") {
  return measured(Words{command} + arguments, status);
}

// Each result's cycles, input by input.
inline std::map<std::string, std::vector<Cycles>> counts_of(const result::Results& results) {
  std::map<std::string, std::vector<Cycles>> counts;
  for (const auto& result : results) {
    for (const auto& sample : result.samples) counts[result.name].push_back(sample.cycles);
  }
  return counts;
}

}  // namespace tickmark::test
