// libFuzzer's entry points, for `./dev fuzz`. The first argument is --TARGET; with none, it lists them.
// `--TARGET --seeds FOLDER` writes the seeds there and their dictionary beside it.

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "base/files.hpp"
#include "base/parts.hpp"
#include "fuzz/targets/target.hpp"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

namespace tickmark::fuzz {
namespace {

const Target* chosen = nullptr;

void write_seeds(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  unsigned number = 0;
  for (const auto& seed : chosen->seeds()) write_file(folder / fmt::format("seed-{}", ++number), seed);
  std::string dictionary = "\"\\xEF\\xBB\\xBF\"\n";  // It must not be empty, and any text may have this.
  for (const auto word : split(chosen->words, ' ')) dictionary += fmt::format("\"{}\"\n", word);
  write_file(folder.string() + ".dict", dictionary);
}

void start(const std::vector<std::string>& arguments) {
  for (const Target* target : targets) {
    if (arguments.empty()) fmt::print("{}\n", target->name);
    if (!arguments.empty() && arguments[0] == fmt::format("--{}", target->name)) chosen = target;
  }
  if (arguments.empty()) std::exit(0);
  if (!chosen) {
    fmt::print(stderr, "{} names no target\n", arguments[0]);
    std::exit(2);
  }
  if (arguments.size() != 3 || arguments[1] != "--seeds") return;
  write_seeds(arguments[2]);
  std::exit(0);
}

void scramble(std::span<char> bytes) {
  if (!bytes.empty()) LLVMFuzzerMutate(bytes.data(), bytes.size(), bytes.size());
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  start({*arguments + 1, *arguments + *count});

  // The product takes the signals with its first temporary folder, and libFuzzer's alarm must find its own
  // free.
  const TemporaryDirectory first;
  std::signal(SIGALRM, SIG_DFL);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen->run({data, size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  Random random(seed);
  if (!chosen->mutate || random() % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  std::string input(data, size);
  chosen->mutate(input, random, scramble);
  return input.copy(data, most);
}

}  // namespace tickmark::fuzz
