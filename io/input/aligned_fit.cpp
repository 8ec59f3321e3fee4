#include "io/input/aligned_fit.hpp"

#include "engine/error.hpp"
#include "io/input/marker_alignment.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

using Matches = std::span<const MarkerAlignment::Match>;

void log_alignment(const MarkerAlignment& alignment, Index wanted, Log& log) {
  log.line(
      "Of the fit's {}, {} match by id and {} by position; {} count the other allele. {} are "
      "absent{}",
      count_of(wanted, "marker"), alignment.by_id, alignment.by_position, alignment.swapped,
      wanted - alignment.by_id - alignment.by_position,
      alignment.with_other_alleles == 0
          ? ""
          : fmt::format(", {} of them because their alleles differ", alignment.with_other_alleles));
  if (alignment.without_alleles > 0) {
    log.line("A genotype table names no alleles, so {} are taken to count the fit's",
             count_of(alignment.without_alleles, "marker"));
  }
}

/// The matched markers' share of the summed squared effects, each times its marker's variance
/// under Hardy and Weinberg.
double share_of_signal(const StoredTrait& trait, Matches matches) {
  double matched = 0;
  double all = 0;
  for (Index marker = 0; marker < matches.size(); ++marker) {
    const auto [mean, effect] = trait.weights[marker];
    if (effect == 0) continue;
    const double signal = effect * effect * (mean > 0 && mean < 2 ? mean * (2 - mean) : 1);
    all += signal;
    matched += matches[marker].marker == MarkerAlignment::absent ? 0 : signal;
  }
  return all > 0 ? matched / all : 1;
}

}  // namespace

AlignedFit::AlignedFit(const StoredFit& fit, std::span<const StoredTrait> traits,
                       const GenotypeFile& file, std::span<const Index> offered,
                       const AlignmentOptions& options, Log& log)
    : file_(file), options_(options), fitted_range_(fit.value_range()), weights_(traits.size()) {
  std::vector<Index> wanted;
  for (Index marker = 0; marker < fit.markers().size(); ++marker) {
    if (std::ranges::any_of(
            traits, [=](const StoredTrait& trait) { return trait.weights[marker].effect != 0; })) {
      wanted.push_back(marker);
    }
  }
  const MarkerAlignment alignment(fit.markers(), wanted, file.markers(), offered);
  log_alignment(alignment, wanted.size(), log);
  const Index matched = alignment.by_id + alignment.by_position;
  wanted_ = static_cast<double>(wanted.size());
  if (static_cast<double>(matched) < std::max(1.0, options.least_overlap * wanted_)) {
    refuse_overlap(fmt::format("{} of {}, with names such as {} where the fit has {}", matched,
                               wanted.size(), in_quotes(file.markers()[offered[0]].name),
                               in_quotes(fit.markers()[0].name)));
  }
  for (const StoredTrait& trait : traits) {
    const double share = share_of_signal(trait, alignment.matches);
    const std::string text = fmt::format("those that match carry {:.1f}% of the signal for {}",
                                         100 * share, in_quotes(trait.name));
    if (share < options.least_overlap / 2) refuse_overlap(text);
    if (matched < wanted.size())
      log.line("{}Absent markers count as the fit's mean; {}", share < 0.9 ? "WARNING: " : "",
               text);
  }

  std::vector<Index> source_of(file.markers().size(), MarkerAlignment::absent);
  for (const Index marker : wanted) {
    if (const Index place = alignment.matches[marker].marker; place != MarkerAlignment::absent)
      source_of[place] = marker;
  }
  for (const Index place : offered) {
    const Index marker = source_of[place];
    if (marker == MarkerAlignment::absent) continue;
    markers_.push_back(place);
    for (Index trait = 0; trait < traits.size(); ++trait) {
      const auto [mean, effect] = traits[trait].weights[marker];
      weights_[trait].push_back(alignment.matches[marker].is_swapped
                                    ? MarkerWeight{2 - mean, -effect}
                                    : MarkerWeight{mean, effect});
    }
  }
  weights_.emplace_back(markers_.size(), call_counter);
  checks_coding_ = alignment.without_alleles > 0 && !options.trusts_coding;
  if (checks_coding_) check_range();
}

void AlignedFit::refuse_overlap(const std::string& shortfall) const {
  throw InputError(
      "{} shares too few markers with the fit: {}; check that marker names or positions, and "
      "alleles, are written alike, or lower --min-overlap",
      file_.files()[0].path, shortfall);
}

void AlignedFit::check_range() const {
  const auto [least, most] = file_.value_range();
  const double margin = 0.4 * (fitted_range_.most - fitted_range_.least);
  const bool is_wider = least < fitted_range_.least - margin || most > fitted_range_.most + margin;
  const bool is_halved = file_.is_packed() && least == 0 && most == 1 && fitted_range_.most == 2 &&
                         file_.roster().size() * markers_.size() > 1000;
  if (!is_wider && !is_halved) return;
  throw InputError(
      "{} has values from {} to {}, where the fit's genotypes had {} to {}; code both alike, or "
      "add --trust-coding",
      file_.files()[0].path, least, most, fitted_range_.least, fitted_range_.most);
}

/// Drift within a family mirrors the frequencies of a few markers in a hundred; recoding, all of
/// those that it touches.
void AlignedFit::check_frequencies(std::span<const double> means) const {
  const auto frequency = [this](double mean) {
    return (mean - fitted_range_.least) / (fitted_range_.most - fitted_range_.least);
  };
  Index telling = 0;
  Index mirrored = 0;
  for (Index at = 0; at < means.size(); ++at) {
    const double fitted = frequency(weights_[0][at].mean);
    if (std::abs(fitted - 0.5) < 0.2 || std::isnan(means[at])) continue;
    ++telling;
    mirrored += std::abs(frequency(means[at]) - (1 - fitted)) < 0.1 ? 1 : 0;
  }
  if (mirrored < 10 || 10 * mirrored < telling) return;
  throw InputError(
      "{} seems to count the other allele than the fit's genotypes: of {} with a clearly rarer "
      "allele, {} have it the other way round; code both alike, or add --trust-coding",
      file_.files()[0].path, count_of(telling, "marker"), mirrored);
}

std::vector<std::vector<double>> AlignedFit::genetic_values(std::span<const Index> individuals,
                                                            const Communicator& world,
                                                            Index threads) const {
  StreamedSums sums =
      stream_genetic_values(file_, individuals, markers_, weights_, checks_coding_, world, threads);
  for (double& calls : sums.values.back()) calls /= wanted_;
  world.agree_on([&] {
    check_frequencies(sums.means);
    const double best = std::ranges::max(sums.values.back());
    if (best < options_.least_overlap)
      refuse_overlap(fmt::format("nobody has calls at more than {:.1f}% of them", 100 * best));
  });
  return std::move(sums.values);
}

}  // namespace winnow
