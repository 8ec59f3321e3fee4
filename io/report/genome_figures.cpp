#include <algorithm>

#include <fmt/format.h>

#include "io/report/markup.hpp"
#include "io/report/plot.hpp"
#include "io/report/sections.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// Chromosomes side by side, in the order of their numbers and then of the file.
class Genome {
 public:
  explicit Genome(const MarkerTable& markers) : places_(markers.size()), markers_(markers) {
    for (Index at = 0; at < markers.size(); ++at) {
      if (markers.chromosome_number(at) == chromosomes_.size())
        chromosomes_.push_back({std::string(markers[at].chromosome)});
      Chromosome& own = chromosomes_[markers.chromosome_number(at)];
      places_[at] = markers.position(at);
      own.least = std::min(own.least, places_[at]);
      own.most = std::max(own.most, places_[at]);
      ++own.markers;
    }
    lay_out();
    for (Index at = 0; at < markers.size(); ++at) {
      Chromosome& own = chromosomes_[markers.chromosome_number(at)];
      places_[at] = own.has_extent() && !std::isnan(places_[at])
                        ? own.place_of(places_[at])
                        : own.start + own.width * (static_cast<double>(own.passed++) + 0.5) /
                                          static_cast<double>(own.markers);
    }
  }

  const Axis& axis() const { return axis_; }
  std::span<const double> places() const { return places_; }
  std::string_view colour_of(Index marker) const {
    return chromosomes_[markers_.chromosome_number(marker)].is_odd ? "#8fb4cf" : "#2f5d80";
  }
  /// NaN without a map.
  double place_of(const std::string& chromosome, double position) const {
    const auto found = std::ranges::find(chromosomes_, chromosome, &Chromosome::name);
    return found != chromosomes_.end() && found->has_extent() ? found->place_of(position) : NAN;
  }

 private:
  struct Chromosome {
    std::string name;
    double least = INFINITY;
    double most = -HUGE_VAL;
    Index markers = 0;
    Index passed = 0;
    double start = 0;
    double width = 0;
    bool is_odd = false;

    bool has_extent() const { return most > least; }
    double place_of(double position) const { return start + position - least; }
  };

  void lay_out() {
    double length = 0;
    double placed = 0;
    std::vector<std::pair<double, Index>> order;
    for (const Chromosome& one : chromosomes_) {
      length += one.has_extent() ? one.most - one.least : 0;
      placed += one.has_extent() ? static_cast<double>(one.markers) : 0;
      order.emplace_back(parse_number(plain_chromosome(one.name)).value_or(INFINITY), order.size());
    }
    std::ranges::sort(order);
    const double spacing = placed > 0 ? length / placed : 1;
    const double gap = spacing * static_cast<double>(places_.size()) /
                       std::max(120.0, 6.0 * static_cast<double>(order.size()));
    double next = 0;
    for (const auto& [number, at] : order) {
      Chromosome& one = chromosomes_[at];
      one.start = next;
      one.width =
          one.has_extent() ? one.most - one.least : spacing * static_cast<double>(one.markers);
      one.is_odd = axis_.names.size() % 2 == 1;
      axis_.names.emplace_back(next + one.width / 2,
                               one.name.empty() ? "unplaced" : shortened(one.name, 12));
      next += one.width + gap;
    }
    axis_.most = next - gap;
    if (chromosomes_.size() > 1) return;
    axis_.names.clear();
    axis_.label = placed > 0 ? "Position on chromosome " + chromosomes_[0].name
                             : "Marker, in the file's order";
    if (placed > 0) axis_.most += axis_.least = chromosomes_[0].start = chromosomes_[0].least;
  }

  std::vector<double> places_;
  const MarkerTable& markers_;
  std::vector<Chromosome> chromosomes_;
  Axis axis_{"Chromosome", 0};
};

struct Track {
  std::string column;
  std::string name;
  std::string caption;
  double threshold = NAN;
  std::string threshold_name{};
};

/// Returns the least PIP of a selected region.
double draw_regions(const Genome& genome, const StoredRows& regions, Plot& plot) {
  const std::vector<double> pips = regions.numbers("pip");
  const std::vector<double> selected = regions.numbers("selected");
  for (const Index at : largest(pips, 150)) {
    if (pips[at] < 0.05) break;
    const StoredRows row = regions.row(at);
    const std::string chromosome = row.text("chr");
    plot.box({genome.place_of(chromosome, row.number("start")),
              genome.place_of(chromosome, row.number("end"))},
             {0, pips[at]}, selected[at] == 1 ? highlight : grey, 0.3,
             fmt::format("region of {}: PIP {:.3f}", row.text("lead_marker"), pips[at]));
  }
  double least = NAN;
  for (Index at = 0; at < pips.size(); ++at)
    least = selected[at] == 1 ? std::fmin(least, pips[at]) : least;
  return least;
}

