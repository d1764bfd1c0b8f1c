// --target host: the same benchmarks, compiled for this machine and timed by its TSC.

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "measure/backend.hpp"
#include "measure/benchmarks/firmware.hpp"
#include "measure/benchmarks/host_call.hpp"
#include "measure/benchmarks/log.hpp"
#include "measure/sweep/tally.hpp"
#include "toolchain/recipe.hpp"
#include "toolchain/sources.hpp"
#include "toolchain/tools.hpp"

namespace tickmark::measure {
namespace {

namespace fs = std::filesystem;
using toolchain::Language;

constexpr unsigned usual_repeats = 101, most_repeats = 10'000;
constexpr Cycles shortest_resolved = 50;          // Some TSCs step by 25 ticks or more.
constexpr Cycles ticks_a_second = 2'000'000'000;  // Roughly; it only turns --max-cycles into a time limit.

#ifdef __x86_64__
constexpr bool has_tsc = true;
#else
constexpr bool has_tsc = false;
#endif

void check(const Request& request) {
  if (!has_tsc) throw InputError("--target host needs the time-stamp counter of an x86-64 machine");
  if (!request.allow_host_files)
    throw InputError("--target host runs code on this machine, which is not allowed here");
  if (!request.timer.empty() && request.timer != "tsc") {
    throw InputError("the counter {} is absent on the host; leave out --timer", request.timer);
  }
  if (request.repeat > most_repeats) throw InputError("--repeat can be at most {} on the host", most_repeats);
  const bool on_board = !request.board.probe.empty() || !request.board.serial.empty();
  if (on_board || !request.interrupt.empty() || request.constant_time || request.alignments) {
    throw InputError(
        "--probe, --serial, --interrupt, --constant-time and --alignments need a chip as the target, not the "
        "host");
  }
  if (std::ranges::any_of(request.files, program::is_linked_elf)) {
    throw InputError(
        "--target host compiles for this machine, so it needs the sources, not a linked program");
  }
}

// The spread of the middle half of an input's repeats.
Cycles noise_of(std::vector<Cycles> repeats) {
  std::ranges::sort(repeats);
  return repeats.empty() ? 0 : repeats[repeats.size() * 3 / 4] - repeats[repeats.size() / 4];
}

// A host's slowest repeat shows only what else it was doing, so the statistics are over the inputs' medians.
result::Result over_medians(result::Result all, result::Result medians) {
  std::uint64_t noisy = 0, unresolved = 0;
  Cycles most_noise = 0;
  for (const result::Sample& sample : all.samples) {
    add_sample(medians, {.args = sample.args, .cycles = sample.cycles, .index = sample.index}, false);
    const Cycles noise = noise_of(sample.repeats);
    most_noise = std::max(most_noise, noise);
    const bool brief = sample.cycles < shortest_resolved;
    unresolved += brief;
    noisy += !brief && noise * 20 > sample.cycles;
  }
  for (auto& fault : all.faults) add_fault(medians, std::move(fault));
  medians.samples = std::move(all.samples);
  medians.exhaustive = all.exhaustive;
  summarise(medians);
  medians.notes.emplace_back(
      "These are ticks of this machine's TSC, each input's median. They are noisy and vary with its clock "
      "and "
      "load, and say nothing of a microcontroller's cycles.");
  if (noisy != 0) {
    medians.notes.push_back(
        fmt::format("The noise is over 5% for {} of {} inputs: the middle half of the repeats spans up to {} "
                    "ticks. Measure a "
                    "longer region, on an idle machine.",
                    noisy, medians.samples.size(), most_noise));
  }
  if (unresolved != 0) {
    medians.notes.emplace_back(
        fmt::format("A count under {} is lost in the TSC's steps and noise. The region is too short, or was "
                    "optimised away.",
                    shortest_resolved));
  }
  return medians;
}

class HostBackend final : public Backend {
 public:
  Variant build(const Job& job) const override {
    check(*job.request);
    Variant variant{job};
    variant.chip.name = "host";
    return variant;
  }

  result::Results measure(const Variant& variant) override {
    const Job& job = variant.job;
    const Request& request = variant.request();
    const InterruptScope interrupts;
    const TemporaryDirectory folder;
    std::vector<fs::path> files = request.files;
    std::optional<benchmarks::HostCall> call;
    if (!job.call.empty()) files = call.emplace(job).write_sources(folder.path());
    const auto compiler = toolchain::find_compiler(job.compiler, "cc");
    const fs::path program = compile(job, compiler, files, folder.path());

    result::Results results = run(request, program, call ? "tickmark_call" : request.filter);
    for (result::Result& result : results) {
      if (call) call->describe(result);
      result::Result blank{.name = result.name,
                           .call = job.call,
                           .target = "host",
                           .flags = job.flags,
                           .backend = "host",
                           .timer = "tsc",
                           .budget = request.budget,
                           .evidence = "measured on this machine",
                           .provenance = {.compiler = toolchain::version_of(compiler.path)}};
      if (result.inputs > result::max_samples) {
        throw InputError("{} has more than {} inputs, which is the most that the host measures", result.name,
                         result::max_samples);
      }
      result = over_medians(std::move(result), std::move(blank));
    }
    return results;
  }

 private:
  static fs::path compile(const Job& job, const toolchain::Compiler& compiler, std::vector<fs::path> files,
                          const fs::path& folder) {
    const Request& request = *job.request;
    const bool has_cpp = std::ranges::count(files, Language::cpp, toolchain::language_of) != 0;
    files.push_back(folder / (has_cpp ? "runner.cpp" : "runner.c"));
    write_file(files.back(), "#include <native.h>\n");
    Words command{compiler.path, "-O2", "-g"};
    command += request.common_flags;
    command += split_words(job.flags);
    command += {"-isystem",
                data_directory() / "include",
                "-idirafter",
                benchmarks::runtime_file(""),
                "-DTICKMARK_HOSTED=1",
                "-DTICKMARK_HOSTS_COUNTER=TICKMARK_TSC",
                fmt::format("-DTICKMARK_MAX_REPEATS={}", request.repeat.value_or(usual_repeats))};
    for (const auto& file : files) command.push_back(fs::absolute(file));
    if (has_cpp) command.emplace_back("-lstdc++");
    log(request, toolchain::run_tool(command += {"-lm", "-o", folder / "program"}).err);
    return folder / "program";
  }

  static result::Results run(const Request& request, const fs::path& program, const std::string& filter) {
    const fs::path report = program.parent_path() / "report";
    write_file(report, "");
    const auto seconds = std::min<Cycles>(request.max_cycles / ticks_a_second + 1, 10'000) *
                         (request.repeat.value_or(usual_repeats) / 10 + 1);
    const Finished finished = run_process({program, report, std::to_string(seconds), filter});
    constexpr std::size_t shown_output = 1 << 12;
    log(request, (finished.out + finished.err).substr(0, shown_output));
    const std::string text = read_file(report);
    if (text.empty()) {
      throw RunError(
          "the program ended with status {} before its first benchmark. If it has a main, that must call "
          "tickmark_print_all()",
          finished.status);
    }
    if (text.find("end benchmarks=0 ") != text.npos) {
      throw InputError("there is no benchmark{}; write some with tickmark.h, or use --call",
                       filter.empty() ? "" : " with '" + filter + "' in its name");
    }
    benchmarks::LogReader reader;
    reader.feed(text);
    return reader.results();
  }
};

}  // namespace

std::unique_ptr<Backend> make_host_backend(const Job&) { return std::make_unique<HostBackend>(); }

}  // namespace tickmark::measure
