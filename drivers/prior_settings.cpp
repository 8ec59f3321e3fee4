#include "drivers/prior_settings.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/error.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// A word without a name goes on with the values of the one before.
std::vector<std::pair<std::string, std::vector<std::string>>> split_names(
    std::span<const std::string> words, std::string_view flag) {
  std::vector<std::pair<std::string, std::vector<std::string>>> named;
  for (const std::string& word : words) {
    const Index sign = word.rfind('=');
    if (sign != std::string::npos) named.push_back({word.substr(0, sign), {}});
    if (named.empty()) throw InputError("{} needs NAME=VALUES, not {}", flag, in_quotes(word));
    named.back().second.push_back(word.substr(sign + 1));
  }
  return named;
}

std::string canonical(std::string_view name) {
  std::string text = lower_case(name);
  std::ranges::replace(text, '-', '_');
  return text;
}

PriorOptions::Values read_values(std::span<const std::string> words, std::string_view flag,
                                 std::span<const Setting> all, Index Setting::* count) {
  std::vector<Setting> settings;
  std::vector<std::string> names;
  for (const Setting& setting : all) {
    if (setting.*count == 0 || std::ranges::contains(names, setting.name)) continue;
    settings.push_back(setting);
    names.push_back(setting.name);
  }
  PriorOptions::Values values;
  for (const auto& [name, texts] : split_names(words, flag)) {
    const auto setting = std::ranges::find(settings, canonical(name),
                                           [](const Setting& one) { return canonical(one.name); });
    if (setting == settings.end()) {
      throw InputError("{} names {}, but with this model it can set only {}{}", flag,
                       in_quotes(name), fmt::join(names, ", "), suggestion(name, names));
    }
    const bool below_one =
        setting->value == Setting::Value::probability && count == &Setting::fixed_values;
    std::vector<double> numbers;
    for (const std::string& text : texts) numbers.push_back(parse_number(text).value_or(0));
    if (numbers.size() != (*setting).*count || std::ranges::min(numbers) < 1e-12 ||
        std::ranges::max(numbers) >= (below_one ? 1 : 1e12)) {
      throw InputError("{} {} needs {} from 1e-12 to below {}, not {}", flag, setting->name,
                       count_of((*setting).*count, "number"), below_one ? "1" : "1e12",
                       in_quotes(fmt::format("{}", fmt::join(texts, ","))));
    }
    if (setting->value == Setting::Value::ascending && !std::ranges::is_sorted(numbers)) {
      throw InputError("{} {} needs its values from the smallest to the largest", flag,
                       setting->name);
    }
    if (!values.emplace(setting->name, numbers).second) {
      throw InputError("{} names {} twice; name it once", flag, setting->name);
    }
  }
  return values;
}

}  // namespace

void read_prior_settings(std::span<const std::string> priors, std::span<const std::string> fixed,
                         std::span<const Setting> settings, PriorOptions& options) {
  options.priors = read_values(priors, "--prior", settings, &Setting::prior_values);
  options.fixed = read_values(fixed, "--fix", settings, &Setting::fixed_values);
  for (const auto& entry : options.fixed) {
    if (options.priors.contains(entry.first)) {
      throw InputError("{} is named in both --prior and --fix; drop one of them", entry.first);
    }
  }
}

}  // namespace winnow
