#include "drivers/run_supervisor.hpp"

#include <atomic>
#include <csignal>

namespace winnow {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

void catch_stop_signals() {
  const auto request_stop = [](int signal) {
    stop_requested = true;
    if (signal == SIGINT) std::signal(SIGINT, SIG_DFL);  // a second Ctrl-C ends it at once
  };
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT, SIGHUP}) {
    const bool was_ignored = std::signal(signal, request_stop) == SIG_IGN;  // as under nohup
    if (was_ignored && (signal == SIGINT || signal == SIGHUP)) std::signal(signal, SIG_IGN);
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
