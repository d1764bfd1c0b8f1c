#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/files.hpp"
#include "base/process.hpp"
#include "program/program.hpp"

namespace tickmark::toolchain {

// Runs each distinct compiler command once. Variants mostly differ in one file or in none, so without it
// the work would grow as variants times sources. It also reads a linked program once for all of them.
class ObjectStore {
 public:
  struct Compiled {
    std::string path;
    Finished finished;
  };

  // The one that someone holds now, or else a new one. Hold it over builds whose sources do not change.
  static std::shared_ptr<ObjectStore> shared();

  // `command` lacks its -o. `name` is that of the object, which a linker script may match.
  const Compiled& compile(const Words& command, const std::string& name, const std::string& input = {});

  std::shared_ptr<const program::Program> read(const std::filesystem::path& elf);

 private:
  struct Entry {
    std::filesystem::path folder;
    std::mutex compiling;
    std::optional<Compiled> compiled;
  };

  Entry& entry_for(Words key);

  std::mutex mutex_;
  std::optional<TemporaryDirectory> folder_;  // Measuring a linked program needs none.
  std::map<Words, Entry> entries_;
  std::map<std::filesystem::path, std::shared_ptr<const program::Program>> programs_;
};

}  // namespace tickmark::toolchain
