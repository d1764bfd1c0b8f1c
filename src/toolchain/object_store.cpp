#include "toolchain/object_store.hpp"

#include "base/files.hpp"
#include "toolchain/diagnostics.hpp"

namespace tickmark::toolchain {

std::shared_ptr<ObjectStore> ObjectStore::shared() {
  static std::mutex mutex;
  static std::weak_ptr<ObjectStore> held;
  const std::lock_guard lock(mutex);
  auto store = held.lock();
  if (!store) held = store = std::make_shared<ObjectStore>();
  return store;
}

Finished ObjectStore::compile(const Words& command, const std::filesystem::path& object,
                              const std::string& input) {
  Words key = command;
  Entry& entry = entry_for(key += {input});
  const std::lock_guard lock(entry.compiling);
  if (entry.finished) {
    if (entry.finished->status == 0) write_file(object, entry.object);
    return *entry.finished;
  }
  Words whole = command;
  const Finished finished = run_process(whole += {"-c", "-o", object}, input);
  if (finished.status == 0) entry.object = read_product(object);
  return entry.finished.emplace(finished);
}

std::shared_ptr<const program::Program> ObjectStore::read(const std::filesystem::path& elf) {
  const std::lock_guard lock(mutex_);
  auto& program = programs_[elf];
  if (!program) program = std::make_shared<program::Program>(elf);
  return program;
}

ObjectStore::Entry& ObjectStore::entry_for(Words key) {
  const std::lock_guard lock(mutex_);
  return entries_[std::move(key)];
}

}  // namespace tickmark::toolchain
