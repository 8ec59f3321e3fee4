#pragma once

#include "engine/data/design.hpp"
#include "engine/priors/hyperpriors.hpp"

namespace winnow {

/// Draws a factor c for a set of effects, together with c^2 for the `scale` of their prior, which
/// leaves their prior density as it was. Many small effects pin their scale down and are pinned by
/// it, so that Gibbs alone moves it by little (Liu and Sabatti's group move).
/// `fitted` is their part of the fit. Updates the scale alone, and returns 1 if nothing changes.
double draw_stretch(const Design& design, const Residual& fitted, const Residual& residual,
                    double residual_variance, Variance& scale, Rng& rng);

}  // namespace winnow
