#pragma once

#include <optional>

#include "engine/data/trait.hpp"

namespace winnow {

inline constexpr Index most_covariate_columns = 2000;

/// What stands beside the markers in every trait's model.
struct Predictors {
  std::vector<Variable> variables;  ///< the covariates, and then the random factors
  Index covariates = 0;
  std::optional<Variable> weights;
  std::string covariate_path;
};

/// The trait among `members`, which index the genotyped individuals and have a value for every
/// predictor. They may lack the trait's. `rows` are their stored rows, and `path` is the trait's
/// table. Throws an InputError, in which `description` stands for the trait, if it cannot be
/// fitted.
Trait make_trait(const Variable& trait, const std::string& path, const std::string& description,
                 const Predictors& predictors, std::span<const Index> members,
                 std::vector<Index> rows);

}  // namespace winnow
