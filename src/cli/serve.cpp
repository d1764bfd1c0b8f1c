#include <algorithm>

#include "base/error.hpp"
#include "cli/common.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "measure/option_text.hpp"
#include "server/server.hpp"

namespace tickmark::cli {
namespace {

constexpr unsigned max_jobs = 64;
constexpr std::chrono::duration<double> max_time_limit = std::chrono::hours(24);

std::optional<server::Board> read_board(const Arguments& arguments) {
  if (!arguments.has("--probe")) {
    if (arguments.has("--target") || arguments.has("--flash"))
      throw InputError("--target and --flash describe a board, so they need --probe");
    return {};
  }
  const std::string chip = arguments.text("--target", measure::default_target);
  if (std::ranges::count(target::chip_names(), chip) == 0)
    throw InputError("unknown target '{}'; give a name from `tickmark targets`", chip);
  return server::Board{arguments.text("--probe"), chip, arguments.has("--flash")};
}

int serve(const Arguments& arguments) {
  server::Settings settings{.board = read_board(arguments)};
  settings.port = arguments.number("--port", 0, UINT16_MAX).value_or(settings.port);
  settings.jobs = arguments.number("--jobs", 1, max_jobs).value_or(settings.jobs);
  if (arguments.has("--time-limit"))
    settings.time_limit = std::min(measure::parse_duration(arguments.text("--time-limit")), max_time_limit);
  for (const auto& folder : arguments.all("--toolchain")) settings.toolchains.emplace_back(folder);
  server::serve(settings, [&](const std::string& url) {
    write_output(arguments, url + "\n");
    write_log("Open that address in a browser. Ctrl-C stops the playground.\n");
  });
  return done;
}

Command describe() {
  const Options options{
      {"--port", "N", "On 127.0.0.1; default 8765, and 0 picks a free one"},
      {.name = "--jobs", .value = "N", .help = "Jobs that run at a time; default 2", .alias = "-j"},
      {"--time-limit", "TIME", "For one job; default 30s"},
      {"--toolchain", "DIR", "Let jobs read this folder, and use the compilers in its bin", true},
      {"--probe", "HOST:PORT", "Offer this board as a target"},
      {"--target", "CHIP", "The board's chip; default stm32f407"},
      {"--flash", "", "Allow programming the board's flash"},
  };
  return {"serve", "Start the web playground, and print its address", options, serve,
          "tickmark serve --port 0"};
}

const Registration registration{describe};

}  // namespace
}  // namespace tickmark::cli
