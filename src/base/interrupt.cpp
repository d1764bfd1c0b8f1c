#include "base/interrupt.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

namespace tickmark {
namespace {

using Clock = std::chrono::steady_clock;

// `timeout` and a closing terminal signal both the process and its group, which is not a second request.
constexpr std::chrono::milliseconds echo_time{500};
constexpr unsigned grace_seconds = 5;  // For an InterruptScope to close. Its work may be stuck.

std::atomic<unsigned> open_scopes;
std::atomic<int> first_signal, fatal_signal;
std::atomic<Clock::time_point> first_signal_time;

// A handler may not lock or allocate, so it wakes a thread to clean up.
std::atomic<bool> cleaner_started;
sem_t cleaner_alarm;

struct Pending {
  std::shared_mutex alive;  // Shared while something is made or undone. Ending the program takes it for good.
  std::mutex changing;
  std::vector<const std::function<void()>*> undos;
};

Pending& pending() {
  static auto* const all = new Pending;  // Never destroyed, since a signal can come during exit.
  return *all;
}

[[noreturn]] void die_of(int number) {
  std::signal(number, SIG_DFL);
  sigset_t just_it;
  sigemptyset(&just_it);
  sigaddset(&just_it, number);
  pthread_sigmask(SIG_UNBLOCK, &just_it, nullptr);
  std::raise(number);
  _exit(128 + number);  // A container's first process survives its own signals.
}

void end_soon(int number) {
  if (!cleaner_started) die_of(number);
  fatal_signal = number;
  sem_post(&cleaner_alarm);
}

void ask_to_stop(int number) {
  if (first_signal == 0 && open_scopes != 0) {
    first_signal_time = Clock::now();
    first_signal = number;
    alarm(grace_seconds);
  } else if (first_signal == 0 || Clock::now() > first_signal_time.load() + echo_time) {
    end_soon(number);
  }
}

void end_grace(int number) {
  if (first_signal == 0) return end_soon(number);
  if (open_scopes != 0) end_soon(first_signal);
}

void set_handler(int number, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

// As under `nohup`.
bool is_ignored(int number) {
  struct sigaction action {};
  sigaction(number, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

void start_cleaner() {
  static std::once_flag once;
  std::call_once(once, [] {
    handle_signals();
    sem_init(&cleaner_alarm, 0, 0);
    std::thread([] {
      while (sem_wait(&cleaner_alarm) != 0) continue;
      end_by_signal(fatal_signal);
    }).detach();
    cleaner_started = true;
  });
}

}  // namespace

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM}) set_handler(number, ask_to_stop);
  if (!is_ignored(SIGHUP)) set_handler(SIGHUP, ask_to_stop);
  set_handler(SIGALRM, end_grace);
  for (const int number : {SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU}) {
    if (!is_ignored(number)) set_handler(number, end_soon);
  }
  for (const int number : {SIGPIPE, SIGXFSZ}) set_handler(number, SIG_IGN);
  set_handler(SIGCHLD, SIG_DFL);  // If our parent ignored it, our children's statuses would be lost.
}

void end_by_signal(int number) {
  pending().alive.lock();
  // The latest first, so that a child has ended before its folder goes.
  std::for_each(pending().undos.rbegin(), pending().undos.rend(), [](const auto* undo) { (*undo)(); });
  die_of(number);
}

Cleanup::Cleanup(const std::function<void()>& make, std::function<void()> undo) : undo_(std::move(undo)) {
  start_cleaner();
  const std::shared_lock alive(pending().alive);
  make();
  const std::lock_guard lock(pending().changing);
  pending().undos.push_back(&undo_);
}

Cleanup::~Cleanup() {
  const std::shared_lock alive(pending().alive);
  undo_();
  const std::lock_guard lock(pending().changing);
  std::erase(pending().undos, &undo_);
}

InterruptScope::InterruptScope() { ++open_scopes; }
InterruptScope::~InterruptScope() { --open_scopes; }

bool interrupted() { return first_signal.load(std::memory_order_relaxed) != 0; }
int interrupted_status() { return 128 + first_signal; }

}  // namespace tickmark
