#include "toolchain/object_store.hpp"

#include "base/error.hpp"

namespace tickmark::toolchain {

std::shared_ptr<ObjectStore> ObjectStore::shared() {
  static std::mutex mutex;
  static std::weak_ptr<ObjectStore> held;
  const std::lock_guard lock(mutex);
  auto store = held.lock();
  if (!store) held = store = std::make_shared<ObjectStore>();
  return store;
}

const ObjectStore::Compiled& ObjectStore::compile(const Words& command, const std::string& name,
                                                  const std::string& input) {
  Words key = command;
  Entry& entry = entry_for(key += {name, input});
  const std::lock_guard lock(entry.compiling);
  if (!entry.compiled) {
    std::error_code failure;
    std::filesystem::create_directory(entry.folder, failure);
    if (failure) {
      throw InputError("cannot create {}: {}; set TMPDIR to a folder with more room", entry.folder.string(),
                       failure.message());
    }
    const std::string path = entry.folder / name;
    Words whole = command;
    entry.compiled = Compiled{path, run_process(whole += {"-c", "-o", path}, input)};
  }
  return *entry.compiled;
}

std::shared_ptr<const program::Program> ObjectStore::read(const std::filesystem::path& elf) {
  const std::lock_guard lock(mutex_);
  auto& program = programs_[elf];
  if (!program) program = std::make_shared<program::Program>(elf);
  return program;
}

ObjectStore::Entry& ObjectStore::entry_for(Words key) {
  const std::lock_guard lock(mutex_);
  if (!folder_) folder_.emplace();
  const auto [entry, added] = entries_.try_emplace(std::move(key));
  if (added) entry->second.folder = folder_->path() / std::to_string(entries_.size());
  return entry->second;
}

}  // namespace tickmark::toolchain
