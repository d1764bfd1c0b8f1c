#include "target/section.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "base/error.hpp"
#include "base/files.hpp"

namespace tickmark::target {

struct Section::Table {
  std::shared_ptr<const toml::table> file;
  const toml::table& entries;
};

namespace {

constexpr std::size_t file_limit = 64 << 10;

// toml++ limits the nesting of brackets but not that of dotted keys, through which it recurses.
constexpr long dot_limit = 8192;

}  // namespace

Section Section::parse(const std::filesystem::path& path) {
  const auto text = read_text(path, file_limit);
  if (std::ranges::count(text, '.') > dot_limit) {
    throw InputError("{} has more than the limit of {} dots; nest its keys less deeply, or split it",
                     path.string(), dot_limit);
  }
  try {
    auto file = std::make_shared<const toml::table>(toml::parse(text, path.string()));
    return Section(std::make_shared<const Table>(Table{file, *file}));
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: {}", path.string(), error.source().begin.line, error.description());
  }
}

std::string Section::place(const std::string& key) const {
  const auto* node = table_->entries.get(key);
  const auto& source = node ? node->source() : table_->entries.source();
  return fmt::format("{}:{}", *table_->file->source().path, std::max(source.begin.line, 1U));
}

void Section::refuse(const std::string& key, const std::string& why) const {
  throw InputError("{}: {}", place(key), why);
}

void Section::blame(const std::string& key, const std::function<void()>& action) const {
  try {
    action();
  } catch (const InputError& error) {
    refuse(key, error.what());
  }
}

std::string Section::canonical_text() const {
  std::ostringstream text;
  text << table_->entries;
  return text.str();
}

bool Section::has(const std::string& key) const { return table_->entries.contains(key); }

Section::Keys Section::keys() const {
  Keys keys;
  for (const auto& entry : table_->entries) keys.emplace_back(entry.first.str());
  return keys;
}

void Section::allow_only(const Keys& known) const {
  for (const auto& key : keys()) {
    if (std::ranges::find(known, key) != known.end()) continue;
    refuse(key, fmt::format("unknown key '{}'; the keys here are {}", key, fmt::join(known, ", ")));
  }
}

void Section::require(const std::string& key) const {
  if (!has(key)) refuse(key, fmt::format("'{}' is missing; add it", key));
}

std::optional<Section> Section::section(const std::string& key) const {
  if (!has(key)) return std::nullopt;
  const auto* table = table_->entries.get_as<toml::table>(key);
  if (!table) refuse(key, fmt::format("'{}' must be a table", key));
  return Section(std::make_shared<const Table>(Table{table_->file, *table}));
}

std::vector<Section> Section::sections(const std::string& key) const {
  if (!has(key)) return {};
  const auto* list = table_->entries.get_as<toml::array>(key);
  if (!list || !(list->empty() || list->is_array_of_tables())) {
    refuse(key, fmt::format("'{}' must be a list of tables", key));
  }
  std::vector<Section> result;
  for (const auto& item : *list) {
    result.push_back(Section(std::make_shared<const Table>(Table{table_->file, *item.as_table()})));
  }
  return result;
}

std::vector<std::string> Section::texts(const std::string& key) const {
  std::vector<std::string> result;
  const auto add = [&](const toml::node& node) {
    node.visit([&]<class Node>(const Node& value) {
      if constexpr (toml::is_string<Node> || toml::is_number<Node> || toml::is_boolean<Node>) {
        result.push_back(fmt::format("{}", value.get()));
      } else {
        refuse(key, fmt::format("'{}' must be a text, a number, true or false, or a list of them", key));
      }
    });
  };
  if (const auto* list = table_->entries.get_as<toml::array>(key)) {
    std::for_each(list->begin(), list->end(), add);
  } else if (has(key)) {
    add(*table_->entries.get(key));
  }
  return result;
}

void Section::read(const std::string& key, bool& value) const {
  if (!has(key)) return;
  const auto* flag = table_->entries.get_as<bool>(key);
  if (!flag) refuse(key, fmt::format("'{}' must be true or false", key));
  value = flag->get();
}

void Section::read(const std::string& key, std::string& value) const {
  if (!has(key)) return;
  const auto* text = table_->entries.get_as<std::string>(key);
  if (!text) refuse(key, fmt::format("'{}' must be text in quotes", key));
  value = text->get();
}

void Section::read(const std::string& key, std::vector<std::string>& value) const {
  if (!has(key)) return;
  const auto* list = table_->entries.get_as<toml::array>(key);
  if (!list || !(list->empty() || list->is_homogeneous(toml::node_type::string))) {
    refuse(key, fmt::format("'{}' must be a list of texts in quotes", key));
  }
  value.clear();
  for (const auto& item : *list) value.push_back(item.as_string()->get());
}

void Section::read(const std::string& key, std::uint32_t& value, std::uint32_t least,
                   std::uint32_t most) const {
  if (!has(key)) return;
  const auto* number = table_->entries.get_as<std::int64_t>(key);
  if (!number || number->get() < least || number->get() > most) {
    refuse(key, fmt::format("'{}' must be a whole number from {} to {}", key, least, most));
  }
  value = number->get();
}

void Section::read_size(const std::string& key, std::uint64_t& value) const {
  if (!has(key)) return;
  std::int64_t bytes = table_->entries[key].value_exact<std::int64_t>().value_or(0);
  if (const auto text = table_->entries[key].value_exact<std::string_view>()) {
    std::uint32_t count = 0;
    const std::string_view unit(std::from_chars(text->begin(), text->end(), count).ptr, text->end());
    bytes = count * std::int64_t{unit == "K" ? 1 << 10 : unit == "M" ? 1 << 20 : 0};
  }
  if (bytes <= 0) refuse(key, fmt::format(R"('{}' must be a size such as 4096, "64K" or "1M")", key));
  value = bytes;
}

}  // namespace tickmark::target
