#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"
#include "base/files.hpp"
#include "base/interrupt.hpp"
#include "base/words.hpp"

namespace tickmark {

// A running program, found through PATH, with no shell. It has a session and a TMPDIR of its own, and
// neither its processes nor its temporary files outlast this object.
class Child {
 public:
  // These become its standard streams, and it gets no other. Throws InputError if it cannot be started.
  Child(const Words& command, const Descriptor& in, const Descriptor& out, const Descriptor& err);

  pid_t id() const { return id_; }
  int wait() const;  // Returns the exit status, or 128 plus the signal that ended it.

 private:
  pid_t id_ = 0;
  TemporaryDirectory scratch_;
  Cleanup cleanup_;
};

// A file in memory that holds the text, for a Child to read.
Descriptor input_of(std::string_view text);

struct Finished {
  int status = 0;  // As from Child::wait.
  std::string out, err;
};

// Runs a Child to its end. Throws Interrupted, having ended it, on Ctrl-C.
Finished run_process(const Words& command, std::string_view input = {});

std::optional<std::filesystem::path> find_program(const std::string& name);

}  // namespace tickmark
