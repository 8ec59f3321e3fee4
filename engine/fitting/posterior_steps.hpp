#pragma once

#include "engine/fitting/fit.hpp"

namespace winnow {

// The steps by which the world's root turns jobs' findings into a Posterior.

/// Names what the jobs will report.
Posterior outline_posterior(const Trait& trait, const Model& model, Partition regions);

/// Takes Approximation::findings().
void fill_from_approximation(Snapshot findings, Posterior& outline);

/// Adds what follows from the estimates, and gives all the trait's units. `products` has the
/// markers' "means", "scales" and any "log10_bf_alone", and the "genetic_values".
void complete_posterior(const Trait& trait, const FitOptions& options, Snapshot products,
                        Posterior& posterior);

}  // namespace winnow
