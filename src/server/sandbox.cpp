#include "server/sandbox.hpp"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/files.hpp"
#include "remote/link.hpp"

namespace tickmark::server {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::size_t memory_limit = 1 << 30, scratch_limit = 128 << 20;
constexpr std::size_t output_limit = 16 << 20, log_limit = 256 << 10;
constexpr const char* program = "/tickmark/bin/tickmark";

// For `./dev sanitize` only: ASan reserves terabytes of addresses, and reads /proc.
constexpr bool is_sanitized = TICKMARK_SANITIZED;

// The cross-compilers as Debian lays them out, and the shared libraries that they and we load.
constexpr std::array system_toolchain{
    "/{bin,lib,lib64}",
    "/usr/{lib64,lib/ld-linux*,lib/*-linux-gnu}",
    "/usr/bin/{arm-none-eabi-gcc,clang,ld.lld,ld.lld-*}",
    "/usr/lib/{arm-none-eabi,gcc/arm-none-eabi,clang,llvm-*}",
    "/usr/include/newlib",
    "/etc/alternatives/gcc-arm-none-eabi-*",
};

Words paths_matching(const char* pattern) {
  glob_t found{};
  glob(pattern, GLOB_BRACE, nullptr, &found);
  Words paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

Words system_mounts() {
  Words mounts;
  for (const char* pattern : system_toolchain) {
    for (const auto& path : paths_matching(pattern)) {
      if (fs::is_symlink(path)) {
        mounts += {"--symlink", fs::read_symlink(path), path};
      } else {
        mounts += {"--ro-bind", path, path};
      }
    }
  }
  return mounts;
}

Words own_mounts() {
  Words mounts{"--ro-bind", fs::read_symlink("/proc/self/exe"), program};
  for (const std::string folder : {"targets", "runtime", "include"})
    mounts += {"--ro-bind", fs::canonical(data_directory() / folder), "/tickmark/data/" + folder};
  return mounts += {"--setenv", "TICKMARK_DATA", "/tickmark/data", "--setenv", "TICKMARK_PROGRESS", "1"};
}

std::string required_program(const std::string& name, std::string_view package) {
  if (const auto path = find_program(name)) return *path;
  throw InputError("the playground's sandbox needs {}; to get it: sudo apt install {}", name, package);
}

// Standard error, split into the progress bar and the rest.
struct Log {
  std::string text, progress;

  // False at its end.
  bool read_from(const Descriptor& pipe) {
    std::string part;
    if (pipe.read_into(part) <= 0) return false;
    if (text.size() < log_limit) text += part;
    constexpr std::string_view bar_end = "\033[K";
    for (std::size_t end = 0; (end = text.find(bar_end, end)) != text.npos;) {
      const std::size_t begin = std::min(text.rfind('\r', end), end);
      progress = begin < end ? text.substr(begin + 1, end - begin - 1) : "";
      text.erase(begin, end + bar_end.size() - begin);
      end = begin;
    }
    return true;
  }
};

std::string follow(const Descriptor& pipe, std::chrono::duration<double> time_limit,
                   const Sandbox::Watcher& watch) {
  Log log;
  const auto deadline = remote::after(time_limit);
  auto next_look = remote::after(100ms);
  while (!pipe.await(POLLIN, next_look) || log.read_from(pipe)) {
    if (remote::Clock::now() < next_look) continue;
    if (next_look > deadline) {
      throw RunError("the job passed the limit of {:g} s; try fewer inputs, or `serve --time-limit`",
                     time_limit.count());
    }
    if (!watch(log.progress)) throw RunError("the job was cancelled");
    next_look = remote::after(100ms);
  }
  if (log.text.size() >= log_limit) log.text += "\n[The rest of the messages is left out.]\n";
  return log.text;
}

}  // namespace

Sandbox::Sandbox(const Settings& settings) : time_limit_(settings.time_limit) {
  launcher_ = {required_program("prlimit", "util-linux"), fmt::format("--fsize={}", output_limit),
               "--core=0"};
  if (!is_sanitized) launcher_ += {fmt::format("--data={}", memory_limit)};
  launcher_ +=
      {required_program("bwrap", "bubblewrap"), "--unshare-all", "--unshare-user", "--die-with-parent"};
  launcher_ +=
      {"--clearenv", "--cap-drop", "ALL", "--hostname", "playground", "--dev-bind", "/dev/null", "/dev/null"};
  launcher_ += {"--size", std::to_string(scratch_limit), "--tmpfs", "/tmp"};
  if (is_sanitized) launcher_ += {"--proc", "/proc", "--setenv", "ASAN_OPTIONS", "exitcode=99"};
  launcher_ += system_mounts();
  launcher_ += own_mounts();

  Words folders;
  for (const auto& toolchain : settings.toolchains) {
    if (!fs::is_directory(toolchain / "bin"))
      throw InputError("--toolchain {} has no bin folder; give the folder above it", toolchain.string());
    const fs::path folder = fs::canonical(toolchain);
    launcher_ += {"--ro-bind", folder, folder};
    folders.push_back(folder / "bin");
  }
  std::string path;
  for (const auto& folder : folders) path += folder + ":";
  launcher_ += {"--setenv", "PATH", path + "/usr/bin"};
  folders.emplace_back("/usr/bin");
  for (const char* name : {"arm-none-eabi-gcc", "clang", "msp430-elf-gcc"}) {
    if (std::ranges::any_of(folders,
                            [&](const auto& at) { return find_program(at + "/" + name).has_value(); }))
      compilers_.emplace_back(name);
  }

  const Finished trial = run({"targets"}, {}, [](const std::string&) { return true; });
  if (trial.status == 0) return;
  throw InputError(
      "the playground does not start without its sandbox, which fails here:\n{}"
      "bubblewrap needs unprivileged user namespaces, which containers and some systems turn off.",
      trial.err);
}

Finished Sandbox::run(const Words& arguments, const std::vector<Source>& files, const Watcher& watch,
                      const std::string& device) const {
  const TemporaryDirectory folder;
  const fs::path sources = folder.path() / "job", output = folder.path() / "output";
  fs::create_directory(sources);
  for (const auto& [name, text] : files) write_file(sources / name, text);

  Words command = launcher_;
  if (!device.empty()) command += {"--dev-bind", device, device};
  command += {"--ro-bind", sources, "/job", "--chdir", "/job", "--remount-ro", "/", "--", program};
  command += arguments;

  write_file(output, "");
  Pipe log = open_pipe();
  // Its group holds the first process of the sandbox, whose end takes all the others with it.
  const Child child(command, input_of(""), Descriptor(open(output.c_str(), O_WRONLY | O_CLOEXEC)),
                    log.writer);
  log.writer.close();

  Finished finished{.err = follow(log.reader, time_limit_, watch)};
  finished.status = child.wait();
  if (fs::file_size(output) >= output_limit)
    throw RunError("the results pass the limit of {} MiB; try fewer inputs", output_limit >> 20);
  finished.out = read_file(output);
  return finished;
}

}  // namespace tickmark::server
