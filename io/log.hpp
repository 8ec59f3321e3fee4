#pragma once

#include <fstream>
#include <string>

#include <fmt/format.h>

namespace winnow {

/// Lines for the terminal and the log file. Only the world's root has a log that speaks.
class Log {
 public:
  explicit Log(bool speaks) : speaks_(speaks) {}

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (speaks_) write(stdout, fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  /// Goes to standard error.
  void error(std::string_view message);

  /// Writes the lines so far to a file, and all later ones. Called once the input has passed, so
  /// that a mistyped command leaves an earlier run's log alone.
  void open(const std::string& path, bool append);
  /// All lines so far.
  const std::string& text() const { return text_; }

 private:
  void write(std::FILE* terminal, std::string text);

  bool speaks_;
  std::string text_;
  std::ofstream file_;
};

}  // namespace winnow
