#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Commands are described as data, from which come the parser, the help and shell completions.
namespace tickmark::cli {

enum ExitCode : int { done = 0, check_failed = 1, bad_input = 2, run_failed = 3 };

struct Option {
  std::string name;   // "--call", or "FILE" for a positional argument.
  std::string value;  // What the help calls its value, such as "EXPR". Empty for a switch.
  std::string help;
  bool repeats = false, required = false;
  std::vector<std::string> choices;
  std::string alias;  // "-o"

  bool positional() const { return !name.starts_with('-'); }
};

using Options = std::vector<Option>;
Options operator+(Options first, const Options& second);

// What the user gave, by the name of the option. One that the command lacks counts as not given.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, std::vector<std::string>> given) : given_(std::move(given)) {}

  bool has(const std::string& name) const { return given_.contains(name); }
  const auto& given() const { return given_; }
  std::vector<std::string> all(const std::string& name) const;
  std::string text(const std::string& name, const std::string& usual = {}) const;

  // Throws InputError unless it is a whole number within the limits.
  std::optional<std::uint64_t> number(const std::string& name, std::uint64_t lowest = 0,
                                      std::uint64_t highest = UINT64_MAX) const;

 private:
  std::map<std::string, std::vector<std::string>> given_;
};

struct Command {
  std::string name, summary;
  Options options;
  std::function<int(const Arguments&)> run;  // Returns the exit code, or throws InputError or RunError.
  std::string example;                       // A command line for the end of the help.
};

// More options for a command that another file defines. `run` gets the arguments first, and returns an
// exit code if it has done the command's work itself.
struct Extension {
  std::string command;
  Options options;
  std::function<std::optional<int>(const Arguments&)> run;
};

// A file adds its command with `const Registration registration{describe};` at namespace scope.
struct Registration {
  explicit Registration(Command (*describe)());
  explicit Registration(Extension (*describe)());
};

std::vector<Command> commands();  // Extensions included.

// Parses the command line, runs the command and reports its errors.
int run_command_line(int argc, const char* const* argv);

}  // namespace tickmark::cli
