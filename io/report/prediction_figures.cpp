#include <algorithm>

#include <fmt/format.h>

#include "io/report/markup.hpp"
#include "io/report/plot.hpp"
#include "io/report/sections.hpp"

namespace winnow {
namespace {

std::string against_observed(const StoredRows& rows, std::string_view caption) {
  const std::vector<double> observed = rows.numbers("observed");
  std::vector<double> predicted = rows.numbers("prediction");
  for (Index at = 0; at < observed.size(); ++at)
    predicted[at] = std::isnan(observed[at]) ? NAN : predicted[at];
  const Axis across = Axis{"Predicted"}.cover(predicted);
  if (std::isnan(across.least)) return "";
  const std::array diagonal{across.least, across.most};
  Plot plot(across, Axis{"Observed"}.cover(observed).cover(diagonal));
  const std::vector<std::string> ids =
      rows.size() < 20'000 ? rows.texts("id") : std::vector<std::string>{};
  plot.points(
      predicted, observed, [](Index /*at*/) { return palette[0]; },
      [&](Index at) { return ids.empty() ? rows.text("id", at) : ids[at]; }, 2000, 2);
  plot.line(diagonal, diagonal, highlight, "equality", 1.2);
  return figure(plot.svg(), caption);
}

std::string accuracy_by_fold(const StoredRows& all) {
  const std::vector<StoredRows> models = all.runs("model");
  Axis rows{"", 0.5 - static_cast<double>(models.size()), 0.5};
  std::vector<double> heights;
  std::vector<Index> pooled;
  for (const StoredRows& model : models) {
    heights.resize(heights.size() + model.size(), -static_cast<double>(pooled.size()));
    pooled.push_back(heights.size() - 1);
    rows.names.emplace_back(heights.back(), shortened(model.text("model"), 28));
  }
  const std::vector<double> correlations = all.numbers("correlation");
  Plot plot(Axis{"Held-out correlation"}.cover(correlations), rows, Plot::full_width,
            80 + 30 * static_cast<double>(models.size()), 190);
  const auto name = [&](Index at) {
    return fmt::format("fold {}: {:.3f}", all.text("fold", at), correlations[at]);
  };
  plot.points(correlations, heights, [](Index /*at*/) { return palette[4]; }, name, 1200, 3.5);
  for (const Index at : pooled)
    plot.line(std::array{correlations[at], correlations[at]},
              std::array{heights[at] - 0.35, heights[at] + 0.35}, highlight, name(at), 3);
  return html_table(all, pooled,
                    {"model", "n", "correlation", "marker_correlation", "mse", "slope", "auc"},
                    "Accuracy over all folds.") +
         figure(plot.svg(),
                "Each fold's correlation of predicted with observed values; the bar is that of all "
                "folds.",
                true);
}

}  // namespace

std::string prediction_figures(const ResultView& result, const std::string& trait) {
  const StoredRows& predictions = result.rows("predictions", trait);
  if (result.command() == "fit")
    return against_observed(predictions,
                            "Records against their fitted values. The fit has seen them, so new "
                            "individuals are predicted less well: winnow cv tells how well.");
  if (result.command() != "cv") return "";
  std::string html = accuracy_by_fold(result.rows("cv", trait));
  for (Index count = 0; const StoredRows& rows : predictions.runs("model")) {
    if (count++ < 6)
      html += against_observed(
          rows,
          fmt::format("Held-out records against their predictions by {}.", rows.text("model")));
  }
  return html;
}

}  // namespace winnow
