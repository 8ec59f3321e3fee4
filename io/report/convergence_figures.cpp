#include <algorithm>

#include <fmt/format.h>

#include "io/report/markup.hpp"
#include "io/report/plot.hpp"
#include "io/report/sections.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

std::string trace(const std::vector<std::vector<double>>& chains, const StoredRows& summary) {
  constexpr Index most_draws = 250;
  const Index length = chains[0].size();
  std::vector<double> numbers;
  for (Index draw = 0; draw < length; draw += divide_up(length, most_draws))
    numbers.push_back(static_cast<double>(draw));
  std::string name = summary.text("parameter");
  std::ranges::replace(name, '_', ' ');
  Axis values{name};
  std::vector<std::vector<double>> thinned(std::min(chains.size(), palette.size()));
  std::vector<std::string> names;
  for (std::vector<double>& own : thinned) {
    for (const double draw : numbers)
      own.push_back(chains[names.size()].at(static_cast<Index>(draw)));
    values.cover(own);
    names.push_back(fmt::format("chain {}", names.size() + 1));
  }
  if (!(values.most > values.least)) return "";
  Plot plot(Axis{"Stored draw"}.cover(0).cover(static_cast<double>(length)), values);
  for (Index chain = 0; chain < thinned.size(); ++chain)
    plot.line(numbers, thinned[chain], palette[chain], names[chain], 0.7);
  plot.legend(names);
  return figure(plot.svg(),
                fmt::format("Traces after burn-in, which should overlap without a trend. R-hat is "
                            "{:.3f}, with {} effective draws.",
                            summary.number("rhat"), figure_text(summary.number("ess"))));
}

std::string chain_against_chain(const StoredRows& pips) {
  if (pips.empty()) return "";
  constexpr std::array diagonal{0.0, 1.0};
  Plot plot({"PIP in chain 1", 0, 1}, {"PIP in chain 2", 0, 1});
  plot.line(diagonal, diagonal, grey, "agreement", 1);
  const std::vector<std::string> names = pips.texts("marker");
  plot.points(
      pips.numbers("first"), pips.numbers("second"), [](Index /*at*/) { return palette[0]; },
      [&](Index at) { return names[at]; });
  return figure(
      plot.svg(),
      "The likeliest markers' PIPs in two separate chains, which agree if the sampler has mixed.");
}

std::string ascent(const StoredRows& rows) {
  if (rows.size() < 2) return "";
  const std::vector<double> sweeps = rows.numbers("sweep");
  const std::vector<double> bounds = rows.numbers("lower_bound");
  Plot plot(Axis{"Step"}.cover(sweeps), Axis{"Lower bound"}.cover(bounds), Plot::half_width, 290,
            70);
  plot.line(sweeps, bounds, palette[0]);
  return figure(plot.svg(),
                "The lower bound of variational Bayes, which levels off as it converges.");
}

}  // namespace

std::string convergence_figures(const ResultView& result, const std::string& trait) {
  const StoredRows& parameters = result.rows("parameters", trait);
  std::string html;
  Index shown = 0;
  for (const char* name :
       {"heritability", "n_included", "residual_variance", "level_variance", "intercept"}) {
    const auto chains = shown < 3 ? result.draws(name, trait) : std::vector<std::vector<double>>{};
    if (chains.empty()) continue;
    html += trace(chains, parameters.where("parameter", name));
    ++shown;
  }
  return html + chain_against_chain(result.rows("chain_pips", trait)) +
         ascent(result.rows("lower_bound", trait));
}

}  // namespace winnow
