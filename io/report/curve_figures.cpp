#include <algorithm>

#include <fmt/format.h>

#include "io/report/markup.hpp"
#include "io/report/plot.hpp"
#include "io/report/sections.hpp"

namespace winnow {

std::string curve_figures(const ResultView& result, const std::string& trait) {
  constexpr Index most = 12;
  const StoredRows& all = result.rows("curves", trait);
  const bool of_markers = all.has("marker");
  const std::string key = of_markers ? "marker" : "term";
  const std::vector<StoredRows> curves = all.runs(key);
  std::string html;
  for (Index at = 0; at < std::min(curves.size(), most); ++at) {
    const std::string name = curves[at].text(key);
    const std::vector<double> times = curves[at].numbers("time");
    const std::vector<double> lower = curves[at].numbers("lower");
    const std::vector<double> upper = curves[at].numbers("upper");
    const bool is_mean = !of_markers && at == 0;
    const StoredRows visits = is_mean ? result.rows("predictions", trait) : StoredRows{};
    const std::vector<double> observed = visits.numbers("observed");
    Plot plot(
        Axis{of_markers ? "Time" : name.substr(name.rfind(':') + 1)}.cover(times),
        Axis{is_mean ? trait : "Effect of " + name}.cover(lower).cover(upper).cover(observed).cover(
            is_mean ? NAN : 0));
    plot.points(
        visits.numbers("time"), observed, [](Index /*visit*/) { return "#bbbbbb"; },
        [&](Index visit) { return visits.text("id", visit); }, 1200, 2);
    plot.band(times, lower, upper, palette[0]);
    if (!is_mean) plot.horizontal(0, "");
    plot.line(times, curves[at].numbers("effect"), palette[0], name, 2);
    const std::string caption =
        is_mean ? "The visits and their curve at the covariates' zero or reference"
                : "The effect of " + shortened(name);
    html += figure(plot.svg(), fmt::format("{}{}, with a pointwise 95% band{}.", caption,
                                           of_markers ? " per allele" : "",
                                           of_markers ? " that ignores the selection" : ""));
  }
  return html;
}

}  // namespace winnow
