#include "measure/replay/replay.hpp"

#include <charconv>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "measure/replay/cases.hpp"

namespace tickmark::measure {
namespace {

using nlohmann::json;

constexpr int nesting_limit = 8;

const json& field(const json& record, const char* key) {
  if (!record.contains(key)) throw InputError("the case has no '{}'", key);
  return record[key];
}

template <class Number>
Number parse_hex(std::string_view digits, std::string_view context) {
  Number number{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, 16);
  if (error != std::errc{} || end != digits.end())
    throw InputError("'{:.40}' is not valid hexadecimal", context);
  return number;
}

// A JSON number, or hexadecimal text.
std::uint32_t word_of(const json& value) {
  if (value.is_number_unsigned() && value <= UINT32_MAX) return value;
  if (!value.is_string()) throw InputError("{:.40} is not a 32-bit number", value.dump());
  const std::string_view text = value.get_ref<const std::string&>();
  return parse_hex<std::uint32_t>(text.substr(text.starts_with("0x") ? 2 : 0), text);
}

Cycles count_of(const json& value) {
  if (!value.is_number_unsigned()) throw InputError("{:.40} is not a whole number of cycles", value.dump());
  return value;
}

Chunk chunk_of(const json& address, const json& hex) {
  const std::string_view text = hex.get_ref<const std::string&>();
  if (text.size() % 2) throw InputError("'{:.40}' has an odd number of hexadecimal digits", text);
  Chunk chunk{word_of(address)};
  for (std::size_t at = 0; at < text.size(); at += 2) {
    chunk.bytes.push_back(parse_hex<std::uint8_t>(text.substr(at, 2), text.substr(at)));
  }
  return chunk;
}

std::vector<Chunk> chunks_of(const json& pairs) {
  std::vector<Chunk> chunks;
  for (const auto& pair : pairs) chunks.push_back(chunk_of(pair.at(0), pair.at(1)));
  return chunks;
}

json::object_t entries(const json& record, const char* key) { return record.value(key, json::object_t{}); }

CortexMCase cortex_m_case(const json& record) {
  CortexMCase recorded{.start = word_of(field(record, "start")) & ~1U,
                       .stop = word_of(field(record, "stop")) & ~1U};
  field(record, "code");
  for (const char* key : {"code", "mem"}) {
    for (const auto& [address, hex] : entries(record, key)) recorded.image.push_back(chunk_of(address, hex));
  }
  for (const auto& [name, value] : entries(record, "regs")) recorded.start_registers[name] = word_of(value);
  for (const auto& [name, value] : entries(record, "end")) recorded.end_registers[name] = word_of(value);
  if (record.contains("apsr")) recorded.start_registers["apsr"] = word_of(record["apsr"]);
  if (!record.contains("read0") && !record.contains("read1")) return recorded;
  recorded.reads = {word_of(field(record, "read0")), word_of(field(record, "read1"))};
  for (const char* name : {"cpicnt", "lsucnt", "foldcnt"}) {
    if (record.contains(name)) recorded.counters[name] = word_of(record[name]);
  }
  return recorded;
}

Msp430Case msp430_case(const json& record) {
  Msp430Case recorded{chunks_of(field(record, "image")), word_of(field(record, "stop_pc"))};
  for (const auto& value : record.value("regs", json::array())) recorded.registers.push_back(word_of(value));
  if (recorded.registers.size() > 16) throw InputError("'regs' lists more than r0 to r15");
  if (record.contains("ram")) recorded.ram = chunks_of(record["ram"]);
  return recorded;
}

json parse_record(const std::string& line) {
  return json::parse(line, [](int depth, json::parse_event_t, const json&) {
    if (depth > nesting_limit) throw InputError("the case is nested more than {} deep", nesting_limit);
    return true;
  });
}

class Replayer {
 public:
  explicit Replayer(const ReplayOptions& options) : options_(options) {}

  Replayed replay_line(const std::string& line, std::size_t number) {
    Replayed result{.id = fmt::format("line {}", number)};
    try {
      const json record = parse_record(line);
      result.id = field(record, "id");
      ++cases_;
      run(record, result);
    } catch (const json::exception& error) {
      result.error = fmt::format("line {} is not a valid case: {:.200}", number, error.what());
    } catch (const std::runtime_error& error) {
      result.error = error.what();
    }
    return result;
  }

  std::size_t cases() const { return cases_; }

 private:
  void run(const json& record, Replayed& result) {
    const bool is_msp430 = record.contains("image") || record.contains("stop_pc");
    result.group =
        is_msp430 ? record.value("chip", "openmsp430-de1soc") : field(record, "chip").get<std::string>();
    if (record.contains("cycles")) result.expected = count_of(record["cycles"]);
    auto chip = chip_named(result.group);
    if (target::is_msp430(chip.core) != is_msp430)
      throw InputError("this kind of case cannot run on {}", chip.name);
    if (is_msp430) return run_case(msp430_case(record), chip, options_, result);

    const json config = entries(record, "config");
    if (config.contains("layout")) result.group += " " + config["layout"].get<std::string>();
    if (config.contains("clock")) chip = at_clock(chip, parse_clock(config["clock"].get<std::string>()));
    chip.settings.write_buffer = config.value("write_buffer", chip.settings.write_buffer);
    run_case(cortex_m_case(record), std::move(chip), options_, result);
  }

  const target::Chip& chip_named(const std::string& name) {
    const auto known = chips_.find(name);
    return known != chips_.end() ? known->second
                                 : chips_.emplace(name, target::load_chip(name)).first->second;
  }

  const ReplayOptions& options_;
  std::map<std::string, target::Chip> chips_;
  std::size_t cases_ = 0;
};

nlohmann::ordered_json json_of(const Replayed& replayed) {
  nlohmann::ordered_json entry{{"id", replayed.id}};
  if (!replayed.error.empty()) {
    entry["error"] = replayed.error;
    return entry;
  }
  entry["cycles"] = replayed.cycles;
  if (replayed.expected) entry["expected"] = *replayed.expected;
  entry["state_matches"] = replayed.state_difference.empty();
  if (!replayed.state_difference.empty()) entry["state_difference"] = replayed.state_difference;
  for (const auto& counter : replayed.counters) {
    entry[counter.name] = counter.simulated;
    entry["expected_" + counter.name] = counter.expected;
  }
  return entry;
}

}  // namespace

std::vector<Replayed> replay(const std::filesystem::path& file, const ReplayOptions& options) {
  std::istringstream lines(read_text(file));
  Replayer replayer(options);
  std::vector<Replayed> results;
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.find_first_not_of(" \t\r") != line.npos) results.push_back(replayer.replay_line(line, number));
  }
  if (replayer.cases() == 0) {
    throw InputError("{} holds no cases; each line must be one JSON object with an 'id'", file.string());
  }
  return results;
}

std::string replay_json(const std::vector<Replayed>& cases) {
  std::string text = R"({"schema": 1, "cases": [)";
  for (const auto& replayed : cases) {
    text += &replayed == cases.data() ? "\n  " : ",\n  ";
    text += json_of(replayed).dump(-1, ' ', false, json::error_handler_t::replace);
  }
  return text + "\n]}\n";
}

}  // namespace tickmark::measure
