#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "report/report.hpp"
#include "result/result.hpp"

// Where a command's results go, and in which format.
namespace tickmark::cli {

Options output_options();  // --format, --output

// For commands whose output is no Result.
Options table_or_json_options();
bool wants_json(const Arguments& arguments);

std::string format_of(const Arguments& arguments);
report::Style style_of(const Arguments& arguments);

// Throws InputError, before any work is done, if --output or --checkpoint cannot be written or would
// replace one of the command's other files.
void check_destinations(const Arguments& arguments);

// To --output, replaced atomically, or else to standard output.
void write_output(const Arguments& arguments, std::string_view text);

// Writes the results in the chosen format, and returns the exit code that they call for.
int report_results(const Arguments& arguments, const result::Results& results);

// Logs them, unless the output is the table that shows them.
void log_failures(const Arguments& arguments, const std::vector<std::string>& failures);

}  // namespace tickmark::cli
