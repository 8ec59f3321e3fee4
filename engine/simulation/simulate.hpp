#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "engine/data/visits.hpp"
#include "kernels/tile.hpp"

namespace winnow {

struct SimulationOptions {
  Index individuals = 1000;
  Index markers = 10000;
  Index chromosomes = 10;
  Index qtl = 10;
  Index pairs = 0;
  Index traits = 1;
  Index covariates = 0;
  double heritability = 0.5;
  double pair_heritability = 0.2;  ///< if there are pairs
  double missing_rate = 0;
  Index group_size = 0;  ///< none if 0
  Index qtl_per_group = 2;
  bool shares_qtl = false;
  double correlation = 0;  ///< of the traits' residuals, and of the effects of shared QTL
  double missing_traits = 0;
  Index visits = 0;  ///< if any, there are two traits: the levels and the slopes behind them
  bool are_irregular = false;
  std::optional<double> cases{};  ///< their share, if traits are binary
  Index studies = 0;              ///< that divide the individuals; each has one of the traits
  std::uint64_t seed = 1;
};

struct SimulatedMarker {
  Index index = 0;
  Index chromosome = 0;  ///< from 1
  Index position = 0;    ///< in base pairs
};

struct SimulatedQtl {
  SimulatedMarker marker;
  double effect = 0;  ///< per copy of the counted allele
  double variance = 0;
};

struct SimulatedPair {
  std::array<SimulatedMarker, 2> markers;
  double effect = 0;  ///< per unit of the product of the centred counts
  double variance = 0;
};

/// Genetic values and noise have variances that sum to 1; covariates add to that.
struct SimulatedTrait {
  std::vector<double> values;
  std::vector<SimulatedQtl> qtl;
  std::vector<SimulatedPair> pairs{};
};

struct Simulation {
  std::vector<SimulatedTrait> traits;
  std::vector<std::vector<double>> covariates;
  Visits visits;
};

/// Hands each marker's codes to `sink` in turn, so that memory does not grow with their number.
/// Genotypes and QTL do not depend on `missing_rate` or `covariates`.
Simulation simulate(
    const SimulationOptions& options,
    const std::function<void(const SimulatedMarker&, std::span<const std::uint8_t>)>& sink);

}  // namespace winnow
