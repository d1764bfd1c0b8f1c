#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tickmark::target {

// One table of a TOML file, read strictly. Every error is an InputError that names the file and line.
class Section {
 public:
  using Keys = std::vector<std::string>;

  static Section parse(const std::filesystem::path& path);

  void allow_only(const Keys& known) const;
  void require(const std::string& key) const;
  bool has(const std::string& key) const;
  Keys keys() const;
  std::string canonical_text() const;  // The same for any order of keys, layout and comments.
  std::optional<Section> section(const std::string& key) const;
  std::vector<Section> sections(const std::string& key) const;  // A list of tables.

  // A text, number or boolean, or a list of them, each as text.
  std::vector<std::string> texts(const std::string& key) const;

  // Each of these leaves `value` alone if the key is absent.
  void read(const std::string& key, bool& value) const;
  void read(const std::string& key, std::string& value) const;
  void read(const std::string& key, std::vector<std::string>& value) const;
  void read(const std::string& key, std::uint32_t& value, std::uint32_t least = 0,
            std::uint32_t most = UINT32_MAX) const;
  void read_size(const std::string& key, std::uint64_t& value) const;  // 4096, "64K" or "1M".

  // "file:line" of the key, or of the table if the key is absent.
  std::string place(const std::string& key = {}) const;
  [[noreturn]] void refuse(const std::string& key, const std::string& why) const;

  // Runs `action`, and puts the key's place before the message of an InputError that it throws.
  void blame(const std::string& key, const std::function<void()>& action) const;

 private:
  struct Table;
  explicit Section(std::shared_ptr<const Table> table) : table_(std::move(table)) {}

  std::shared_ptr<const Table> table_;
};

}  // namespace tickmark::target
