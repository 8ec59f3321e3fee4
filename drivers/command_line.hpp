#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/tile.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace winnow {

/// One command's options. Wraps CLI11, so that it is compiled once and its faults read like ours.
class CommandLine {
 public:
  /// The description opens `--help`.
  CommandLine(const std::string& command, const std::string& description);
  ~CommandLine();
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  /// The heading of the options added next.
  void section(std::string title) { section_ = std::move(title); }

  /// `name` is as in "--out PREFIX". A variable's present value is its default.
  void add(const std::string& name, std::string& value, const std::string& help);
  void add(const std::string& name, std::vector<std::string>& list, const std::string& help);
  void add(const std::string& name, bool& flag, const std::string& help);
  /// Its values keep their commas.
  void add_repeated(const std::string& name, std::vector<std::string>& list,
                    const std::string& help);
  void add_choice(const std::string& name, std::string& value, std::vector<std::string> choices,
                  const std::string& help);
  /// T is Index or double, or an optional one.
  template <class T>
  void add_number(const std::string& name, T& value, double least, double most,
                  const std::string& help);

  // These apply to the option added last.
  void require();
  void needs(const std::string& other);
  void excludes(const std::string& other);

  /// Returns the help text if that is all that was asked for. Throws an InputError.
  std::optional<std::string> parse(std::span<const std::string> arguments);
  /// After that.
  bool was_given(const std::string& flag) const;

 private:
  void describe_last(CLI::Option* option, const std::string& name);

  std::unique_ptr<CLI::App> app_;
  std::string section_;
  CLI::Option* last_ = nullptr;
};

}  // namespace winnow
