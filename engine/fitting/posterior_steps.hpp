#pragma once

#include "engine/fitting/fit.hpp"
#include "engine/regression/path_job.hpp"

namespace winnow {

// The steps by which the world's root turns jobs' findings into a Posterior.

/// Names what the jobs will report.
Posterior outline_posterior(std::span<const Trait> traits, Index response,
                            const FitOptions& options, Partition regions);

/// Takes Approximation::findings().
void fill_from_approximation(Snapshot findings, Posterior& outline);

/// One of the traits of a whole PathJob, from its findings.
Posterior posterior_of_path(const Snapshot& findings, Index response, const PathTask& task,
                            const FitOptions& options);

/// Spreads the estimates from the Features over all markers, adds what follows from them, and gives
/// all the trait's units. `products` has Features::describe(), the "genetic_values", any
/// "log10_bf_alone", and after screening the "region_starts" among all markers.
void complete_posterior(const Trait& trait, const FitOptions& options, Snapshot products,
                        Posterior& posterior);

}  // namespace winnow
