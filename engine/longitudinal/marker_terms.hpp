#pragma once

#include <armadillo>
#include <map>

#include "engine/data/weighted_gram.hpp"
#include "engine/random_pool.hpp"
#include "engine/sampling/collapsed_slab.hpp"
#include "engine/sampling/sweep_guide.hpp"

namespace winnow {

/// The markers' levels and slopes in a chain, drawn with the individuals' own integrated out.
/// Collective over the team.
///
/// A marker's information differs with its carriers' visits, and is costly. So the mean information
/// sets the chance of a closer look, by which the exact odds are then divided; that chance does not
/// depend on the marker's own effects.
class MarkerTerms {
 public:
  using Pair = std::array<double, 2>;
  struct Prior {
    Pair odds;
    Pair variances;
  };

  MarkerTerms(const Design& design, const Partition& regions);

  /// As a SweepGuide does. Without this, every marker is visited.
  void learn(Index sweep, Index burn_in, DesignAlgebra& algebra);

  /// The individuals' scores and information are as a MixedModel has them, over the residual
  /// variance.
  void sweep(const arma::mat& scores, const arma::mat& information, const Prior& prior,
             DesignAlgebra& algebra, RandomPool& random);
  /// After that: moves, splits and merges each term among linked markers, near and far.
  void rearrange(Index sweep, const Partition& neighbourhoods, DesignAlgebra& algebra, Rng& rng);

  /// Of the markers that have any.
  const std::map<Index, Pair>& effects() const { return effects_; }
  arma::mat genetic_values() const;
  /// Sums over sweeps of an unbiased estimate of having any effect, a level and a slope, one after
  /// another.
  std::vector<double>& inclusion_sums() { return inclusion_sums_; }
  const std::vector<double>& inclusion_sums() const { return inclusion_sums_; }

  void save(Snapshot& snapshot) const;
  void load(const Snapshot& snapshot);

 private:
  /// Two scores, and then the information 00, 01 and 11.
  using Evidence = std::array<double, 5>;
  /// Against no effects, for the level alone, the slope alone, and both.
  std::array<double, 3> odds_of(const Evidence& evidence) const;
  double chance_of_a_look(Index marker, const Pair& scores) const;
  void choose_visits(Rng& rng);
  /// Brings their `largest` up to date.
  void measure_scores();
  /// Goes through markers without effects until one gets some. Returns how many it saw.
  Index pass_over(std::span<const Index> markers, DesignAlgebra& algebra, RandomPool& random);
  /// Beside the other term. If the markers `were_visited`, the odds allow for that.
  void rearrange(Index term, std::span<const Index> markers, bool were_visited,
                 DesignAlgebra& algebra, Rng& rng);
  /// Fetches its column. The scores leave its own effects out.
  Evidence examine(Index marker, DesignAlgebra& algebra);
  /// These are for the marker that was fetched last.
  void decide(Index marker, const Evidence& evidence, double chance, RandomPool& random);
  void set(Index marker, const Pair& effects);
  Pair effects_of(Index marker) const;

  const Design& design_;
  Prior prior_{};
  std::map<Index, Pair> effects_;
  std::array<RowVector, 2> genetic_;
  std::array<Residual, 2> scores_;
  bool have_scores_changed_ = false;
  std::array<RowVector, 3> information_;
  std::array<double, 3> mean_information_{};  ///< times the individuals
  WeightedGram gram_;
  CollapsedSlab moves_;
  SweepGuide guide_;
  std::vector<double> inclusion_sums_;
  std::vector<Index> visits_;
  std::vector<double> products_;
  std::vector<double> term_effects_;
  std::vector<double> term_odds_;
  MarkerEstimates unused_;
};

}  // namespace winnow
