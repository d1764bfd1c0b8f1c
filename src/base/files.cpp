#include "base/files.hpp"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <random>

#include "base/byte_order_mark.hpp"
#include "base/descriptor.hpp"
#include "base/error.hpp"

namespace tickmark {
namespace {

namespace fs = std::filesystem;

constexpr unsigned most_links = 40;  // As in Linux.

std::string size_text(std::size_t bytes) {
  return bytes >= 1 << 20 ? fmt::format("{} MiB", bytes >> 20) : fmt::format("{} KiB", bytes >> 10);
}

// `check` sees each part as it comes, so that it can refuse an endless file early.
template <class Check>
std::string read_checked(const fs::path& path, std::size_t limit, Check check) {
  const auto check_size = [&](std::size_t size) {
    if (size > limit) throw InputError("{} is larger than the limit of {}", path.string(), size_text(limit));
  };
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC));
  struct stat status {};
  long count = file.number() < 0 ? -1 : fstat(file.number(), &status);
  std::string contents;
  if (count == 0) {
    check_size(status.st_size);
    contents.reserve(status.st_size);
    while ((count = file.read_into(contents)) > 0) {
      check_size(contents.size());
      check(std::string_view(contents).substr(contents.size() - count));
    }
  }
  if (count < 0) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  return contents;
}

[[noreturn]] void refuse_write(std::string_view what, int error = errno) {
  if (error == EPIPE) end_by_signal(SIGPIPE);
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  throw InputError("cannot write {}: {}; {}", what, std::strerror(error),
                   full ? "make room, or write elsewhere" : "choose another place");
}

// The name that a new file is to take, after any symbolic links. There is none for a device, a pipe, or a
// link such as /dev/stdout to something that is already open.
std::optional<fs::path> place_of(const fs::path& path) {
  std::error_code unknown;  // Writing will report it.
  if (fs::is_other(path, unknown)) return {};
  fs::path place = fs::absolute(path, unknown);
  for (unsigned links = 0; fs::is_symlink(place, unknown); ++links) {
    if (links == most_links) refuse_write(path.string(), ELOOP);
    if (fs::canonical(place.parent_path()).string().starts_with("/proc/")) return {};
    place = place.parent_path() / fs::read_symlink(place);
  }
  return place;
}

void write_and_close(Descriptor& file, std::string_view contents, const fs::path& name) {
  if (file.number() < 0 || !write_all(file.number(), contents) || !file.close()) refuse_write(name.string());
}

void replace(const fs::path& place, std::string_view contents, const fs::path& name) {
  const fs::path draft = place.parent_path() / fmt::format(".tickmark-{:08x}.tmp", std::random_device()());
  int number = -1;
  const auto create = [&] {
    number = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (number < 0) refuse_write(name.string());
  };
  const Cleanup cleanup(create, [&] { unlink(draft.c_str()); });
  Descriptor file(number);
  if (struct stat earlier{}; stat(place.c_str(), &earlier) == 0) fchmod(number, earlier.st_mode & 0777);
  write_and_close(file, contents, name);
  if (rename(draft.c_str(), place.c_str()) != 0) refuse_write(name.string());
}

fs::path make_temporary_directory() {
  const char* chosen = std::getenv("TMPDIR");
  const fs::path parent = chosen && *chosen ? fs::absolute(chosen) : "/tmp";
  std::string name = parent / "tickmark-XXXXXX";
  if (mkdtemp(name.data())) return name;
  throw InputError("cannot create a folder in {}: {}; set TMPDIR to a writable folder", parent.string(),
                   std::strerror(errno));
}

}  // namespace

fs::path data_directory() {
  if (const char* folder = std::getenv("TICKMARK_DATA")) return folder;
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/tickmark";
}

bool has_extension(const fs::path& path, const char* extension) {
  return strcasecmp(path.extension().c_str(), extension) == 0;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  return read_checked(path, limit, [](std::string_view) {});
}

std::string read_text(const fs::path& path, std::size_t limit) {
  const std::string bytes = read_checked(path, limit, [&](std::string_view part) {
    if (part.find('\0') == part.npos) return;
    throw InputError(
        "{} holds null bytes, so it is binary or UTF-16 (as from PowerShell's >); give text saved as UTF-8",
        path.string());
  });
  return utf8::replace_invalid(without_byte_order_mark(bytes));
}

void check_writable(const fs::path& path) {
  std::error_code unknown;
  if (fs::is_directory(path, unknown)) refuse_write(path.string(), EISDIR);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) refuse_write(path.string());
  const auto place = place_of(path);
  if (!place || access(place->parent_path().c_str(), W_OK | X_OK) == 0) return;
  if (errno != ENOENT) refuse_write(path.string());
  throw InputError("cannot write {}: there is no folder {}", path.string(), place->parent_path().string());
}

void write_file(const fs::path& path, std::string_view contents) {
  check_writable(path);
  if (const auto place = place_of(path)) return replace(*place, contents, path);
  Descriptor stream(open(path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
  write_and_close(stream, contents, path);
}

void write_standard_output(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) refuse_write("to standard output");
}

TemporaryDirectory::TemporaryDirectory()
    : cleanup_([this] { path_ = make_temporary_directory(); },
               [this] {
                 std::error_code ignored;
                 fs::remove_all(path_, ignored);
               }) {}

}  // namespace tickmark
