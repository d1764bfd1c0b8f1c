#include "cli/parser.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/words.hpp"

namespace tickmark::cli {
namespace {

CLI::Option* add_option(CLI::App& parser, const Option& option) {
  const std::string names = option.alias.empty() ? option.name : option.alias + "," + option.name;
  if (option.value.empty() && !option.positional()) return parser.add_flag(names)->description(option.help);

  CLI::Option* added = parser.add_option(names)->description(option.help)->required(option.required);
  added->type_name(option.positional() ? "" : option.value);
  if (option.repeats && option.positional()) added->expected(1, -1)->allow_extra_args();
  added->take_all();  // Our own message for a repeat is clearer.
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
  return added;
}

// The arguments as CLI11 takes them, last first. It would give `--flags=` the next word as its value.
std::vector<std::string> words_of(int argc, const char* const* argv) {
  std::vector<std::string> words;
  for (int i = argc - 1; i > 0; --i) {
    std::string word = argv[i];
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      words.emplace_back();
      word.pop_back();
    }
    words.push_back(word);
  }
  return words;
}

void check_command(const std::vector<Command>& commands, const std::string& word) {
  if (word.starts_with('-') || std::ranges::count(commands, word, &Command::name) != 0) return;
  Words names;
  for (const auto& command : commands) names.push_back(command.name);
  throw InputError("'{}' is not a command; begin with one of: {}", word, join_words(names));
}

}  // namespace

Parsed parse_command_line(const std::vector<Command>& commands, int argc, const char* const* argv) {
  CLI::App parser("Exact cycle counts for microcontroller code.", "tickmark");
  parser.set_version_flag("--version", "tickmark " TICKMARK_VERSION);
  parser.require_subcommand(0, 1);
  std::map<const Option*, CLI::Option*> added;
  for (const auto& command : commands) {
    CLI::App* subcommand = parser.add_subcommand(command.name, command.summary)->group("Commands");
    if (!command.example.empty()) subcommand->footer("Example:\n  " + command.example);
    for (const auto& option : command.options) added[&option] = add_option(*subcommand, option);
  }

  if (argc > 1) check_command(commands, argv[1]);
  try {
    parser.parse(words_of(argc, argv));
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    const int status = parser.exit(error, help);
    write_standard_output(help.str());
    return {.exit_code = status == 0 ? done : bad_input};
  }

  for (const auto& command : commands) {
    if (!parser.got_subcommand(command.name)) continue;
    Parsed parsed{.command = &command};
    for (const auto& option : command.options) {
      if (added[&option]->count() != 0) parsed.given[option.name] = added[&option]->results();
      if (!option.repeats && !option.value.empty() && added[&option]->count() > 1) {
        throw InputError("{} can be given only once", option.name);
      }
    }
    return parsed;
  }
  std::cerr << parser.help();
  return {.exit_code = bad_input};
}

}  // namespace tickmark::cli
