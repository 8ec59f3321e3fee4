#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace winnow {

/// A fault in the user's files or options. The message says where, what, and how to go on.
class InputError : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit InputError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// A failure that every rank knows of and unwinds from together.
class AgreedError : public std::runtime_error {
 public:
  AgreedError(const std::string& message, bool bad_input)
      : std::runtime_error(message), bad_input_(bad_input) {}
  bool is_bad_input() const { return bad_input_; }

 private:
  bool bad_input_;
};

inline const char* failure_message(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return error.what();
  return "out of memory; ask for more, or spread the markers over more nodes with --shards";
}

}  // namespace winnow
