#include "engine/simulation/simulate.hpp"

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
void add_qtl(const SimulatedMarker& marker, std::span<const std::uint8_t> counts, Rng& rng,
             SimulatedTrait& trait) {
  std::vector<double> column(counts.begin(), counts.end());
  const double variance = centre_for_variance(column);
  if (variance == 0) return;
  const double effect = rng.normal() / std::sqrt(variance);
  kernels::add_scaled(effect, column.data(), trait.values);
  trait.qtl.push_back({marker, effect, effect * effect * variance});
}

void add_noise(double heritability, Rng& rng, SimulatedTrait& trait) {
  const double variance = centre_for_variance(trait.values);
  const double genetic = variance > 0 ? heritability : 0;
  const double scale = variance > 0 ? std::sqrt(heritability / variance) : 0;
  for (double& value : trait.values) value = scale * value + std::sqrt(1 - genetic) * rng.normal();
  for (SimulatedQtl& qtl : trait.qtl) {
    qtl.effect *= scale;
    qtl.variance *= scale * scale;
  }
}

}  // namespace

Simulation simulate(
    const SimulationOptions& options,
    const std::function<void(const SimulatedMarker&, std::span<const std::uint8_t>)>& sink) {
  Population population(options.individuals, Rng(options.seed, Stream::genotypes));
  Rng call_rng(options.seed, Stream::genotypes, 1);
  Rng trait_rng(options.seed, Stream::traits);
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
    for (SimulatedTrait& trait : simulation.traits) {
      if (trait_rng.below(options.markers - marker.index) < options.qtl - trait.qtl.size()) {
        add_qtl(marker, counts, trait_rng, trait);
      }
    }
    for_random_subset(counts.size(), options.missing_rate, call_rng,
                      [&](Index individual) { counts[individual] = kernels::missing_code; });
    sink(marker, counts);
  }

  for (SimulatedTrait& trait : simulation.traits) add_noise(options.heritability, trait_rng, trait);
  for (Index covariate = 0; covariate < options.covariates; ++covariate) {
    simulation.covariates.push_back(normals(options.individuals, trait_rng));
    for (SimulatedTrait& trait : simulation.traits) {
      kernels::add_scaled(covariate_effect, simulation.covariates.back().data(), trait.values);
    }
  }
  return simulation;
}

}  // namespace winnow
