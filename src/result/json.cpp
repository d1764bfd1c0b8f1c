#include "result/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json_nesting.hpp"
#include "result/fields.hpp"
#include "result/json_writer.hpp"

namespace tickmark::result {
namespace {

using Json = nlohmann::json;

// What is wrong with a value. The path to it grows as the exception passes each enclosing container.
struct Damage {
  std::string problem, path;
};

void expect(bool holds, const char* what) {
  if (!holds) throw Damage{fmt::format("should be {}", what)};
}

class Reader {
 public:
  bool keeps_indices = true;

  explicit Reader(const Json& object) : object_(object) { expect(object.is_object(), "an object"); }

  void required(const char* name, auto& member) {
    if (!object_.contains(name)) throw Damage{"is missing", fmt::format(".{}", name)};
    optional(name, member);
  }
  void always(const char* name, auto& member) { optional(name, member); }

  void optional(const char* name, auto& member, auto... /*form*/) {
    const auto found = object_.find(name);
    if (found == object_.end()) return;
    try {
      read(*found, member);
    } catch (Damage& damage) {
      damage.path = fmt::format(".{}{}", name, damage.path);
      throw;
    }
  }

 private:
  static void read(const Json& json, std::string& text) {
    expect(json.is_string(), "text");
    text = json.get_ref<const std::string&>();
  }

  static void read(const Json& json, bool& flag) {
    expect(json.is_boolean(), "true or false");
    flag = json.get<bool>();
  }

  static void read(const Json& json, double& number) {
    expect(json.is_number(), "a number");
    number = json.get<double>();
  }

  static void read(const Json& json, Value& value) {
    if (json.is_number_integer()) return void(value = json.get<std::int64_t>());
    if (json.is_number()) return void(value = json.get<double>());
    if (json.is_boolean()) return void(value = json.get<bool>());
    expect(json.is_string(), "a number or text");
    value = json.get<std::string>();
  }

  static void read(const Json& json, Histogram& histogram) {
    std::vector<std::vector<std::uint64_t>> bins;
    read(json, bins);
    for (const auto& bin : bins) {
      expect(bin.size() == 2, "a list of [cycles, inputs] pairs");
      histogram[bin[0]] += bin[1];
    }
  }

  static void read(const Json& json, std::map<std::string, std::uint64_t>& counts) {
    expect(json.is_object(), "an object");
    for (const auto& item : json.items()) read(item.value(), counts[item.key()]);
  }

  template <class T>
  static void read(const Json& json, std::optional<T>& member) {
    read(json, member.emplace(T{}));
  }

  template <class T>
  static void read(const Json& json, std::vector<T>& elements) {
    expect(json.is_array(), "a list");
    try {
      for (const auto& element : json) read(element, elements.emplace_back());
    } catch (Damage& damage) {
      damage.path = fmt::format("[{}]{}", elements.size() - 1, damage.path);
      throw;
    }
  }

  template <class T>
  static void read(const Json& json, T& value) {
    if constexpr (std::is_integral_v<T>) {
      expect(json.is_number_unsigned() && json.get<std::uint64_t>() <= std::numeric_limits<T>::max(),
             "a whole number, and not negative");
      value = json.get<T>();
    } else {
      Reader reader(json);
      fields(Of<T>{}, reader, value);
      check(value);
    }
  }

  static void check(const auto&) {}

  static void check(const Result& result) {
    if (!result.histogram.empty() && !result.cycles) throw Damage{"is missing", ".cycles"};
    if (!result.shard) return;
    // Merging and resuming work from these three alone.
    if (!result.cycles && !result.worst && !result.best) return;
    if (result.histogram.empty()) throw Damage{"is missing", ".histogram"};
    if (!result.worst || !result.best) throw Damage{"is missing", result.worst ? ".best" : ".worst"};
  }

  static void check(const Explanation& explanation) {
    for (std::size_t i = 1; i < explanation.frames.size(); ++i) {
      if (explanation.frames[i].parent >= i) throw Damage{"should list parents first", ".frames"};
    }
  }

  const Json& object_;
};

Results read_document(const Json& document, const std::string& origin) {
  Reader reader(document);
  std::uint64_t version = 0;
  reader.required("schema", version);
  if (version > schema) {
    throw InputError(
        "{} has schema {}, which is newer than the schema {} that this Tickmark reads; upgrade Tickmark",
        origin, version, schema);
  }
  if (version == 0) throw Damage{"should be 1", ".schema"};
  Results results;
  reader.required("results", results);
  return results;
}

}  // namespace

std::string json_string(std::string_view text) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) return fmt::format("\"{}\"", text);
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string to_json(const Results& results) {
  JsonWriter writer;
  writer.object([&] {
    writer.required("schema", schema);
    writer.required("results", results);
  });
  return writer.finish();
}

std::string to_json(const Comparison& comparison) {
  JsonWriter writer;
  writer.object([&] {
    writer.required("schema", schema);
    writer.required("failed", comparison.failed);
    writer.required("changes", comparison.changes);
  });
  return writer.finish();
}

std::string valid_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return std::string(text);
  return Json::parse(json_string(text)).get<std::string>();
}

Results parse_results(std::string_view json, const std::string& origin) {
  check_json_nesting(json, origin);
  std::string problem;
  try {
    return read_document(Json::parse(json), origin);
  } catch (const Json::parse_error& error) {
    problem = fmt::format("it stops being JSON at byte {}", std::min(error.byte, json.size()));
  } catch (const Json::out_of_range&) {
    problem = "it holds a number that is too large";
  } catch (const Damage& damage) {
    problem = fmt::format("{} {}", damage.path.empty() ? "the whole" : damage.path.substr(1), damage.problem);
  }
  throw InputError("{} is damaged or is not a Tickmark result file: {}; write it again with --format json",
                   origin, problem);
}

Results read_results(const std::filesystem::path& path) {
  return parse_results(read_text(path), path.string());
}

}  // namespace tickmark::result
