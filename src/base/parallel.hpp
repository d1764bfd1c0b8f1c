#pragma once

#include <cstddef>
#include <functional>

namespace tickmark {

unsigned available_cores();

// Calls task(0) to task(count - 1) on up to `threads` threads. Tasks that call this in turn share their
// threads out between them. Rethrows the lowest task's exception.
void run_in_parallel(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task);

}  // namespace tickmark
