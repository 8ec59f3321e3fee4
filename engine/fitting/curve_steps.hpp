#pragma once

#include "engine/fitting/fit.hpp"
#include "engine/prediction/genetic_values.hpp"

namespace winnow {

// What posterior_steps.hpp does, for longitudinal fits.

/// Names what a mixed_chain() will report.
std::vector<Parameter> mixed_chain_parameters(const Trait& trait);

/// Adds each term's "curve_genetic_values". Collective over the team.
void add_genetic_curves(std::span<const double> effects, Index markers, GeneticValues& values,
                        Snapshot& products);

/// Takes the terms out of the markers' estimates, and then calls complete_posterior(). The products
/// also have describe_curves(), and any tests.
void complete_curves(const Trait& trait, const FitOptions& options, Snapshot products,
                     Posterior& posterior);

}  // namespace winnow
