#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "program/program.hpp"
#include "sim/machine.hpp"

namespace tickmark::measure {

// Finds out which routines of our MSP430 library run, since another toolchain's would cost differently.
// Each has a breakpoint until its first call, so watching costs nothing. Other programs have none.
class HelperWatch {
 public:
  HelperWatch(sim::Machine& machine, const program::Program& program);  // Watches from now on.

  // Returns true if the stop was the watch's own, and the run should go on.
  bool absorb(const sim::Stop& stop);

  const std::set<std::string>& seen() const { return seen_; }

 private:
  sim::Machine& machine_;
  std::map<Address, std::string> waiting_;
  std::set<std::string> seen_;
};

// The routines of our library that a program holds, by their entry.
std::map<Address, std::string> helpers_of(const program::Program& program);

// Adds the sentence that says so, unless there are none.
void note_helpers(const std::set<std::string>& helpers, std::vector<std::string>& notes);

}  // namespace tickmark::measure
