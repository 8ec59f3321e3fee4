#include "io/input/aligned_fit.hpp"

#include "engine/error.hpp"
#include "io/input/marker_alignment.hpp"
#include "io/input/stream_genotypes.hpp"
#include "io/text/strings.hpp"
#include "kernels/dense.hpp"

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
    log.line("A genotype table names no alleles, so {} must be coded as in the fit",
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
                       double least_overlap, Log& log)
    : file_(file), weights_(traits.size()) {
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
  const auto refuse = [&](const std::string& shortfall) {
    throw InputError(
        "{} shares too few markers with the fit: {}; check that marker names or positions, and "
        "alleles, are written alike, or lower --min-overlap",
        file.files()[0].path, shortfall);
  };
  if (!wanted.empty() && static_cast<double>(matched) <
                             std::max(1.0, least_overlap * static_cast<double>(wanted.size()))) {
    refuse(fmt::format("{} of {}", matched, wanted.size()));
  }
  for (const StoredTrait& trait : traits) {
    const double share = share_of_signal(trait, alignment.matches);
    const std::string text = fmt::format("those that match carry {:.1f}% of the signal for {}",
                                         100 * share, in_quotes(trait.name));
    if (share < least_overlap / 2) refuse(text);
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
  if (alignment.without_alleles > 0) add_coding_probe();
}

/// Weights under which the mean genetic value is the slope of the file's marker means on the fit's,
/// less 1. Where the fit's means hardly differ, as in a cross, that slope says nothing.
void AlignedFit::add_coding_probe() {
  std::vector<MarkerWeight> probe = weights_.front();
  const auto count = static_cast<double>(probe.size());
  double centre = 0;
  for (const MarkerWeight& weight : probe) centre += weight.mean / count;
  double squares = 0;
  for (const MarkerWeight& weight : probe)
    squares += (weight.mean - centre) * (weight.mean - centre);
  if (squares < 2 || squares < 0.02 * count) return;
  for (MarkerWeight& weight : probe) weight.effect = (weight.mean - centre) / squares;
  weights_.push_back(std::move(probe));
  has_probe_ = true;
}

std::vector<std::vector<double>> AlignedFit::genetic_values(std::span<const Index> individuals,
                                                            const Communicator& world,
                                                            Index threads) const {
  auto values = stream_genetic_values(file_, individuals, markers_, weights_, world, threads);
  if (!has_probe_) return values;
  const double slope = 1 + kernels::sum(values.back()) / static_cast<double>(individuals.size());
  world.agree_on([&] {
    if (slope > -0.4) return;
    throw InputError(
        "{} seems to count the other allele than the fit's genotypes: alleles that are common "
        "there are rare here; code both alike",
        file_.files()[0].path);
  });
  values.pop_back();
  return values;
}

}  // namespace winnow
