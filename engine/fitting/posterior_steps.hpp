#pragma once

#include "engine/fitting/fit.hpp"

namespace winnow {

/// The steps by which the world's root turns jobs' findings into a Posterior.

/// Names what the jobs will report. `description` is Analysis::describe().
Posterior outline_posterior(const Trait& trait, const Model& model, const Snapshot& description);

/// Takes Approximation::findings().
void fill_from_approximation(Snapshot findings, Posterior& outline);

/// Adds what follows from the estimates, and gives all the trait's units.
void complete_posterior(const Trait& trait, const FitOptions& options, Snapshot description,
                        Posterior& posterior);

}  // namespace winnow
