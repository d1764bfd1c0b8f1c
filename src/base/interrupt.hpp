#pragma once

#include <exception>
#include <functional>

namespace tickmark {

// From now on, a signal that ends the program first runs every Cleanup. A closed pipe and a limit on the
// size of files become errors of the write that meets them.
void handle_signals();

// Runs every Cleanup, then ends the program as that signal does.
[[noreturn]] void end_by_signal(int number);

// Something outside the process that must not outlast it: a folder, a draft or a child.
class Cleanup {
 public:
  // Calls `make` now. `undo` is called once, by the destructor or before a signal ends the program.
  Cleanup(const std::function<void()>& make, std::function<void()> undo);
  ~Cleanup();
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;

 private:
  std::function<void()> undo_;
};

// While one of these exists, Ctrl-C, SIGTERM or SIGHUP only sets `interrupted`, so that the work can end in
// order, with partial results. A second one ends the program.
class InterruptScope {
 public:
  InterruptScope();
  ~InterruptScope();
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
};

bool interrupted();
int interrupted_status();  // The exit status that says by what: 128 plus the signal.

struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace tickmark
