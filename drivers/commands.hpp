#pragma once

#include "drivers/command_line.hpp"
#include "engine/parallel/communicator.hpp"
#include "io/log.hpp"

namespace winnow {

/// Ends a command that was only to check its input.
struct DryRunEnded : std::exception {};

/// What every rank passes to a command.
struct Invocation {
  std::span<const std::string> arguments;  ///< after the command's name
  std::string text;                        ///< the whole command line
  const Communicator& world;
  Log& log;

  /// False if the user only asked for help, which is then printed. Collective.
  bool parse(CommandLine& command_line) const {
    std::optional<std::string> help;
    world.agree_on([&] { help = command_line.parse(arguments); });
    if (help) log.line("{}", *help);
    return !help;
  }
};

void run_fit(const Invocation& invocation);
void run_scan(const Invocation& invocation);
void run_select(const Invocation& invocation);
void run_predict(const Invocation& invocation);
void run_cv(const Invocation& invocation);
void run_trend(const Invocation& invocation);
void run_report(const Invocation& invocation);
void run_simulate(const Invocation& invocation);

}  // namespace winnow
