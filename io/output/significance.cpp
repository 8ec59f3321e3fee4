#include "io/output/significance.hpp"

#include <algorithm>
#include <set>

#include "io/text/strings.hpp"

namespace winnow {
namespace {

Table::Count count(Index value) {
  return [=](Index /*row*/) { return value; };
}

Index significant_in(const PermutationTest& test, double level) {
  const double threshold = test.distribution.threshold(level);
  return std::ranges::count_if(test.statistics, [&](double one) {
    return one > threshold && test.distribution.is_significant(one, level);
  });
}

}  // namespace

void add_adjusted_p(const NullDistribution& distribution, double level,
                    const Table::Real& statistic, Table& table) {
  if (distribution.maxima().empty()) return;
  table.columns.insert(table.columns.end(),
                       {{"permutation_statistic", statistic},
                        {"p_adjusted", Table::Real([=, &distribution](Index row) {
                           return distribution.adjusted_p(statistic(row));
                         })},
                        {"significant", Table::Count([=, &distribution](Index row) {
                           return distribution.is_significant(statistic(row), level) ? 1 : 0;
                         })}});
}

void Significance::add(const Claim& claim) {
  files_.add(std::string(table), {1,
                                  {{"trait", Table::constant(claim.trait)},
                                   {"units", Table::constant(claim.units)},
                                   {"level", Table::of({&claim.level, 1})},
                                   {"threshold", Table::of({&claim.threshold, 1})},
                                   {"selected", count(claim.selected)},
                                   {"replicates", count(claim.replicates)},
                                   {"failed", count(claim.failed)},
                                   {"statistic", Table::constant(claim.statistic)},
                                   {"method", Table::constant(claim.method)},
                                   {"controls", Table::constant(claim.controls)},
                                   {"null", Table::constant(claim.null)}}});
}

void Significance::add_levels(const PermutationTest& test, std::string_view controls) {
  const NullDistribution& distribution = test.distribution;
  const std::span maxima = distribution.maxima();
  for (const double level : std::set<double, std::greater<>>{level_, 0.1, 0.05, 0.01}) {
    if (NullDistribution::tail_size(level, maxima.size()) == 0) continue;
    add({test.trait, test.units, scheme_, test.null, controls, level, test.statistic,
         distribution.threshold(level), significant_in(test, level), maxima.size(),
         distribution.failed()});
  }
  files_.store("permutations", {maxima.size(),
                                {{"trait", Table::constant(test.trait)},
                                 {"units", Table::constant(test.units)},
                                 {"replicate", Table::Count([](Index row) { return row + 1; })},
                                 {"maximum", Table::of(maxima)}}});
}

void Significance::add(const PermutationTest& test, Log& log) {
  const NullDistribution& distribution = test.distribution;
  const std::span maxima = distribution.maxima();
  if (maxima.empty()) return;
  add_levels(test, test.null.starts_with("global")
                       ? "family-wise error rate over the genome, if no marker has an effect"
                       : "family-wise error rate over the genome");
  log.line("  {}: {} significant by {} at a family-wise level of {}, with {} above {:.4g}",
           test.units, significant_in(test, level_), count_of(maxima.size(), "permutation"), level_,
           test.statistic, distribution.threshold(level_));
  if (distribution.failed() > 0) {
    log.line("  WARNING: {} of them could not be fitted, and count against significance",
             distribution.failed());
  }

  OverTraits& all = over_traits_[std::string(test.units)];
  all.maxima.resize(maxima.size());
  std::ranges::transform(all.maxima, maxima, all.maxima.begin(), std::ranges::max);
  all.traits.emplace_back(test.trait);
  all.statistic = test.statistic;
  double& peak = all.peaks.emplace_back(0);
  for (const double statistic : test.statistics) peak = std::fmax(peak, statistic);
}

void Significance::finish(Log& log) {
  for (const auto& [units, all] : over_traits_) {
    if (all.traits.size() < 2) continue;
    const NullDistribution distribution(all.maxima);
    add_levels({"all", units, "no marker is associated with any of the traits", all.statistic,
                distribution, all.peaks},
               "family-wise error rate over the genome and all traits; 'selected' counts traits");
    std::vector<std::string> passing;
    for (Index trait = 0; trait < all.traits.size(); ++trait) {
      if (distribution.is_significant(all.peaks[trait], level_))
        passing.push_back(all.traits[trait]);
    }
    log.line("Over all {} traits, the threshold for {} is {:.4g}; traits that pass it: {}",
             all.traits.size(), units, distribution.threshold(level_),
             passing.empty() ? "none" : some_of(passing));
  }
}

}  // namespace winnow
