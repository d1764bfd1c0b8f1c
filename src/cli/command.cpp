#include "cli/command.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "cli/output.hpp"
#include "cli/parser.hpp"
#include "cli/progress.hpp"
#include "measure/option_text.hpp"
#include "measure/request.hpp"
#include "toolchain/object_store.hpp"

namespace tickmark::cli {
namespace {

template <class Description>
std::vector<Description (*)()>& registered() {
  static std::vector<Description (*)()> describers;
  return describers;
}

void extend(Command& command, const Extension& extension) {
  command.options = command.options + extension.options;
  command.run = [first = extension.run, otherwise = command.run](const Arguments& arguments) {
    const auto code = first(arguments);
    return code ? *code : otherwise(arguments);
  };
}

int fail(std::string_view reason, int code) {
  write_log(fmt::format("tickmark: {}\n", reason));
  return code;
}

}  // namespace

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? given_.at(name) : std::vector<std::string>{};
}

std::string Arguments::text(const std::string& name, const std::string& usual) const {
  return has(name) ? given_.at(name).back() : usual;
}

std::optional<std::uint64_t> Arguments::number(const std::string& name, std::uint64_t lowest,
                                               std::uint64_t highest) const {
  if (!has(name)) return {};
  std::uint64_t value = 0;
  try {
    value = measure::parse_count(text(name));
  } catch (const InputError& error) {
    throw InputError("{}: {}", name, error.what());
  }
  if (value < lowest) throw InputError("{} must be at least {}", name, lowest);
  if (value > highest) throw InputError("{} must be at most {}", name, highest);
  return value;
}

Registration::Registration(Command (*describe)()) { registered<Command>().push_back(describe); }
Registration::Registration(Extension (*describe)()) { registered<Extension>().push_back(describe); }

std::vector<Command> commands() {
  std::vector<Command> all;
  for (const auto describe : registered<Command>()) all.push_back(describe());
  for (const auto describe : registered<Extension>()) {
    const Extension extension = describe();
    for (auto& command : all) {
      if (command.name == extension.command) extend(command, extension);
    }
  }
  std::ranges::sort(all, {},
                    [](const Command& command) { return std::pair(command.name != "run", command.name); });
  return all;
}

int run_command_line(int argc, const char* const* argv) {
  handle_signals();
  try {
    const auto all = commands();
    const Parsed parsed = parse_command_line(all, argc, argv);
    if (!parsed.command) return parsed.exit_code;
    const Arguments arguments(parsed.given);
    check_destinations(arguments);
    const auto objects = toolchain::ObjectStore::shared();  // For all of the command's builds.
    return parsed.command->run(arguments);
  } catch (const Interrupted& error) {
    return fail(error.what(), interrupted_status());
  } catch (const RunError& error) {
    return fail(error.what(), run_failed);
  } catch (const std::bad_alloc&) {
    return fail("out of memory; try fewer --jobs, variants or inputs, or allow it more memory", bad_input);
  } catch (const std::exception& error) {
    return fail(error.what(), bad_input);
  }
}

}  // namespace tickmark::cli
