#include "toolchain/tools.hpp"

#include <algorithm>
#include <mutex>
#include <sstream>

#include "base/error.hpp"
#include "toolchain/diagnostics.hpp"
#include "toolchain/object_store.hpp"
#include "toolchain/recipe.hpp"

namespace tickmark::toolchain {

namespace {

// The first word with a dot that starts with a digit, outside the distributor's parentheses.
std::string version_number(const std::string& banner) {
  std::istringstream words(banner);
  std::ptrdiff_t depth = 0;
  for (std::string word; words >> word;
       depth += std::ranges::count(word, '(') - std::ranges::count(word, ')')) {
    if (depth == 0 && std::isdigit(static_cast<unsigned char>(word[0])) && word.find('.') != word.npos)
      return word;
  }
  return "of unknown version";
}

}  // namespace

std::string how_to_get(const std::string& program) {
  if (program == "arm-none-eabi-gcc") {
    return "sudo apt install gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib";
  }
  if (program == "clang" || program == "ld.lld") return "sudo apt install clang lld";
  if (program == "msp430-elf-gcc") return "install it from https://www.ti.com/tool/MSP430-GCC-OPENSOURCE";
  return "put it on PATH, or give its path with --cc";
}

std::string version_of(const std::string& program) {
  static std::mutex mutex;
  static std::map<std::string, std::string> versions;
  const std::lock_guard lock(mutex);
  if (!versions.contains(program)) {
    versions[program] = std::filesystem::path(program).filename().string() + " " +
                        version_number(run_process({program, "--version"}).out);
  }
  return versions[program];
}

Compiler find_compiler(const std::string& wanted, const std::string& usual) {
  const std::string name = wanted.empty() ? usual : wanted;
  if (!find_program(name)) throw InputError("cannot find {}; to get it: {}", name, how_to_get(name));
  return {name, std::filesystem::path(name).filename().string().find("clang") != std::string::npos};
}

Finished run_tool(const Words& command) {
  Finished finished = run_process(command);
  if (finished.status != 0) refuse_failure(command.front() + " failed", finished.out + finished.err);
  return finished;
}

std::string compile_runtime(const Words& command, const std::filesystem::path& object) {
  const Finished finished = ObjectStore::shared()->compile(command, object);
  if (finished.status != 0) refuse_failure(command.front() + " failed", finished.err);
  return object;
}

}  // namespace tickmark::toolchain
