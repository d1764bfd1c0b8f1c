#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace tickmark {
namespace {

thread_local std::size_t tasks_at_once = 1;  // Of the calls that this thread is working for.

}  // namespace

unsigned available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void run_in_parallel(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task) {
  const std::size_t outer = tasks_at_once, width = std::min((threads + outer - 1) / outer, count);
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    tasks_at_once = outer * width;
    for (std::size_t i; (i = next++) < count;) {
      try {
        task(i);
      } catch (...) {
        failures[i] = std::current_exception();
        next = count;
      }
    }
    tasks_at_once = outer;
  };
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < width) helpers.emplace_back(work);
  } catch (const std::system_error&) {
    // The threads that the system did allow do all of the work.
  }
  work();
  helpers.clear();
  for (const auto& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace tickmark
