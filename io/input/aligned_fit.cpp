#include "io/input/aligned_fit.hpp"

#include "engine/error.hpp"
#include "io/input/mirrored_alleles.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

using Matches = std::span<const MarkerAlignment::Match>;

void log_alignment(const MarkerAlignment& alignment, Index wanted, Log& log) {
  log.line(
      "Of the fit's {}, {} match by id and {} by position; {} count the other allele. {} are "
      "absent{}",
      count_of(wanted, "marker"), with_commas(alignment.by_id), with_commas(alignment.by_position),
      with_commas(alignment.swapped), with_commas(wanted - alignment.by_id - alignment.by_position),
      alignment.with_other_alleles == 0
          ? ""
          : fmt::format(", {} of them because their alleles differ", alignment.with_other_alleles));
  if (alignment.without_alleles > 0) {
    log.line(
        "A genotype table names no alleles, so its {} are taken to count the same ones as the "
        "fit's",
        count_of(alignment.without_alleles, "marker"));
  }
}

/// Those with an effect, alone or in a pair; or if there is none, all that were fitted.
std::vector<Index> markers_in_use(std::span<const StoredTrait> traits) {
  std::vector<bool> is_used(traits[0].weights.size());
  for (const StoredTrait& trait : traits) {
    for (Index marker = 0; marker < is_used.size(); ++marker) {
      if (trait.weights[marker].effect != 0) is_used[marker] = true;
    }
    for (const PairWeight& pair : trait.pairs)
      is_used[pair.markers.first] = is_used[pair.markers.second] = true;
  }
  const bool has_none = !std::ranges::contains(is_used, true);
  std::vector<Index> markers;
  for (Index marker = 0; marker < is_used.size(); ++marker) {
    if (has_none ? !std::isnan(traits[0].weights[marker].mean) : is_used[marker])
      markers.push_back(marker);
  }
  return markers;
}

/// The matched markers' share of the summed squared effects, each times its marker's variance
/// under Hardy and Weinberg.
double share_of_signal(const StoredTrait& trait, Matches matches) {
  double matched = 0;
  double all = 0;
  const auto add = [&](double effect, std::initializer_list<Index> markers) {
    double signal = effect * effect;
    bool is_there = true;
    for (const Index marker : markers) {
      const double mean = trait.weights[marker].mean;
      signal *= mean > 0 && mean < 2 ? mean * (2 - mean) / 2 : 0.5;
      is_there = is_there && matches[marker].marker != MarkerAlignment::absent;
    }
    all += signal;
    matched += is_there ? signal : 0;
  };
  for (Index marker = 0; marker < matches.size(); ++marker)
    add(trait.weights[marker].effect, {marker});
  for (const auto& [pair, weight] : trait.pairs) add(weight.effect, {pair.first, pair.second});
  return all > 0 ? matched / all : 1;
}

}  // namespace

AlignedFit::AlignedFit(const StoredFit& fit, std::span<const StoredTrait> traits,
                       const GenotypeFile& file, std::span<const Index> offered,
                       const AlignmentOptions& options, Log& log)
    : file_(file), options_(options), fitted_range_(fit.value_range()), weights_(traits.size()) {
  const std::vector<Index> wanted = markers_in_use(traits);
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
  for (const StoredTrait& trait : traits) align_pairs(trait, alignment.matches);
  weights_.emplace_back(markers_.size(), call_counter);
  checks_coding_ = alignment.without_alleles > 0 && !options.trusts_coding;
  if (checks_coding_) check_range();
}

void AlignedFit::align_pairs(const StoredTrait& trait, Matches matches) {
  Pairs& aligned = pairs_.emplace_back();
  std::vector<PairWeight> sorted = trait.pairs;
  std::ranges::sort(sorted, {}, &PairWeight::markers);
  std::map<Index, double> centres;
  for (const auto& [pair, weight] : sorted) {
    const auto [first, second] = std::pair{matches[pair.first], matches[pair.second]};
    if (first.marker == MarkerAlignment::absent || second.marker == MarkerAlignment::absent)
      continue;
    for (const Index marker : {pair.first, pair.second}) {
      const double mean = trait.weights[marker].mean;
      centres[matches[marker].marker] = matches[marker].is_swapped ? 2 - mean : mean;
    }
    const double sign = first.is_swapped == second.is_swapped ? 1 : -1;
    aligned.steps.push_back(
        {{aligned.pairs.size(), nullptr, sign * weight.mean}, -sign * weight.effect});
    aligned.pairs.push_back({first.marker, second.marker});
  }
  aligned.markers = renumber(aligned.pairs);
  for (const auto& entry : centres) aligned.centres.push_back(entry.second);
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

void AlignedFit::check_frequencies(std::span<const double> means) const {
  MirroredAlleles alleles{fitted_range_};
  for (Index at = 0; at < means.size(); ++at) alleles.compare(weights_[0][at].mean, means[at]);
  if (!alleles.seem_recoded()) return;
  throw InputError(
      "{} seems to count the other allele than the fit's genotypes: of {} with a clearly rarer "
      "allele, {} have it the other way round; code both alike, or add --trust-coding",
      file_.files()[0].path, count_of(alleles.telling, "marker"), alleles.mirrored);
}

std::vector<std::vector<double>> AlignedFit::genetic_values(std::span<const Index> individuals,
                                                            const Communicator& world,
                                                            Index threads) const {
  StreamedSums sums =
      stream_genetic_values(file_, individuals, markers_, weights_, checks_coding_, world, threads);
  for (double& calls : sums.values.back()) calls /= wanted_;
  world.agree_on([&] {
    for (Index trait = 0; trait < pairs_.size(); ++trait) {
      const auto& [markers, centres, pairs, steps] = pairs_[trait];
      if (pairs.empty()) continue;
      const auto loaded =
          file_.load({individuals, markers, Shard(markers.size()), ColumnUse::prediction}, threads);
      const RowSet rows = RowSet::all(individuals.size());
      RowVector values = rows.spread(sums.values[trait]);
      PairColumns(*loaded.columns, centres, pairs).algebra(rows, {}, 1)->subtract(steps, values);
      std::copy_n(values.values.begin(), rows.size(), sums.values[trait].begin());
    }
    check_frequencies(sums.means);
    const double best = std::ranges::max(sums.values.back());
    if (best < options_.least_overlap)
      refuse_overlap(fmt::format("nobody has calls at more than {:.1f}% of them", 100 * best));
  });
  return std::move(sums.values);
}

}  // namespace winnow
