#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/interrupt.hpp"

namespace tickmark {

constexpr std::size_t largest_file = std::size_t{256} << 20;

// Holds targets/, runtime/, include/ and examples/.
std::filesystem::path data_directory();

// In either case. `extension` has its dot.
bool has_extension(const std::filesystem::path& path, const char* extension);

// Throws InputError if the file cannot be read or is larger than the limit.
std::string read_file(const std::filesystem::path& path, std::size_t limit = largest_file);

// The same as valid UTF-8 with no byte-order mark: other bytes, as in a Latin-1 comment, become U+FFFD.
// It also refuses a file that holds null bytes, as UTF-16 does.
std::string read_text(const std::filesystem::path& path, std::size_t limit = largest_file);

// Throws the InputError that write_file would, as far as that can be known before the work is done.
void check_writable(const std::filesystem::path& path);

// Replaces a file atomically, so a failure leaves the old contents, and keeps its permissions and any
// symbolic link to it. A device or a pipe is written as it is. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view contents);

// Throws InputError if the disk is full. If the reader has gone, it ends the program quietly, by SIGPIPE.
void write_standard_output(std::string_view text);

class TemporaryDirectory {
 public:
  TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Cleanup cleanup_;
};

}  // namespace tickmark
