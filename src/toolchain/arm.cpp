#include <algorithm>
#include <array>
#include <sstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "toolchain/recipe.hpp"
#include "toolchain/sources.hpp"

namespace tickmark::toolchain {
namespace {

namespace fs = std::filesystem;

constexpr const char* gcc = "arm-none-eabi-gcc";

// Those of the build's flags that choose among the variants of the C library.
Words machine_flags(const Build& build) {
  Words flags = build.chip.flags;
  flags += build.flags;
  std::erase_if(flags, [](std::string_view flag) {
    return std::ranges::none_of(std::array{"-mcpu=", "-march=", "-mfpu=", "-mfloat-abi=", "-mthumb"},
                                [&](const char* prefix) { return flag.starts_with(prefix); });
  });
  return flags;
}

// Debian's clang has no C library for Arm, so it borrows GCC's.
struct Newlib {
  Words c_headers, cpp_headers, libraries;
};

Newlib find_newlib(const Build& build) {
  Words command{find_compiler({}, gcc).path, "-xc++", "-E", "-v", "-"};
  std::istringstream lines(run_tool(command += machine_flags(build)).err);
  Newlib newlib;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("LIBRARY_PATH=")) {
      std::istringstream folders(line.substr(line.find('=') + 1));
      for (std::string folder; std::getline(folders, folder, ':');) newlib.libraries.push_back("-L" + folder);
    }
    std::error_code absent;
    if (!line.starts_with(" /") || !fs::is_directory(line.substr(1), absent)) continue;
    const fs::path folder = fs::canonical(line.substr(1));
    if (line.find("/c++/") != line.npos) newlib.cpp_headers += {"-cxx-isystem", folder};
    if (fs::exists(folder / "newlib.h")) newlib.c_headers += {"-idirafter", folder};
  }
  return newlib;
}

class ArmRecipe : public Recipe {
 public:
  ArmRecipe(const Build& build, const fs::path& folder)
      : build_(build), folder_(folder), compiler_(find_compiler(build.compiler, gcc)) {
    if (compiler_.is_clang) newlib_ = find_newlib(build);
  }

  Compiler compiler() const override { return compiler_; }

  Words compile_flags() const override {
    if (!compiler_.is_clang) return {};
    Words flags{"--target=arm-none-eabi", "-Qunused-arguments", "-nostdlibinc"};
    flags += newlib_.cpp_headers;
    return flags += newlib_.c_headers;
  }

  Words runtime() const override {
    if (has_own_script(build_)) return {};
    write_file(script(), memory_script(build_) + read_file(data_directory() / "runtime/arm/sections.ld"));
    Words command{compiler_.is_clang ? gcc : compiler_.path, data_directory() / "runtime/arm/startup.s"};
    return {compile_runtime(command += machine_flags(build_), folder_ / "startup.o")};
  }

  Words link_command(const Words& objects, const Words& options) const override {
    Words command{compiler_.path};
    command += build_.chip.flags;
    command += {"-O2", "-g", "-ffunction-sections"};
    if (compiler_.is_clang)
      command += {"--target=arm-none-eabi", "-Qunused-arguments", "-fuse-ld=lld", "-nostdlib"};
    if (!has_own_script(build_)) command += {"-nostartfiles", "-T", script()};
    for (const auto& group : {linker_options(), options}) {
      for (const auto& option : group) command += {"-Xlinker", option};
    }
    command += objects;
    command += build_.flags;
    command += newlib_.libraries;
    if (std::ranges::count(build_.flags, "-nostdlib") != 0) return command;
    if (std::ranges::any_of(build_.files, may_hold_cpp)) command.push_back("-lstdc++");
    command.push_back("-lm");
    if (compiler_.is_clang) command += {"-lc", "-lgcc"};
    return command;
  }

 private:
  fs::path script() const { return folder_ / "program.ld"; }

  Words linker_options() const {
    Words options{compiler_.is_clang ? "--target2=rel" : "--no-enum-size-warning", "-z", "noexecstack",
                  "--nmagic"};
    if (compiler_.is_clang) options.push_back("--error-limit=0");
    if (has_own_script(build_)) return options;
    const target::Chip& chip = build_.chip;
    const target::Memory* boot = chip.memory_at(chip.vector_table);
    const target::Memory& code = code_memory(chip, build_.placement);
    // The Cortex-M0 has no VTOR.
    const bool moves_vectors =
        chip.core != target::Core::cortex_m0 && (!boot || &chip.backing(*boot) != &chip.backing(code));
    const auto watchdog = std::ranges::find(chip.devices, "msp432-watchdog", &target::Device::kind);
    options.push_back(fmt::format("--defsym=tickmark_watchdog={:#x}",
                                  watchdog == chip.devices.end() ? 0 : watchdog->address));
    const bool is_main = build_.entry == "main" && std::ranges::count(build_.flags, "-nostdlib") == 0;
    const std::string entry = build_.entry.empty() ? "tickmark_exit" : build_.entry;
    const std::string finish = is_main ? "exit" : "tickmark_exit";
    return options += {fmt::format("--defsym=tickmark_has_fpu={:d}", chip.fpu),
                       fmt::format("--defsym=tickmark_moves_vectors={:d}", moves_vectors),
                       "--defsym=tickmark_entry=" + entry,
                       "--undefined=" + entry,
                       "--defsym=tickmark_finish=" + finish,
                       "--undefined=" + finish};
  }

  const Build& build_;
  fs::path folder_;
  Compiler compiler_;
  Newlib newlib_;
};

}  // namespace

std::unique_ptr<Recipe> make_arm_recipe(const Build& build, const fs::path& folder) {
  return std::make_unique<ArmRecipe>(build, folder);
}

}  // namespace tickmark::toolchain
