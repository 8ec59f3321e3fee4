#pragma once

#include <armadillo>

#include "engine/data/design.hpp"

namespace winnow {

/// Some markers of a whole Design, a row for each: with the covariates projected out, and times
/// the roots of the records' weights. They keep the Design's scale.
arma::mat projected_rows(const Design& design, MarkerRange markers);

/// The sum of x x' over the usable markers, centred but not scaled and otherwise as above.
/// Collective over the team.
arma::mat kinship_of(const Design& design, Index threads);

/// The markers are taken this many at a time.
inline constexpr Index kinship_batch = 512;

}  // namespace winnow
