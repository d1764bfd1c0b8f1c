#include "cli/progress.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <mutex>
#include <utility>

#include "measure/option_text.hpp"

namespace tickmark::cli {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t bar_width = 20;

std::recursive_mutex terminal;
bool bar_shown = false;

// Of the work that is going on. A resumed sweep does not start from 0.
Clock::time_point began, next_drawing;
std::uint64_t done_at_first = 0, done_at_last = UINT64_MAX;

std::string short_count(double count) {
  if (count >= 1e9) return fmt::format("{:.2f}G", count / 1e9);
  if (count >= 1e6) return fmt::format("{:.1f}M", count / 1e6);
  return count >= 1e4 ? fmt::format("{:.0f}k", count / 1e3) : fmt::format("{:.0f}", count);
}

std::string describe(const measure::Progress& progress, double seconds) {
  const auto done = static_cast<double>(progress.done), total = static_cast<double>(progress.total);
  const double rate = static_cast<double>(progress.done - done_at_first) / seconds;
  const std::string pace = fmt::format("{} inputs, {}/s", short_count(done), short_count(rate));
  if (progress.total < progress.done || rate == 0) return pace;
  const std::string filled(static_cast<std::size_t>(bar_width * done / total), '#');
  return fmt::format("[{:<{}}] {}, {} left", filled, bar_width, pace,
                     measure::duration_text((total - done) / rate));
}

}  // namespace

void show_progress(const measure::Progress& progress) {
  const std::lock_guard lock(terminal);
  const auto now = Clock::now();
  if (progress.done < std::exchange(done_at_last, progress.done)) {
    began = now;
    next_drawing = now + 500ms;
    done_at_first = progress.done;
  }
  if (now < next_drawing) return;
  next_drawing = now + 200ms;
  const double seconds = std::chrono::duration<double>(now - began).count();
  std::fputs(fmt::format("\r{:.12} {}\033[K", progress.name, describe(progress, seconds)).c_str(), stderr);
  bar_shown = true;
}

void clear_progress() {
  const std::lock_guard lock(terminal);
  if (std::exchange(bar_shown, false)) std::fputs("\r\033[K", stderr);
}

void write_log(std::string_view text) {
  const std::lock_guard lock(terminal);
  clear_progress();
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace tickmark::cli