std::string manhattan(const ResultView& result, const Genome& genome, const MarkerScores& scores,
                      const Track& track, const StoredRows& regions) {
  const std::vector<double> values =
      track.column == scores.column ? scores.values : scores.rows.numbers(track.column);
  const std::vector<double> marks =
      std::isnan(track.threshold) ? scores.rows.numbers("selected") : std::vector<double>{};
  const auto is_marked = [&](Index at) {
    return marks.empty() ? values[at] >= track.threshold
                         : marks[at] == 1 && track.column != "effect";
  };
  const bool is_share = track.column == "pip" || track.column == "frequency";
  Plot plot(genome.axis(),
            Axis{track.name}.cover(values).cover(0).cover(is_share ? 1 : track.threshold),
            Plot::full_width, 300);
  const double least_region = draw_regions(genome, regions, plot);
  plot.points(
      genome.places(), values,
      [&](Index at) { return is_marked(at) ? highlight : genome.colour_of(at); },
      [&](Index at) {
        return fmt::format("{}: {}", shortened(result.markers()[at].name), figure_text(values[at]));
      },
      3500, values.size() > 20'000 ? 2.8 : 2.4);
  if (least_region < 0.93) plot.horizontal(least_region, "regions at FDR " + result.setting("fdr"));
  plot.horizontal(track.threshold, track.threshold_name);
  std::vector<double> labelled;
  std::vector<std::string> leads;
  const std::vector<double> chosen = regions.numbers("selected");
  for (const Index at : largest(chosen, 100)) leads.push_back(regions.text("lead_marker", at));
  for (const Index at : largest(values, 300)) {
    const double place = genome.places()[at];
    const auto is_near = [&](double other) {
      return std::abs(other - place) < (genome.axis().most - genome.axis().least) / 25;
    };
    const bool is_notable = labelled.empty() || is_marked(at) ||
                            std::ranges::contains(leads, result.markers()[at].name);
    if (labelled.size() == 8 || !is_notable || std::ranges::any_of(labelled, is_near)) continue;
    labelled.push_back(place);
    plot.label(place, values[at], result.markers()[at].name);
  }
  return figure(plot.svg(),
                track.caption +
                    (regions.empty()
                         ? ""
                         : fmt::format(" Bars are the PIPs of regions{}; orange ones are selected.",
                                       scores.rows.has("pip_either") ? ", for either term" : "")),
                true);
}

std::vector<Track> tracks_of(const ResultView& result, const std::string& trait,
                             const MarkerScores& scores) {
  static const std::map<std::string, std::array<std::string, 2>> words{
      {"pip",
       {"Posterior inclusion probability",
        "The probability that each marker has an effect beside all others"}},
      {"frequency", {"Selection frequency", "How often the lasso chose each marker"}},
      {"neg_log10_p", {"−log₁₀ p", "Each marker's test"}},
      {"effect", {"Effect per allele", "Each marker's estimated effect, which is no test"}}};
  const std::string on =
      scores.term.empty() || scores.term == trait ? "." : fmt::format("; term: {}.", scores.term);
  if (scores.rows.has("wald"))
    return {
        {scores.column, words.at(scores.column)[0],
         "The test of each selected marker's whole curve, before any allowance for the search."}};
  std::vector<Track> tracks{
      {scores.column, words.at(scores.column)[0], words.at(scores.column)[1] + on}};
  for (const StoredClaim& claim : result.claims(trait, scores.term)) {
    if (claim.units != "markers") continue;
    if (claim.method == "Bonferroni")
      std::tie(tracks[0].threshold, tracks[0].threshold_name) =
          std::pair(-std::log10(claim.threshold), "Bonferroni, 5%");
    if (claim.statistic == "frequency")
      std::tie(tracks[0].threshold, tracks[0].threshold_name) =
          std::pair(claim.threshold, "cutoff");
    if (claim.replicates == 0 || !scores.rows.has("permutation_statistic")) continue;
    if (result.command() == "scan") tracks.clear();
    tracks.push_back({"permutation_statistic",
                      claim.statistic.size() > 30 ? "Statistic" : claim.statistic,
                      fmt::format("Each marker's {}, and the genome-wide threshold from {}{}",
                                  claim.statistic, count_of(claim.replicates, "permutation"), on),
                      claim.threshold, fmt::format("permutations, {:.3g}%", 100 * claim.level)});
  }
  return tracks;
}

}  // namespace

std::string genome_figures(const ResultView& result, const std::string& trait) {
  if (result.markers().size() == 0) return "";
  const Genome genome(result.markers());
  std::string html;
  for (const StoredRows& rows : result.rows("markers", trait).runs("term")) {
    if (rows.size() != result.markers().size())
      throw std::runtime_error("its markers are incomplete");
    const MarkerScores scores(rows);
    for (const Track& track : tracks_of(result, trait, scores)) {
      html += manhattan(result, genome, scores, track,
                        track.column == "pip" ? result.rows("regions", trait) : StoredRows{});
    }
  }
  return html;
}

}  // namespace winnow
