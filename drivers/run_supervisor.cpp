#include "drivers/run_supervisor.hpp"

#include <atomic>
#include <csignal>

namespace winnow {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGUSR1, SIGTERM}) {
    std::signal(signal, [](int /*signal*/) { stop_requested = true; });
  }
}

Supervisor::Request RunSupervisor::poll() {
  if (stop_requested) return Request::stop;
  if (checkpoints_ == nullptr || since_checkpoint_.seconds() < interval_seconds_) {
    return Request::carry_on;
  }
  since_checkpoint_ = {};
  return Request::checkpoint;
}

}  // namespace winnow
