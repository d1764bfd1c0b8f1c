#include "cli/output.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "cli/progress.hpp"

namespace tickmark::cli {
namespace {

namespace fs = std::filesystem;

bool to_file(const Arguments& arguments) { return arguments.text("--output", "-") != "-"; }

// A device or a pipe may well be named twice.
bool same_file(const fs::path& one, const fs::path& other) {
  std::error_code unknown;
  if (fs::exists(one, unknown))
    return fs::is_regular_file(one, unknown) && fs::equivalent(one, other, unknown);
  return fs::absolute(one, unknown).lexically_normal() == fs::absolute(other, unknown).lexically_normal();
}

void check_destination(const Arguments& arguments, const std::string& option) {
  const std::string path = arguments.text(option);
  if (path.empty()) throw InputError("{} is empty; give it the name of a file", option);
  for (const char* input : {"FILE", "OLD", "NEW", "SHARD", "CASES", "--config", "--target", "--serial",
                            "--compile-commands", "--checkpoint"}) {
    for (const auto& file : arguments.all(input)) {
      const bool names_a_chip = input == std::string_view("--target") && !has_extension(file, ".toml");
      if (input == option || names_a_chip || !same_file(path, file)) continue;
      throw InputError("{} would replace {}, which this command reads; name another file", option, file);
    }
  }
  check_writable(path);
}

}  // namespace

Options output_options() {
  return {
      {.name = "--format",
       .value = "NAME",
       .help = "Default: a table, or what the output file's extension implies",
       .choices = report::format_names()},
      {.name = "--output", .value = "FILE", .help = "Write there, not to standard output", .alias = "-o"},
  };
}

Options table_or_json_options() {
  Options options = output_options();
  options.front().choices = {"table", "json"};
  return options;
}

bool wants_json(const Arguments& arguments) { return format_of(arguments) == "json"; }

// A shard is for `merge` to read, so it is JSON unless the user says otherwise.
std::string format_of(const Arguments& arguments) {
  const bool for_merge = arguments.has("--shard") && arguments.has("--output");
  return arguments.text("--format", for_merge ? "json" : report::format_for(arguments.text("--output")));
}

report::Style style_of(const Arguments& arguments) {
  return to_file(arguments) ? report::Style{} : report::terminal_style();
}

void check_destinations(const Arguments& arguments) {
  if (to_file(arguments)) check_destination(arguments, "--output");
  if (arguments.has("--checkpoint")) check_destination(arguments, "--checkpoint");
}

void write_output(const Arguments& arguments, std::string_view text) {
  clear_progress();
  if (to_file(arguments)) return write_file(arguments.text("--output"), text);
  write_standard_output(text);
}

int report_results(const Arguments& arguments, const result::Results& results) {
  const auto log_table = [&] { write_log(report::render(results, "table")); };
  if (interrupted() && to_file(arguments)) {
    log_table();  // Partial results must not take a baseline's place.
    return interrupted_status();
  }
  const std::string text = report::render(results, format_of(arguments), style_of(arguments));
  try {
    write_output(arguments, text);
  } catch (const InputError&) {
    log_table();  // They may have taken hours.
    throw;
  }
  log_failures(arguments, report::failures(results));
  return interrupted() ? interrupted_status() : result::exit_code(results);
}

void log_failures(const Arguments& arguments, const std::vector<std::string>& failures) {
  if (!to_file(arguments) && format_of(arguments) == "table") return;
  for (const auto& failure : failures) write_log(failure + "\n");
}

}  // namespace tickmark::cli
