#include "io/output/progress.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace winnow {

std::string duration_text(double seconds) {
  const auto whole = static_cast<Index>(seconds);
  if (whole < 60) return fmt::format("{:.1f} s", seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::begin(std::string label, bool is_open_ended) {
  is_open_ended_ = is_open_ended;
  label_ = std::move(label);
  stopwatch_ = {};
  next_line_at_ = 1;
}

void Progress::show(Index done, Index wanted) {
  if (done == 0 || done == wanted) return clear();
  const double share = static_cast<double>(done) / static_cast<double>(wanted);
  const double elapsed = stopwatch_.seconds();
  const std::string status = is_open_ended_
                                 ? fmt::format("{} steps so far", done)
                                 : fmt::format("{:3.0f}%, {} left", 100 * share,
                                               duration_text(elapsed * (1 - share) / share));
  if (on_terminal_) {
    constexpr Index width = 20;
    winsize terminal{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal);
    const std::string line = fmt::format(
        "[{:-<{}}] {}  {}", std::string(width * done / wanted, '#'), width, status, label_);
    fmt::print(stderr, "\r{}\x1b[K",
               line.substr(0, terminal.ws_col > 0 ? terminal.ws_col - 1 : 79));
    bar_is_shown_ = true;
  } else if (elapsed >= next_line_at_) {
    fmt::print(stderr, "{}: {}\n", label_, status);
    next_line_at_ = elapsed + std::clamp(elapsed / 2, 5.0, 600.0);
  }
}

void Progress::clear() {
  if (bar_is_shown_) std::fputs("\r\x1b[K", stderr);
  bar_is_shown_ = false;
}

}  // namespace winnow
