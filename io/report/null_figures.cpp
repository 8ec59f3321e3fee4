#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "io/report/markup.hpp"
#include "io/report/plot.hpp"
#include "io/report/sections.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// The strongest tests one by one, and quantiles of the rest.
std::string quantile_plot(const ResultView& result, const MarkerScores& scores, double inflation) {
  constexpr Index bins = 4000;
  const std::vector<Index> best = largest(scores.values, 300);
  if (best.empty()) return "";
  const double cut = scores.values[best.back()];
  std::vector<std::pair<Index, Index>> counts(bins + 1);  // with one marker of each
  double tests = 0;
  for (Index at = 0; at < scores.values.size(); ++at) {
    tests += std::isnan(scores.values[at]) ? 0 : 1;
    if (!(scores.values[at] >= 0) || scores.values[at] >= cut) continue;
    auto& [count, marker] = counts[static_cast<Index>(scores.values[at] / cut * bins)];
    ++count;
    marker = at;
  }
  std::vector<Index> markers;
  std::vector<double> expected;
  std::vector<double> observed;
  double rank = 0;
  const auto add = [&](Index count, Index marker) {
    markers.push_back(marker);
    expected.push_back(std::log10(tests / (rank + static_cast<double>(count) / 2)));
    observed.push_back(scores.values[marker]);
    rank += static_cast<double>(count);
  };
  for (const Index marker : best) add(1, marker);
  rank = static_cast<double>(
      std::ranges::count_if(scores.values, [=](double value) { return value >= cut; }));
  for (Index bin = counts.size(); bin-- > 0;) {
    if (counts[bin].first > 0) add(counts[bin].first, counts[bin].second);
  }
  const std::array diagonal{0.0, expected[0]};
  Plot plot(Axis{"Expected −log₁₀ p"}.cover(diagonal),
            Axis{"Observed −log₁₀ p"}.cover(diagonal).cover(observed));
  plot.line(diagonal, diagonal, grey, "no association", 1);
  plot.points(
      expected, observed, [](Index /*at*/) { return palette[0]; },
      [&](Index at) { return std::string(result.markers()[markers[at]].name); }, 600);
  return figure(
      plot.svg(),
      fmt::format("The p-values{} against those of no association. Genomic inflation is {:.2f}.",
                  scores.term.empty() ? "" : " for " + scores.term, inflation));
}

std::string null_histogram(std::span<const double> maxima, const StoredClaim& claim) {
  constexpr Index bins = 30;
  const Axis across = Axis{"Largest " + claim.statistic}.cover(maxima);
  const double width = (across.most - across.least) / bins;
  if (!(width > 0)) return "";
  std::vector<double> counts(bins);
  for (const double one : maxima) {
    if (std::isfinite(one))
      ++counts[std::min(static_cast<Index>((one - across.least) / width), bins - 1)];
  }
  Plot plot(across, Axis{"Permutations"}.cover(counts).cover(0));
  for (Index bin = 0; bin < bins; ++bin) {
    const double start = across.least + width * static_cast<double>(bin);
    plot.box({start, start + 0.92 * width}, {0, counts[bin]}, palette[0], 0.7,
             figure_text(counts[bin]));
  }
  plot.vertical(claim.threshold, fmt::format("{:.3g}% threshold: {}", 100 * claim.level,
                                             figure_text(claim.threshold)));
  return figure(
      plot.svg(),
      fmt::format("The null distribution of the largest statistic among {} ({}), from {}.",
                  claim.units, claim.trait, count_of(maxima.size(), "permutation")));
}

}  // namespace

std::string null_figures(const ResultView& result, const std::string& trait) {
  std::string html;
  const bool is_scan = result.command() == "scan";
  for (Index term = 0; const StoredRows& rows : result.rows("markers", trait).runs("term")) {
    if (is_scan)
      html += quantile_plot(result, MarkerScores(rows),
                            result.rows("traits", trait).number("inflation", term));
    if (term++ > 0 && !is_scan) break;
    for (const StoredClaim& claim : result.claims(trait, rows.text("term")))
      html += null_histogram(result.null_of(claim), claim);
  }
  return html;
}

}  // namespace winnow
