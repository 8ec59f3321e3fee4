#pragma once

#include <optional>

#include "engine/data/covariates.hpp"
#include "engine/data/visits.hpp"
#include "engine/prediction/terms.hpp"

namespace winnow {

/// A trait with the covariates projected out, in units of `scale`.
struct Response {
  std::vector<double> values;       ///< one per individual of the analysis
  std::vector<double> coordinates;  ///< what was projected out, the intercept's first
  double scale = 1;

  /// Scales to a variance of 1. Throws an InputError if nothing is left to explain.
  static Response standardise(std::vector<double> trait, const CovariateBasis& covariates);

  /// The intercept and the covariates' effects in the trait's units, given the coordinates of a
  /// Residual, and `noise()` to add to each coordinate.
  template <class Noise>
  std::vector<double> coefficients(const CovariateBasis& covariates,
                                   std::span<const double> of_residual, Noise noise) const {
    std::vector<double> all = coordinates;
    const Index first = all.size() - of_residual.size();
    for (Index at = 0; at < all.size(); ++at) {
      all[at] = scale * (all[at] + (at < first ? 0 : of_residual[at - first]) + noise());
    }
    covariates.to_coefficients(all);
    return all;
  }
};

struct RandomFactor {
  std::string name;
  Index levels = 0;
  std::vector<Index> level_of;  ///< each individual of the analysis
};

/// One trait, ready to fit.
struct Trait {
  std::string name;
  std::vector<Index> rows;  ///< of the stored genotypes, ascending
  CovariateBasis covariates;
  Response response;
  std::vector<RandomFactor> random_factors{};
  /// Without effects: the covariates in their order, and then the random factors' levels.
  std::vector<Term> terms{};
  /// As recorded; 1 for a case and 0 for a control if it is binary.
  std::vector<double> observed{};
  bool is_binary = false;
  /// Of its individuals: those with one level stay in one fold when a fit is tuned.
  std::optional<Variable> families{};
  /// The individuals that only have the other traits of a joint fit. Their values here are the
  /// mean.
  std::vector<Index> missing{};
  std::string term{};  ///< which study it is, or which part of a curve
  /// Of a longitudinal trait, whose values above are each individual's mean.
  Visits visits{};
};

/// The traits of one fit share their individuals, or else are studies, each with later rows than
/// the last.
inline bool are_studies(std::span<const Trait> traits) {
  return traits.size() > 1 && traits[0].rows[0] != traits[1].rows[0];
}

/// Whom one fit's markers are centred over, and what is projected out of them.
struct Sample {
  std::vector<Index> rows;
  CovariateBasis covariates;

  /// Studies have only an intercept in common, and a curve's covariates act over time.
  static Sample of(std::span<const Trait> traits);
};

}  // namespace winnow
