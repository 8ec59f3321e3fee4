#include <algorithm>

#include <fmt/format.h>

#include "io/report/markup.hpp"
#include "io/report/plot.hpp"
#include "io/report/sections.hpp"

namespace winnow {
namespace {

/// The leading rows of one table, in each of the traits.
struct Comparison {
  Comparison(const ResultView& result, std::span<const std::string> traits,
             const std::string& table, const std::string& key, Index most) {
    std::vector<double> merits;
    for (const std::string& trait : traits) {
      const StoredRows& own = by_trait.emplace_back(result.rows(table, trait));
      const std::vector<double> values = own.numbers(own.first_of({"pip", "norm", "effect"}));
      merits.resize(values.size());
      for (Index at = 0; at < values.size(); ++at) merits[at] += std::fmax(std::abs(values[at]), 0);
    }
    rows = largest(merits, most);
    for (const Index row : rows)
      axis.names.emplace_back(-static_cast<double>(axis.names.size()),
                              shortened(by_trait[0].text(key, row), 22));
    axis.label = rows.size() < 3 ? "" : key;
    axis.least = 0.5 - static_cast<double>(rows.size());
  }

  std::vector<double> numbers(Index trait, const std::string& column) const {
    std::vector<double> values(rows.size());
    std::ranges::transform(rows, values.begin(),
                           [&](Index row) { return by_trait[trait].number(column, row); });
    return values;
  }

  std::vector<StoredRows> by_trait;
  std::vector<Index> rows;
  Axis axis{"", NAN, 0.5};
};

std::string heat_map(const Comparison& table, std::span<const std::string> traits,
                     const std::string& column, bool share_a_unit, std::string_view caption) {
  if (table.rows.empty()) return "";
  Axis across{"", -0.5, static_cast<double>(traits.size()) - 0.5};
  for (const std::string& trait : traits)
    across.names.emplace_back(across.names.size(), shortened(trait, traits.size() > 6 ? 7 : 15));
  Axis whole = Axis{""}.cover(0);
  for (Index trait = 0; trait < traits.size(); ++trait) whole.cover(table.numbers(trait, column));
  Plot plot(across, table.axis, Plot::full_width, 74 + 22 * static_cast<double>(table.rows.size()),
            160);
  for (Index trait = 0; trait < traits.size(); ++trait) {
    const std::vector<double> values = table.numbers(trait, column);
    const Axis range = share_a_unit ? whole : Axis{""}.cover(values).cover(0);
    const auto x = static_cast<double>(trait);
    for (Index at = 0; const auto& [y, name] : table.axis.names) {
      const double value = values[at++];
      plot.box({x - 0.49, x + 0.49}, {y - 0.46, y + 0.46}, value < 0 ? palette[0] : highlight,
               0.04 + 0.6 * std::abs(value) / std::max({range.most, -range.least, 1e-300}),
               fmt::format("{} on {}", name, traits[trait]));
      plot.centred_text(x, y, figure_text(value));
    }
  }
  return figure(
      plot.svg(),
      fmt::format("{}{}", caption, share_a_unit ? "" : " Shades compare only within a column."),
      true);
}

std::string forest(const Comparison& table, std::span<const std::string> studies) {
  if (table.rows.empty()) return "";
  Axis across = Axis{"Log odds per allele"}.cover(0);
  for (Index study = 0; study < studies.size(); ++study) {
    for (const char* column : {"effect", "lower", "upper"})
      across.cover(table.numbers(study, column));
  }
  const auto count = static_cast<double>(studies.size());
  Plot plot(across, table.axis, Plot::full_width,
            74 + (10 + 9 * count) * static_cast<double>(table.rows.size()), 160);
  plot.vertical(0, "");
  for (Index study = 0; study < studies.size(); ++study) {
    const std::string_view colour = palette[study % palette.size()];
    const std::vector<double> lower = table.numbers(study, "lower");
    const std::vector<double> upper = table.numbers(study, "upper");
    std::vector<double> heights;
    for (Index at = 0; at < lower.size(); ++at) {
      const double y = heights.emplace_back(table.axis.names[at].first + 0.35 -
                                            0.7 * (static_cast<double>(study) + 0.5) / count);
      plot.line(std::array{lower[at], upper[at]}, std::array{y, y}, colour);
    }
    plot.points(
        table.numbers(study, "effect"), heights, [=](Index /*at*/) { return colour; },
        [&](Index at) {
          return fmt::format("{} in {}", table.axis.names[at].second, studies[study]);
        },
        100, 3.5);
  }
  plot.legend(studies);
  return figure(plot.svg(),
                table.by_trait[0].has("lower")
                    ? "The leading markers' effects in each study, with 95% credible intervals."
                    : "The leading markers' effects in each study.",
                true);
}

}  // namespace

std::string joint_figures(const ResultView& result, std::span<const std::string> traits) {
  if (!result.is_joint() || result.command() != "fit") return "";
  const Comparison markers(result, traits, "markers", "marker", 12);
  return heat_map({result, traits, "groups", "group", 15}, traits, "norm", result.has_studies(),
                  "The leading groups: the norm of their markers' effects on each.") +
         (result.has_studies()
              ? forest(markers, traits)
              : heat_map(markers, traits, "effect", false,
                         "The leading markers: their effects per allele on each trait."));
}

}  // namespace winnow
