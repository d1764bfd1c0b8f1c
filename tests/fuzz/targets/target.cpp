#include "fuzz/targets/target.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/command.hpp"

namespace tickmark::fuzz {
namespace {

using Json = nlohmann::json;

// Some container in the document that is not empty. Shallow ones are likelier.
Json& pick_container(Json& json, Random& random) {
  Json& child = *std::next(json.begin(), random() % json.size());
  return child.is_structured() && !child.empty() && random() % 6 != 0 ? pick_container(child, random) : json;
}

Json changed(const Json& value, Random& random, Scramble scramble) {
  static const Json extremes = Json::parse(R"([0, 1, 2, -1, 100001, 4294967295, 9223372036854775808,
      18446744073709551615, 1e308, -1e308, 5e-324, "", "\u0000", "host", true, false, null, [], {}])");
  if (value.is_string() && !value.get_ref<const std::string&>().empty() && random() % 4 != 0) {
    std::string text = value;
    for (auto doublings = random() % 4 == 0 ? random() % 6 : 0; doublings > 0; --doublings) text += text;
    scramble(text);
    return text;
  }
  if (value.is_number() && random() % 2 == 0) return random() >> random() % 32;
  if (value.is_structured() && random() % 2 == 0) return Json(value.type());
  return one_of(extremes, random);
}

}  // namespace

std::string as_file(std::string_view contents, const std::string& name) {
  static const test::Scratch scratch;
  std::filesystem::remove(scratch.path(name));  // Replacing a file makes some file systems wait for the disk.
  std::ofstream(scratch.path(name), std::ios::binary) << contents;
  return scratch.path(name);
}

void mutate_json(std::string& input, Random& random, Scramble scramble) {
  Json document = Json::parse(input, nullptr, false);
  if (!document.is_structured() || document.empty()) return scramble(input);
  Json& container = pick_container(document, random);
  const auto place = std::next(container.begin(), random() % container.size());
  const auto choice = random() % 6;
  if (choice == 0) {
    container.erase(place);
  } else if (choice == 1 && container.is_array()) {
    container.insert(place, 1 + random() % 3, Json(*place));
  } else {
    *place = changed(*place, random, scramble);
  }
  input = document.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tickmark::fuzz
