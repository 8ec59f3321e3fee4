#pragma once

#include <armadillo>

#include "engine/data/design.hpp"
#include "engine/data/trait.hpp"
#include "engine/random.hpp"

namespace winnow::test {

enum class Storage { packed, dense, decimal };

/// Calls of 0, 1 and 2, with NaN for missing. Each haplotype copies the previous marker's allele
/// with probability `linkage`.
arma::mat random_calls(Index rows, Index markers, double linkage, double missing_rate, Rng& rng);
arma::mat normals(Index rows, Index columns, Rng& rng);

/// One chromosome on one rank.
Genotypes store(const arma::mat& calls, Storage storage = Storage::packed);
CovariateBasis basis_of(const arma::mat& covariates, const arma::vec& weights = {});
/// On all rows, and scaled to a variance of 1.
Trait trait_of(const arma::vec& values, const CovariateBasis& basis);

/// The slow, obvious twins of the Design.
arma::mat without_covariates(const arma::mat& values, const arma::mat& covariates,
                             const arma::vec& weights = {});
arma::mat standardised(const arma::mat& calls);

// For Geweke's tests:
/// Takes statistics that start with a 1, and gives the others and the products of every two.
arma::vec with_products(const arma::vec& basic);
/// Checks that every mean is within four standard errors of 0.
void check_no_drift(arma::running_stat_vec<arma::vec>& differences);

/// Runs the check once with each instruction set that this processor supports.
void on_every_instruction_set(const std::function<void()>& check);

}  // namespace winnow::test
