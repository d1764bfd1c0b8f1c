#include "measure/variant.hpp"

#include <algorithm>
#include <mutex>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "measure/call/call.hpp"
#include "toolchain/object_store.hpp"

namespace tickmark::measure {
namespace {

using program::Isa;

constexpr std::size_t max_variants = 4096;

const Words& or_default(const Words& words) {
  static const Words one_default{""};
  return words.empty() ? one_default : words;
}

void add_new(Words& names, const Words& more) {
  for (const auto& name : more) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
}

Isa isa_of(target::Core core) {
  if (target::is_msp430(core)) return Isa::msp430;
  return target::is_armv6m(core) ? Isa::armv6m : core == target::Core::cortex_m3 ? Isa::armv7m : Isa::armv7em;
}

std::string_view cores_of(Isa isa) {
  switch (isa) {
    case Isa::armv6m: return "a Cortex-M0 or M0+";
    case Isa::armv7m: return "a Cortex-M3";
    case Isa::armv7em: return "a Cortex-M4";
    case Isa::arm_unspecified: return "a Cortex-M";
    case Isa::msp430: return "an MSP430";
  }
  return {};
}

// A named target may run code for a smaller core, as chips do; code for a larger one faults there.
void check_elf(const Variant& variant) {
  const program::Program& program = variant.program();
  const Isa built_for = program.isa(), offered = isa_of(variant.chip.core);
  const bool foreign = (built_for == Isa::msp430) != (offered == Isa::msp430);
  if (foreign || (variant.job.target.empty() && built_for != offered && built_for != Isa::arm_unspecified)) {
    throw InputError(
        "{} is built for {}, but {} has {}; choose its chip with --target (see `tickmark targets`)",
        program.name(), cores_of(built_for), variant.chip.name, cores_of(offered));
  }
}

void refuse_build_options(const Job& job, const std::string& elf) {
  const Request& request = *job.request;
  const toolchain::Placement& placement = request.placement;
  if (request.files.size() > 1) throw InputError("{} is a linked program, so it must be the only file", elf);
  if (!job.flags.empty() || !job.compiler.empty() || !request.common_flags.empty() || request.alignments ||
      !(placement.code + placement.stack).empty()) {
    throw InputError(
        "{} is already linked; --flags, --cc, -I, -D, --code-in, --stack-in and --alignments need its "
        "sources",
        elf);
  }
}

}  // namespace

std::vector<Job> jobs_of(const Request& request) {
  std::vector<Job> jobs;
  for (const auto& call : or_default(request.calls)) {
    for (const auto& target : or_default(request.targets)) {
      for (const auto& compiler : or_default(request.compilers)) {
        for (const auto& flags : or_default(request.flags)) {
          if (jobs.size() == max_variants) {
            throw InputError(
                "--call, --target, --cc and --flags make more than {} combinations; split them over several "
                "runs",
                max_variants);
          }
          jobs.push_back({&request, call, target, compiler, flags});
        }
      }
    }
  }
  return jobs;
}

toolchain::Build plan_build(const Job& job) {
  const Request& request = *job.request;
  toolchain::Build plan{.chip = target::load_chip(job.target.empty() ? default_target : job.target),
                        .files = request.files,
                        .compiler = job.compiler,
                        .flags = request.common_flags,
                        .file_flags = request.file_flags,
                        .placement = request.placement,
                        .threads = request.threads()};
  if (request.clock_hz) plan.chip = target::at_clock(plan.chip, *request.clock_hz);
  plan.flags += split_words(job.flags);
  Words expressions = request.setup;
  if (!job.call.empty()) expressions.insert(expressions.begin(), job.call);
  for (const auto& expression : expressions) {
    add_new(plan.keep, names_in(expression));
    add_new(plan.constants, constants_in(expression));
  }
  if (!request.interrupt.empty()) add_new(plan.keep, {request.interrupt});
  return plan;
}

Variant build_variant(const Job& job, const toolchain::Build& plan) {
  const Request& request = *job.request;
  Variant variant{job, plan.chip, plan.placement};
  const auto elf = std::ranges::find_if(request.files, program::is_linked_elf);
  variant.users_elf = elf != request.files.end();
  if (!variant.users_elf) {
    variant.built = toolchain::build(plan);
    log(request, variant.built.warnings);
    return variant;
  }
  variant.built.program = toolchain::ObjectStore::shared()->read(*elf);
  variant.built.compiler = variant.program().compiler();
  refuse_build_options(job, *elf);
  check_elf(variant);
  return variant;
}

std::vector<Variant> build_variants(const Request& request) {
  const std::vector<Job> jobs = jobs_of(request);
  std::vector<Variant> variants(jobs.size());
  run_in_parallel(jobs.size(), request.threads(),
                  [&](std::size_t i) { variants[i] = build_variant(jobs[i]); });
  return variants;
}

void log(const Request& request, std::string_view text) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (request.log && !text.empty()) request.log(text);
}

std::string timing_model_of(const target::Chip& chip) {
  if (chip.users_text.empty()) return TICKMARK_TIMING_MODEL;
  return fmt::format("{}+{:.8}", TICKMARK_TIMING_MODEL, program::sha256(chip.users_text));
}

result::Result blank_result(const Variant& variant, const std::string& name) {
  return {.name = name,
          .call = variant.job.call,
          .target = variant.chip.name,
          .flags = variant.job.flags,
          .budget = variant.request().budget,
          .evidence = target::evidence_of(variant.chip),
          .provenance = {.compiler = variant.built.compiler,
                         .clock_hz = variant.chip.settings.clock_hz,
                         .wait_states = variant.chip.settings.wait_states,
                         .elf_sha256 = variant.program().sha256(),
                         .timing_model = timing_model_of(variant.chip)}};
}

std::string short_path(const std::string& file) {
  const auto relative = std::filesystem::path(file).lexically_relative(std::filesystem::current_path());
  return relative.empty() || *relative.begin() == ".." ? file : relative.string();
}

result::Location locate(const program::Program& program, Address address) {
  const program::SourceLine line = program.lines_at(address).front();
  return {address, line.function, short_path(line.file), line.line};
}

}  // namespace tickmark::measure
