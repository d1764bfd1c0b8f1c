#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/process.hpp"
#include "program/program.hpp"

namespace tickmark::toolchain {

// Runs each distinct compiler command once. Variants mostly differ in one file or in none, so without it
// the work would grow as variants times sources. It also reads a linked program once for all of them.
class ObjectStore {
 public:
  // The one that someone holds now, or else a new one. Hold it over builds whose sources do not change.
  static std::shared_ptr<ObjectStore> shared();

  // Leaves the object at that path, unless the compiler fails. `command` lacks its -c and -o.
  Finished compile(const Words& command, const std::filesystem::path& object, const std::string& input = {});

  std::shared_ptr<const program::Program> read(const std::filesystem::path& elf);

 private:
  // Objects are kept in memory, so that no folder lasts through a sweep for SIGKILL to leave behind.
  struct Entry {
    std::mutex compiling;
    std::optional<Finished> finished;
    std::string object;
  };

  Entry& entry_for(Words key);

  std::mutex mutex_;
  std::map<Words, Entry> entries_;
  std::map<std::filesystem::path, std::shared_ptr<const program::Program>> programs_;
};

}  // namespace tickmark::toolchain
