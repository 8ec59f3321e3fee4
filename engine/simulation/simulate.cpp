#include "engine/simulation/simulate.hpp"

#include <algorithm>
#include <numeric>

#include "engine/simulation/population.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

constexpr Index marker_spacing = 10'000;
constexpr double covariate_effect = 0.3;

/// Centres the values.
double centre_for_variance(std::span<double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  for (double& value : values) value -= mean;
  return kernels::dot(values, values.data()) / count;
}

std::vector<double> normals(Index count, Rng& rng) {
  std::vector<double> values(count);
  for (double& value : values) value = rng.normal();
  return values;
}

/// Each QTL's share of the variance is drawn alike, whatever its frequency.
void add_qtl(const SimulatedMarker& marker, std::span<const std::uint8_t> counts,
             const std::function<double()>& draw, SimulatedTrait& trait) {
  std::vector<double> column(counts.begin(), counts.end());
  const double variance = centre_for_variance(column);
  if (variance == 0) return;
  const double effect = draw() / std::sqrt(variance);
  kernels::add_scaled(effect, column.data(), trait.values);
  trait.qtl.push_back({marker, effect, effect * effect * variance});
}

/// Scales the values, and the effects behind them, to a variance. Returns it, or 0 if they are
/// constant.
template <class Causes>
double scale_to(double wanted, std::span<double> values, Causes& causes) {
  const double variance = centre_for_variance(values);
  const double scale = variance > 0 ? std::sqrt(wanted / variance) : 0;
  for (double& value : values) value *= scale;
  for (auto& cause : causes) {
    cause.effect *= scale;
    cause.variance *= scale * scale;
  }
  return variance > 0 ? wanted : 0;
}

/// Says of one marker after another whether it is a QTL.
class QtlPlan {
 public:
  QtlPlan(const SimulationOptions& options, Rng& rng) : options_(options), rng_(rng) {}

  bool takes(Index marker, Index found) {
    const Index wanted = options_.qtl - found;
    const Index size = options_.group_size;
    if (size == 0) return rng_.below(options_.markers - marker) < wanted;
    if (marker % size == 0) {
      const Index whole_groups = (options_.markers - marker) / size;
      const bool is_chosen =
          whole_groups > 0 && rng_.below(whole_groups) < divide_up(wanted, options_.qtl_per_group);
      after_group_ = found + (is_chosen ? std::min(wanted, options_.qtl_per_group) : 0);
    }
    return rng_.below(size - marker % size) < after_group_ - found;
  }

 private:
  const SimulationOptions& options_;
  Rng& rng_;
  Index after_group_ = 0;  ///< how many QTL there should be by the end of this group
};

double correlated(double correlation, double common, double own) {
  return std::sqrt(correlation) * common + std::sqrt(1 - correlation) * own;
}

void add_marker(const SimulationOptions& options, const SimulatedMarker& marker,
                std::span<const std::uint8_t> counts, std::span<QtlPlan> plans, Rng& rng,
                std::span<SimulatedTrait> traits) {
  if (options.shares_qtl && !plans[0].takes(marker.index, traits[0].qtl.size())) return;
  const double common = options.shares_qtl ? rng.normal() : 0;
  for (Index at = 0; at < traits.size(); ++at) {
    if (!options.shares_qtl && !plans[at].takes(marker.index, traits[at].qtl.size())) continue;
    add_qtl(
        marker, counts,
        [&] {
          return correlated(options.shares_qtl ? options.correlation : 0, common, rng.normal());
        },
        traits[at]);
  }
}

/// Over the times 0 to 1: a sigmoid mean curve, each individual's line through its level at time
/// 0.5, and autoregressive noise.
Visits draw_visits(const SimulationOptions& options, const SimulatedTrait& levels,
                   const SimulatedTrait& slopes, Rng& rng) {
  Visits visits;
  std::vector<double> times(options.visits);
  for (Index individual = 0; individual < options.individuals; ++individual) {
    for (Index at = 0; at < times.size(); ++at)
      times[at] =
          options.are_irregular
              ? (static_cast<double>(at) + rng.uniform()) / static_cast<double>(times.size())
              : static_cast<double>(at) / static_cast<double>(times.size() - 1);
    double noise = 0;
    for (Index at = 0; at < times.size(); ++at) {
      noise = correlated(at == 0 ? 0 : std::exp(-20 * (times[at] - times[at - 1])), noise,
                         rng.normal());
      if (rng.uniform() < options.missing_traits) continue;
      visits.times.push_back(times[at]);
      visits.values.push_back(10 + 5 * std::tanh(4 * times[at] - 2) + levels.values[individual] +
                              (times[at] - 0.5) * slopes.values[individual] + 0.3 * noise);
    }
    visits.starts.push_back(visits.times.size());
  }
  return visits;
}

