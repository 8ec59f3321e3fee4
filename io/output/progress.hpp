#pragma once

#include <chrono>
#include <string>

#include "kernels/tile.hpp"

namespace winnow {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Such as "4.2 s", "3 min 20 s" or "2 h 5 min".
std::string duration_text(double seconds);

/// A bar on standard error with the time left, or plain lines where that is not a terminal.
class Progress {
 public:
  Progress();
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// If `is_open_ended`, what is wanted means nothing, and only the steps so far are shown.
  void begin(std::string label, bool is_open_ended);
  void show(Index done, Index wanted);
  /// Makes room for other output.
  void clear();

 private:
  bool on_terminal_;
  bool is_open_ended_ = false;
  bool bar_is_shown_ = false;
  std::string label_;
  Stopwatch stopwatch_;
  double next_line_at_ = 0;
};

}  // namespace winnow
