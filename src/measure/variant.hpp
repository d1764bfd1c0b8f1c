#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "measure/request.hpp"
#include "program/program.hpp"
#include "result/result.hpp"
#include "target/chip.hpp"
#include "toolchain/toolchain.hpp"

namespace tickmark::measure {

// One combination of a request's calls, targets, compilers and flags. The request outlives it.
struct Job {
  const Request* request = nullptr;
  std::string call;  // Empty without --call.
  std::string target, compiler, flags;
};

std::vector<Job> jobs_of(const Request& request);  // In the order of their results.

// One program on one chip.
struct Variant {
  Job job;
  target::Chip chip;  // At the requested clock.
  toolchain::Placement placement;
  toolchain::Built built;
  bool users_elf = false;

  const Request& request() const { return *job.request; }
  const program::Program& program() const { return *built.program; }
};

// How a job is built, keeping what its call, --setup and --interrupt name. A backend may change the plan
// before it builds: more files, flags, another placement or an entry point.
toolchain::Build plan_build(const Job& job);

// Builds, or reads the user's linked ELF and checks it against the chip. Throws InputError.
Variant build_variant(const Job& job, const toolchain::Build& plan);
inline Variant build_variant(const Job& job) { return build_variant(job, plan_build(job)); }

// The variant of each job, built in parallel.
std::vector<Variant> build_variants(const Request& request);

// A digest of the timing rules and chip files, the user's own included.
std::string timing_model_of(const target::Chip& chip);

// A result with all that is known before measuring: call, target, flags, budget, evidence and provenance.
result::Result blank_result(const Variant& variant, const std::string& name);

void log(const Request& request, std::string_view text);

std::string short_path(const std::string& file);  // Relative, if it lies under the working folder.
result::Location locate(const program::Program& program, Address address);

}  // namespace tickmark::measure