/// The cases are those with the largest values.
void record_as_asked(const SimulationOptions& options, Rng& rng, std::vector<double>& values) {
  if (options.cases) {
    std::vector<double> sorted = values;
    std::ranges::sort(sorted, std::greater{});
    const double threshold =
        sorted[static_cast<Index>(*options.cases * static_cast<double>(values.size()))];
    for (double& value : values) value = value > threshold ? 1 : 0;
  }
  for_random_subset(values.size(), options.missing_traits, rng,
                    [&](Index individual) { values[individual] = NAN; });
}

struct Partner {
  SimulatedMarker marker;
  std::vector<std::uint8_t> counts;
};

/// Pairs the earlier partners with the later at random, so that few pairs are linked, each pair
/// with the same variance. Returns their total.
double add_pairs(std::span<Partner> partners, double heritability, Rng& rng,
                 SimulatedTrait& trait) {
  const Index count = partners.size() / 2;
  rng.shuffle(partners.last(count));
  std::vector<double> values(trait.values.size());
  for (Index at = 0; at < count; ++at) {
    const std::array pair{&partners[at], &partners[count + at]};
    std::vector<double> product(values.size(), 1);
    for (const Partner* partner : pair) {
      std::vector<double> column(partner->counts.begin(), partner->counts.end());
      centre_for_variance(column);
      std::ranges::transform(product, column, product.begin(), std::multiplies{});
    }
    const double variance = centre_for_variance(product);
    if (variance < 1e-12) continue;
    const double effect = (rng() % 2 == 0 ? 1 : -1) / std::sqrt(variance);
    kernels::add_scaled(effect, product.data(), values);
    trait.pairs.push_back({{pair[0]->marker, pair[1]->marker}, effect, 1});
  }
  const double total = scale_to(heritability, values, trait.pairs);
  kernels::add_scaled(1, values.data(), trait.values);
  return total;
}

}  // namespace

Simulation simulate(
    const SimulationOptions& options,
    const std::function<void(const SimulatedMarker&, std::span<const std::uint8_t>)>& sink) {
  Population population(options.individuals, Rng(options.seed, Stream::genotypes));
  Rng call_rng(options.seed, Stream::genotypes, 1);
  Rng trait_rng(options.seed, Stream::traits);
  Rng pair_rng(options.seed, Stream::traits, 1);
  Rng common_rng(options.seed, Stream::traits, 2);
  std::vector<QtlPlan> plans(options.traits, {options, trait_rng});
  std::vector<std::vector<Partner>> partners(options.traits);
  Simulation simulation;
  simulation.traits.assign(options.traits, {std::vector<double>(options.individuals), {}});

  std::vector<std::uint8_t> counts(options.individuals);
  SimulatedMarker marker;
  for (; marker.index < options.markers; ++marker.index) {
    const Index chromosome = 1 + marker.index * options.chromosomes / options.markers;
    if (chromosome != marker.chromosome) {
      population.start_chromosome();
      marker = {marker.index, chromosome, 0};
    }
    marker.position += marker_spacing;
    population.next_marker(counts);
    add_marker(options, marker, counts, plans, trait_rng, simulation.traits);
    for (std::vector<Partner>& chosen : partners) {
      if (pair_rng.below(options.markers - marker.index) < 2 * options.pairs - chosen.size())
        chosen.push_back({marker, counts});
    }
    for_random_subset(counts.size(), options.missing_rate, call_rng,
                      [&](Index individual) { counts[individual] = kernels::missing_code; });
    sink(marker, counts);
  }

  const std::vector<double> common = normals(options.individuals, common_rng);
  for (Index index = 0; index < options.traits; ++index) {
    SimulatedTrait& trait = simulation.traits[index];
    double genetic = scale_to(options.heritability, trait.values, trait.qtl);
    genetic += add_pairs(partners[index], options.pair_heritability, pair_rng, trait);
    for (Index at = 0; at < common.size(); ++at)
      trait.values[at] += std::sqrt(std::max(1 - genetic, 0.0)) *
                          correlated(options.correlation, common[at], trait_rng.normal());
  }
  for (Index covariate = 0; covariate < options.covariates; ++covariate) {
    simulation.covariates.push_back(normals(options.individuals, trait_rng));
    for (SimulatedTrait& trait : simulation.traits) {
      kernels::add_scaled(covariate_effect, simulation.covariates.back().data(), trait.values);
    }
  }
  if (options.visits > 0) {
    simulation.visits =
        draw_visits(options, simulation.traits[0], simulation.traits[1], common_rng);
    return simulation;
  }
  for (SimulatedTrait& trait : simulation.traits)
    record_as_asked(options, common_rng, trait.values);
  return simulation;
}

}  // namespace winnow
