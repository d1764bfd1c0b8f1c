#include "base/process.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "base/parts.hpp"

namespace tickmark {
namespace {

constexpr std::size_t output_limit = std::size_t{256} << 20;

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  for (const auto& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Words environment_with(const std::filesystem::path& scratch) {
  Words variables{"TMPDIR=" + scratch.string()};
  for (char** variable = environ; *variable; ++variable) {
    if (!std::string_view(*variable).starts_with("TMPDIR=")) variables.emplace_back(*variable);
  }
  return variables;
}

pid_t spawn(const Words& command, const Words& environment, const std::array<int, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  for (const int number : {SIGPIPE, SIGXFSZ}) sigaddset(&ignored_here, number);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  prctl(PR_SET_CHILD_SUBREAPER, 1);  // So that end_group can wait for the child's own children.
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.front().c_str(), &actions, &attributes,
                                 pointers_to(command).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw InputError("cannot run {}: {}", command.front(), std::strerror(error));
  return child;
}

// The group also holds the programs that a compiler driver starts.
void end_group(pid_t leader) {
  kill(-leader, SIGKILL);
  while (waitpid(-leader, nullptr, 0) > 0) continue;
}

// Reads both pipes to their ends.
Finished collect(const Descriptor& out, const Descriptor& err) {
  Finished finished;
  std::array<pollfd, 2> sources{{{out.number(), POLLIN, 0}, {err.number(), POLLIN, 0}}};
  const auto read = [](pollfd& source, const Descriptor& pipe, std::string& text) {
    if (source.revents != 0 && pipe.read_into(text) <= 0) source.fd = -1;
    if (text.size() > output_limit) text.resize(output_limit);
  };
  while (sources[0].fd >= 0 || sources[1].fd >= 0) {
    const int ready = poll(sources.data(), sources.size(), 100);
    if (interrupted()) throw Interrupted();
    if (ready <= 0) continue;
    read(sources[0], out, finished.out);
    read(sources[1], err, finished.err);
  }
  return finished;
}

bool is_executable(const std::filesystem::path& path) {
  return access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path);
}

}  // namespace

Child::Child(const Words& command, const Descriptor& in, const Descriptor& out, const Descriptor& err)
    : cleanup_(
          [&] {
            id_ =
                spawn(command, environment_with(scratch_.path()), {in.number(), out.number(), err.number()});
          },
          [this] { end_group(id_); }) {}

int Child::wait() const {
  // It stays a zombie until end_group, so that no other process can have taken its number by then.
  siginfo_t ending{};
  waitid(P_PID, id_, &ending, WEXITED | WNOWAIT);
  return ending.si_code == CLD_EXITED ? ending.si_status : 128 + ending.si_status;
}

Descriptor input_of(std::string_view text) {
  Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (file.number() < 0 || !write_all(file.number(), text) || lseek(file.number(), 0, SEEK_SET) != 0)
    throw InputError("cannot pass input to a program: {}", std::strerror(errno));
  return file;
}

Finished run_process(const Words& command, std::string_view input) {
  Pipe out = open_pipe(), err = open_pipe();
  const Child child(command, input_of(input), out.writer, err.writer);
  out.writer.close();
  err.writer.close();
  Finished finished = collect(out.reader, err.reader);
  finished.status = child.wait();
  return finished;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return is_executable(name) ? std::optional(name) : std::nullopt;
  const char* path = std::getenv("PATH");
  for (const std::filesystem::path folder : split(path ? path : "/usr/bin:/bin", ':')) {
    if (is_executable(folder / name)) return folder / name;
  }
  return {};
}

}  // namespace tickmark
