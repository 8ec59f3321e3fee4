#include "drivers/command_line.hpp"

#include <cmath>
#include <ranges>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/error.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

std::string flag_of(const std::string& name) { return name.substr(0, name.find(' ')); }

/// Leaves out which options need or exclude which; an error tells that when it matters.
class HelpFormatter final : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string value = option->get_default_str();
    return fmt::format(" {}{}{}", option->get_type_name(), value.empty() ? "" : "=", value);
  }
};

}  // namespace

CommandLine::CommandLine(const std::string& command, const std::string& description)
    : app_(std::make_unique<CLI::App>(description, "winnow " + command)) {
  app_->allow_extras();
  app_->allow_config_extras(CLI::config_extras_mode::error);
  app_->set_config("--config", "", "Read options from lines of name = value")->type_name("FILE");
  app_->formatter(std::make_shared<HelpFormatter>());
  app_->get_formatter()->column_width(32);
}

CommandLine::~CommandLine() = default;

void CommandLine::describe_last(CLI::Option* option, const std::string& name) {
  last_ = option->group(section_)->type_name(std::string(trim(name.substr(flag_of(name).size()))));
}

void CommandLine::add(const std::string& name, std::string& value, const std::string& help) {
  describe_last(app_->add_option(flag_of(name), value, help)->default_str(value), name);
}

void CommandLine::add(const std::string& name, std::vector<std::string>& list,
                      const std::string& help) {
  describe_last(app_->add_option(flag_of(name), list, help)->delimiter(','), name);
}

void CommandLine::add(const std::string& name, bool& flag, const std::string& help) {
  describe_last(app_->add_flag(name, flag, help), name);
}

void CommandLine::add_repeated(const std::string& name, std::vector<std::string>& list,
                               const std::string& help) {
  describe_last(app_->add_option(flag_of(name), list, help), name);
}

void CommandLine::add_choice(const std::string& name, std::string& value,
                             std::vector<std::string> choices, const std::string& help) {
  add(name, value, fmt::format("{}: {}", help, fmt::join(choices, ", ")));
  last_->each([name, choices = std::move(choices)](const std::string& given) {
    if (std::ranges::contains(choices, given)) return;
    throw InputError("{} {} does not exist; the choices are {}{}", flag_of(name), in_quotes(given),
                     fmt::join(choices, ", "), suggestion(given, choices));
  });
}

template <class T>
void CommandLine::add_number(const std::string& name, T& value, double least, double most,
                             const std::string& help) {
  constexpr bool whole = !std::is_same_v<T, double> && !std::is_same_v<T, std::optional<double>>;
  const auto assign = [=, &value](const std::string& given) {
    const double number = parse_number(given).value_or(least - 1);
    if (number < least || number > most ||
        (whole && (number != std::floor(number) || given.contains(',')))) {
      throw InputError("{} needs a {}number from {} to {}, not {}", flag_of(name),
                       whole ? "whole " : "", least, most, in_quotes(given));
    }
    value = static_cast<std::conditional_t<whole, Index, double>>(number);
  };
  describe_last(app_->add_option_function<std::string>(flag_of(name), assign, help), name);
  if constexpr (std::is_arithmetic_v<T>) last_->default_str(fmt::format("{}", value));
}

template void CommandLine::add_number(const std::string&, Index&, double, double,
                                      const std::string&);
template void CommandLine::add_number(const std::string&, std::optional<Index>&, double, double,
                                      const std::string&);
template void CommandLine::add_number(const std::string&, double&, double, double,
                                      const std::string&);

template void CommandLine::add_number(const std::string&, std::optional<double>&, double, double,
                                      const std::string&);

bool CommandLine::was_given(const std::string& flag) const {
  const CLI::Option* option = app_->get_option_no_throw(flag);
  return option != nullptr && option->count() > 0;
}

void CommandLine::require() { last_->required(); }
void CommandLine::needs(const std::string& other) { last_->needs(other); }
void CommandLine::excludes(const std::string& other) { last_->excludes(other); }

std::optional<std::string> CommandLine::parse(std::span<const std::string> arguments) {
  std::string fault;
  try {
    app_->parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return app_->help();
  } catch (const CLI::ConfigError& error) {
    fault = fmt::format("{}: {}; write each line as option = value, without dashes",
                        app_->get_config_ptr()->results().at(0), error.what());
  } catch (const CLI::ParseError& error) {
    fault = error.what();
  }
  // A mistyped flag comes first: it is the likely cause of any other fault.
  if (const auto unknown = app_->remaining(); !unknown.empty()) {
    const auto flags =
        std::as_const(*app_).get_options() |
        std::views::transform([](const CLI::Option* option) { return option->get_name(); }) |
        std::ranges::to<std::vector>();
    const std::string nearest = suggestion(unknown[0].substr(0, unknown[0].find('=')), flags);
    fault = fmt::format("unknown option {}{}", in_quotes(unknown[0]), nearest);
  }
  if (fault.empty()) return {};
  throw InputError("{} (see {} --help)", fault, app_->get_name());
}

}  // namespace winnow
