#include "engine/features/features.hpp"

#include "engine/data/among.hpp"
#include "engine/epistasis/pair_search.hpp"
#include "engine/error.hpp"
#include "engine/features/screening.hpp"

namespace winnow {
namespace {

/// By default a model takes all pairs up to the first number, and beyond that the best so many.
constexpr Index most_by_default = 50'000;
constexpr Index screened_by_default = 2'000;
constexpr double longest_search = 600;  // seconds

Design design_of(const Genotypes& genotypes, Sample sample, double least_frequency, Index threads) {
  return {genotypes, RowSet(std::move(sample.rows), genotypes.columns->rows()),
          std::move(sample.covariates), least_frequency, threads};
}

}  // namespace

double search_seconds(Index markers, Index individuals) {
  return std::pow(static_cast<double>(markers), 2) / 2 * static_cast<double>(individuals + 1000) *
         3e-11;
}

void refuse_without_markers(const Trait& trait) {
  throw InputError(
      "trait '{}': no marker varies among its {} individuals, beyond what the covariates explain; "
      "check "
      "the genotypes, --maf and --covar-name",
      trait.name, trait.rows.size());
}

Features::Features(const Genotypes& genotypes, std::span<const Trait> traits,
                   const FeatureOptions& options, Index threads)
    : all_markers_(design_of(genotypes, Sample::of(traits), options.least_frequency, threads)),
      group_of_(options.group_of),
      designs_{&all_markers_} {
  if (all_markers_.usable_markers() == 0) refuse_without_markers(traits[0]);
  const auto individuals = static_cast<double>(traits[0].rows.size());
  Index count = options.screened.value_or(FeatureOptions::all);
  if (count == FeatureOptions::automatic)
    count = static_cast<Index>(individuals / std::log(individuals));
  if (count < all_markers_.usable_markers()) {
    kept_ = screen_markers(all_markers_, traits, count, options.screening_rounds, threads);
    group_of_ = groups_of_kept_ = among(options.group_of, kept_);
    designs_ = {
        &screened_.emplace(all_markers_, kept_, Gathered::Rows::also_candidates, threads).design()};
  }
  if (options.has_pairs)
    add_pairs(traits[0], choose_pairs(traits[0], options.pairs, threads), threads);
}

std::vector<MarkerPair> Features::choose_pairs(const Trait& trait, Index wanted,
                                               Index threads) const {
  const Design& design = *designs_[0];
  const std::vector<Index> usable = design.usable_in({0, design.norms().size()});
  const Index possible = usable.size() * (usable.size() - 1) / 2;
  if (wanted == FeatureOptions::automatic)
    wanted = possible <= most_by_default ? possible : screened_by_default;
  if (std::min(wanted, possible) > PairSearch::most_kept) {
    throw InputError(
        "trait '{}': its {} markers make {} pairs, and a model can hold at most {}; give --pairs a "
        "number "
        "to keep only the best, or choose fewer markers with --screen or --extract",
        trait.name, usable.size(), possible, PairSearch::most_kept);
  }
  if (wanted >= possible) {
    std::vector<MarkerPair> pairs;
    for (Index first = 0; first < usable.size(); ++first) {
      for (const Index second : std::span(usable).subspan(first + 1))
        pairs.push_back({usable[first], second});
    }
    return pairs;
  }
  if (search_seconds(usable.size(), trait.rows.size()) > longest_search) {
    throw InputError(
        "trait '{}': its {} markers make {} pairs, too many to search within a fit of {} "
        "individuals; choose "
        "fewer markers with --screen or --extract, or use winnow scan --epistasis",
        trait.name, usable.size(), possible, trait.rows.size());
  }
  PairSearch search(design, beyond_main_effects(design, trait, threads),
                    {.kept = wanted, .spreads = possible > 64 * wanted, .threads = threads});
  for (Index step = 0; step < search.steps(); ++step) search.run(step);
  return search.best_pairs();
}

void Features::add_pairs(const Trait& trait, std::vector<MarkerPair> pairs, Index threads) {
  const auto refuse = [&] {
    throw InputError(
        "trait '{}': no pair of markers has a product that varies; leave out --epistasis, or give "
        "more markers",
        trait.name);
  };
  if (pairs.empty()) refuse();
  pairs_ = std::move(pairs);
  paired_ = renumber(pairs_);
  const Design& markers =
      paired_markers_.emplace(*designs_[0], paired_, Gathered::Rows::also_candidates, threads)
          .design();
  const Shard shard(pairs_.size(), all_markers_.shard().team());
  std::vector<MarkerPair> own(shard.slots());
  for (Index slot = 0; slot < own.size(); ++slot) own[slot] = pairs_[shard.marker(slot)];
  const auto products_of =
      [&](const std::unique_ptr<Columns>& columns) -> std::unique_ptr<Columns> {
    return columns ? std::make_unique<PairColumns>(*columns, markers.means(), own) : nullptr;
  };
  const Index usable = designs_[0]->usable_markers();
  const Genotypes& products =
      products_.emplace(Genotypes{shard,
                                  products_of(markers.genotypes().columns),
                                  {0, pairs_.size()},
                                  products_of(markers.genotypes().candidates),
                                  usable * (usable - 1) / 2 - pairs_.size()});
  designs_.push_back(
      &pair_design_.emplace(products, markers.rows(), markers.covariates(), 0, threads));
  if (designs_.back()->usable_markers() == 0) refuse();
}

Snapshot Features::describe() const {
  const Shard& shard = all_markers_.shard();
  Snapshot made{{"kept", {kept_.begin(), kept_.end()}}};
  made["means"] = shard.gather(all_markers_.means());
  made["scales"] = shard.gather(all_markers_.scales());
  if (!paired_markers_) return made;

  const Design& products = *designs_.back();
  const std::span scales = paired_markers_->design().scales();
  const std::vector<double>& means = made["pair_means"] = products.shard().gather(products.means());
  made["pair_scales"] = products.shard().gather(products.scales());
  const auto marker = [this](Index at) {
    return static_cast<double>(kept_.empty() ? paired_[at] : kept_[paired_[at]]);
  };
  for (Index at = 0; at < means.size(); ++at) {
    const auto [first, second] = pairs_[at];
    made["firsts"].push_back(marker(first));
    made["seconds"].push_back(marker(second));
    made["linkages"].push_back(std::pow(means[at] * scales[first] * scales[second], 2));
  }
  return made;
}

}  // namespace winnow
