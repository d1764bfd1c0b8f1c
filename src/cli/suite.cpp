#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/common.hpp"
#include "cli/output.hpp"
#include "measure/backend.hpp"
#include "measure/option_text.hpp"
#include "target/section.hpp"

// tickmark.toml, whose keys are the options of `run`.
namespace tickmark::cli {
namespace {

namespace fs = std::filesystem;
using Given = std::map<std::string, std::vector<std::string>>;
using target::Section;

constexpr const char* usual_file = "tickmark.toml";

// Where the results go, and which board is attached, belong to the command line and not to the project.
std::map<std::string, Option> options_by_key() {
  const std::map<std::string, std::string> spelt{{"FILE", "files"}, {"-I", "include"}, {"-D", "define"}};
  const auto excluded = output_options() + board_options() + Options{{"--config"}};
  const auto all = commands();
  std::map<std::string, Option> options;
  for (const auto& option : std::ranges::find(all, "run", &Command::name)->options) {
    if (std::ranges::count(excluded, option.name, &Option::name) > 0) continue;
    options[spelt.contains(option.name) ? spelt.at(option.name) : option.name.substr(2)] = option;
  }
  return options;
}

void read_option(const Section& section, const std::string& key, const Option& option, Given& given) {
  if (option.value.empty()) {
    bool on = false;
    section.read(key, on);
    if (on) given[option.name] = {""};
    if (!on) given.erase(option.name);
    return;
  }
  const auto& values = given[option.name] = section.texts(key);
  if (!option.repeats && values.size() != 1) section.refuse(key, fmt::format("'{}' takes one value", key));
  for (const auto& value : values) {
    if (option.choices.empty() || std::ranges::count(option.choices, value) > 0) continue;
    section.refuse(key, fmt::format("'{}' must be one of: {}", key, join_words(option.choices)));
  }
  if (values.empty()) given.erase(option.name);
}

// `given`, with the section's options in place of its own. The keys of `tables` are read elsewhere.
Given overridden(Given given, const Section& section, Section::Keys tables) {
  static const auto options = options_by_key();
  for (const auto& [key, option] : options) tables.push_back(key);
  section.allow_only(tables);
  for (const auto& [key, option] : options) {
    if (section.has(key)) read_option(section, key, option, given);
  }
  return given;
}

// Each entry of the suite, unless the command line names a call of its own.
std::vector<measure::Request> requests_of(const Section& file, const Given& command_line) {
  const auto defaults = overridden({}, file, {"benchmark", "budgets"});
  const auto entries = command_line.contains("--call") ? std::vector<Section>{} : file.sections("benchmark");
  std::vector<measure::Request> requests;
  const auto add = [&](const Section& section, Given given) {
    for (const auto& [name, values] : command_line) given[name] = values;
    if (!given.contains("FILE")) section.require("files");
    const Arguments arguments(given);
    section.blame("", [&] {
      check_destinations(arguments);
      requests.push_back(read_request(arguments));
    });
    auto& request = requests.back();
    const auto filtered_out = [&](const std::string& call) { return call.find(request.filter) == call.npos; };
    if (request.calls.empty()) return;
    std::erase_if(request.calls, filtered_out);
    request.filter.clear();
    if (request.calls.empty()) requests.pop_back();
  };
  for (const auto& entry : entries) add(entry, overridden(defaults, entry, {}));
  if (entries.empty()) add(file, defaults);
  return requests;
}

// A budget whose benchmark is gone would otherwise pass for ever.
void apply_budgets(const Section& budgets, result::Results& results, bool whole_suite) {
  for (const auto& name : budgets.keys()) {
    Cycles budget = 0;
    const auto texts = budgets.texts(name);
    budgets.blame(name, [&] { budget = measure::parse_count(join_words(texts)); });
    if (whole_suite && std::ranges::count(results, name, &result::Result::name) == 0) {
      budgets.refuse(name,
                     fmt::format("there is a budget for '{}', but nothing of that name was measured", name));
    }
    for (auto& result : results) {
      if (result.name == name) result.budget = budget;
    }
  }
}

// Paths in the file are relative to it, even those inside flags and file() arguments.
class WorkingFolder {
 public:
  explicit WorkingFolder(const fs::path& folder) { fs::current_path(folder); }
  ~WorkingFolder() {
    std::error_code gone;
    fs::current_path(before_, gone);
  }

 private:
  fs::path before_ = fs::current_path();
};

// Those of the command line stay relative to where the user is.
Given with_absolute_paths(Given given) {
  const Words paths{"--config", "--output", "--checkpoint", "--compile-commands", "--semihosting-folder",
                    "-I"};
  for (auto& [name, values] : given) {
    for (auto& value : values) {
      const bool is_path = std::ranges::count(paths, name) != 0 ||
                           (name == "--target" && has_extension(value, ".toml")) ||
                           (name == "--cc" && value.find('/') != value.npos);
      if (is_path && !value.empty()) value = fs::absolute(value);
    }
  }
  return given;
}

// After Ctrl-C, those that there are by then.
result::Results measure_all(const std::vector<measure::Request>& requests) {
  const InterruptScope interrupts;
  result::Results results;
  try {
    for (std::size_t i = 0; i < requests.size() && !interrupted(); ++i)
      std::ranges::move(measure::run(requests[i]), std::back_inserter(results));
  } catch (const Interrupted&) {
    if (results.empty()) throw;
  }
  return results;
}

result::Results measure_suite(const fs::path& path, const Arguments& arguments) {
  const auto file = Section::parse(path);
  Given command_line = arguments.given();
  command_line["--config"] = {path};
  command_line = with_absolute_paths(command_line);
  const WorkingFolder folder(fs::absolute(path).parent_path());
  result::Results results = measure_all(requests_of(file, command_line));
  if (results.empty() && !interrupted()) throw InputError("nothing in {} matches --filter", path.string());
  if (const auto budgets = file.section("budgets"); budgets && !arguments.has("--budget")) {
    apply_budgets(*budgets, results,
                  !arguments.has("--filter") && !arguments.has("--call") && !interrupted());
  }
  return results;
}

std::optional<int> run_suite(const Arguments& arguments) {
  const bool bare = !arguments.has("FILE") && !arguments.has("--serial");
  if (!arguments.has("--config") && !(bare && fs::exists(usual_file))) return {};
  if (!bare) throw InputError("--config names its own files; give either it or FILE");

  return report_results(arguments, measure_suite(arguments.text("--config", usual_file), arguments));
}

Extension describe() {
  return {"run",
          {{"--config", "FILE", "The suite to measure; without FILE, the default is tickmark.toml"}},
          run_suite};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
