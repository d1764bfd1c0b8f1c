#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/process.hpp"
#include "program/program.hpp"
#include "target/chip.hpp"

namespace tickmark::toolchain {

// Names of the chip's memories, or "flash" and "ram". Empty: the chip's default.
struct Placement {
  std::string code, data, stack;
  unsigned code_offset = 0;  // Moves all the code by this many bytes.
};

struct Build {
  target::Chip chip;
  std::vector<std::filesystem::path> files;           // C, C++, assembly, objects and archives.
  std::string compiler;                               // Empty: the architecture's usual one.
  Words flags;                                        // They follow the chip's own and -O2.
  std::map<std::filesystem::path, Words> file_flags;  // For compiling one file, before `flags`.
  Placement placement;
  unsigned threads = 1;  // Files to compile at a time.

  // Functions and variables to keep, even if static, unused or templates, with their ordinary interface.
  std::vector<std::string> keep;
  std::vector<std::string> constants;  // Arrays and functions to keep; other names here do no harm.

  // What start-up calls once it has passed the label `tickmark_ready`. Empty: it exits there.
  std::string entry;
};

struct Built {
  std::shared_ptr<const program::Program> program;
  std::string compiler;  // Its name and version.
  std::string warnings;  // The compiler's own text.

  // Those names of `keep` that the compiler itself resolved, which sees through macros and typedefs.
  std::map<std::string, Address> kept;
};

// The files do not define the build's entry.
struct MissingEntry : InputError {
  using InputError::InputError;
};

// Throws InputError with the compiler's or linker's own message.
Built build(const Build& build);

// The program as "elf", "bin" or "hex".
std::string image(const program::Program& program, std::string_view format);

const target::Memory& code_memory(const target::Chip& chip, const Placement& placement);
const target::Memory& data_memory(const target::Chip& chip, const Placement& placement);
const target::Memory& stack_memory(const target::Chip& chip, const Placement& placement);

}  // namespace tickmark::toolchain
