#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "io/report/markup.hpp"
#include "io/report/plot.hpp"
#include "io/report/sections.hpp"

namespace winnow {
namespace {

std::string effect_paths(const StoredRows& rows, std::span<const double> lambdas,
                         const Axis& across, double chosen) {
  if (rows.empty()) return "";
  const std::vector<std::string> names = rows.texts("marker");
  const std::vector<double> at_lambdas = rows.numbers("lambda");
  const std::vector<double> effects = rows.numbers("effect");
  std::map<std::string, std::vector<double>> paths;
  for (Index at = 0; at < names.size(); ++at) {
    const Index point = std::ranges::find(lambdas, at_lambdas[at]) - lambdas.begin();
    paths.try_emplace(names[at], lambdas.size()).first->second.at(point) = effects[at];
  }
  Plot plot(across, Axis{"Effect per SD of the marker"}.cover(effects).cover(0));
  for (Index at = 0; const auto& [name, path] : paths)
    plot.line(lambdas, path, palette[at++ % palette.size()], name, 1.3);
  plot.vertical(chosen, "chosen");
  return figure(plot.svg(),
                fmt::format("The path of the first {} markers to enter, as the penalty falls.",
                            paths.size()));
}

}  // namespace

std::string tuning_criterion(const ResultView& result, const StoredRows& path) {
  if (!std::isnan(path.number("cv"))) return "cv";
  std::string asked = result.setting("tune");
  if (asked == "aic" || asked == "bic" || asked == "ebic") return asked;
  const std::vector<double> extended = path.numbers("ebic");
  return path.number("selected", std::ranges::min_element(extended) - extended.begin()) == 1
             ? "ebic"
             : "bic";
}

std::string criterion_name(const std::string& column) {
  static const std::map<std::string, std::string> names{
      {"cv", "cross-validated loss"}, {"aic", "AIC"}, {"bic", "BIC"}, {"ebic", "extended BIC"}};
  return names.at(column);
}

std::string path_figures(const ResultView& result, const std::string& trait) {
  const StoredRows& path = result.rows("path", trait);
  if (path.size() < 2) return "";
  const std::vector<double> marks = path.numbers("selected");
  const Index chosen = std::ranges::max_element(marks) - marks.begin();
  std::vector<double> places = path.numbers("lambda");
  const bool has_lambdas = !std::isnan(places[0]);
  if (!has_lambdas) std::ranges::iota(places, 0);
  Axis across{has_lambdas ? "λ" : "Step", NAN, NAN, has_lambdas};
  across.cover(places);
  if (has_lambdas) std::swap(across.least, across.most);

  const std::string criterion = tuning_criterion(result, path);
  const std::vector<double> values = path.numbers(criterion);
  const std::vector<double> sizes = path.numbers("n_included");
  std::vector<double> lower = path.numbers("cv_se");
  std::vector<double> upper = lower;
  std::ranges::transform(values, upper, lower.begin(), std::minus{});
  std::ranges::transform(values, upper, upper.begin(), std::plus{});
  Plot plot(across, Axis{criterion_name(criterion)}.cover(values).cover(lower).cover(upper));
  plot.band(places, lower, upper, palette[0]);
  plot.points(
      places, values, [&](Index at) { return at == chosen ? highlight : palette[0]; },
      [&](Index at) { return fmt::format("{} with an effect", sizes[at]); });
  plot.vertical(places[chosen], fmt::format("chosen: {} with an effect", sizes[chosen]));
  return effect_paths(result.rows("path_effects", trait), places, across, places[chosen]) +
         figure(plot.svg(), fmt::format("The {} along the path{}.", criterion_name(criterion),
                                        criterion == "cv" ? ", with one standard error" : ""));
}

}  // namespace winnow
