#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/parallel.hpp"
#include "base/process.hpp"
#include "base/types.hpp"
#include "bound/options.hpp"
#include "sim/machine.hpp"
#include "toolchain/toolchain.hpp"

namespace tickmark::measure {

constexpr const char* default_target = "stm32f407";

// Stands in for a peripheral register.
struct Stub {
  AddressRange range;
  std::uint32_t value = 0;
};

struct Progress {
  std::string_view name;
  std::uint64_t done = 0, total = 0;  // In inputs. The total is 0 if it is not known.
};

struct BoardRequest {
  std::string probe, serial;
  unsigned baud = 115'200;
  bool flash = false, attach = false, against_simulator = false;
};

struct SearchRequest {
  bool exhaustive = false;
  bool bound = false;  // Adds the static bound.
  std::optional<std::uint64_t> tries;
  std::optional<std::chrono::duration<double>> time;
  unsigned shard = 1, shards = 0;  // No shards: the whole sweep.
  std::filesystem::path checkpoint;
};

// What a user asks for, through any front end. Members follow the command line's options.
struct Request {
  std::vector<std::filesystem::path> files;

  // Every combination of these is measured. An empty list stands for the default.
  std::vector<std::string> calls, targets, compilers, flags;

  Words common_flags;  // -I, -D and the like, which come before each of `flags`.
  std::filesystem::path compile_commands;
  std::map<std::filesystem::path, Words> file_flags;  // From those.
  std::vector<std::string> setup;
  std::optional<std::uint64_t> clock_hz;
  toolchain::Placement placement;
  std::vector<Stub> stubs;
  bool skip_startup = false;

  std::optional<unsigned> repeat;
  Cycles max_cycles = 10'000'000'000;
  bool keep_going = false, cold = false, alignments = false;
  std::uint64_t seed = 1;
  sim::Engine engine = sim::Engine::jit;
  unsigned jobs = 0;  // 0: one for each core.

  std::optional<Cycles> budget;
  bool constant_time = false;
  bool explain = false;  // The slowest and fastest inputs,
  std::string input;     // or this one of a benchmark.

  std::string timer, interrupt;
  std::string filter;  // Only the benchmarks whose names contain it.
  BoardRequest board;
  SearchRequest search;
  bound::Options bound;

  bool allow_host_files = true;  // In file() arguments.
  std::filesystem::path semihosting_folder;

  // These may be empty. They are called from any thread, one call at a time.
  std::function<void(std::string_view text)> log;  // Compiler warnings and the program's own output.
  std::function<void(const Progress&)> progress;

  unsigned threads() const { return jobs != 0 ? jobs : available_cores(); }
};

}  // namespace tickmark::measure
