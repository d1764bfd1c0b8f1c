#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "toolchain/toolchain.hpp"

namespace tickmark::toolchain {

struct Compiler {
  std::string path;
  bool is_clang = false;
};

// What is particular to one architecture in one build. The driver compiles each source with
//   compiler, compile_flags(), the chip's flags, -O2 -g -ffunction-sections, the user's flags
// while `runtime` works on another thread, and then runs `link_command`.
class Recipe {
 public:
  virtual ~Recipe() = default;

  virtual Compiler compiler() const = 0;
  virtual Words compile_flags() const = 0;

  // Makes or finds the start-up code and support routines, and returns their objects and archives.
  virtual Words runtime() const = 0;

  // Without -o. `objects` are the user's and then the runtime's. `options` are for the linker itself, in
  // GNU ld's spelling, so a compiler driver needs -Xlinker before each.
  virtual Words link_command(const Words& objects, const Words& options) const = 0;
};

// `build` outlives the recipe, which may write in `folder`.
std::unique_ptr<Recipe> make_arm_recipe(const Build& build, const std::filesystem::path& folder);
std::unique_ptr<Recipe> make_msp430_recipe(const Build& build, const std::filesystem::path& folder);

// `wanted`, or `usual` if that is empty. Throws InputError, saying how to get it, if it is missing.
Compiler find_compiler(const std::string& wanted, const std::string& usual);

// Runs a compiler or linker. Throws InputError with its output if it fails.
Finished run_tool(const Words& command);

// Compiles a part of the runtime, and returns the object's path. Throws as run_tool.
std::string compile_runtime(const Words& command, const std::filesystem::path& object);

// Whether the flags name a linker script. Then the sources have their own start-up code too.
bool has_own_script(const Build& build);

// Linker-script text that a template can follow. It declares the regions CODE and DATA, which are one
// region if they are one memory, and sets tickmark_stack_top, tickmark_data_top and tickmark_code_offset.
// The template should reserve 16 aligned bytes of code at `tickmark_call_site` if code can share a memory
// with data.
std::string memory_script(const Build& build);

}  // namespace tickmark::toolchain
