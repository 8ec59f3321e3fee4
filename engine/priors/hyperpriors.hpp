#pragma once

#include <optional>

#include "engine/random.hpp"

namespace winnow {

/// An over-relaxed draw has this correlation with the value that it replaces (Adler 1981). Where
/// two conditionals pin each other down, that nearly doubles their pace.
inline constexpr double over_relaxation = -0.9;

/// What normal deviates tell about their variance.
struct Evidence {
  double count = 0;
  double squares = 0;

  Evidence operator+(const Evidence& more) const {
    return {count + more.count, squares + more.squares};
  }
};

/// A variance's factor in variational Bayes.
struct VarianceFactor {
  double mean_inverse = 1;
  double mean_log = 0;
  double divergence = 0;  ///< from the prior
};

/// Or a point, if `fixed` is set.
struct InverseGammaPrior {
  double shape = 0;
  double scale = 0;
  std::optional<double> fixed{};

  double draw(const Evidence& evidence, Rng& rng) const;
  /// From the same distribution, given that `variance` is; but over-relaxed.
  double redraw(double variance, const Evidence& evidence, Rng& rng) const;
  VarianceFactor factor(const Evidence& evidence) const;
  /// Of the variance's logarithm, less a constant. Not for a fixed one.
  double log_density(double variance) const;
};

/// IW(freedom, scale * I), or else the point fixed * I.
struct InverseWishartPrior {
  double freedom = 0;
  double scale = 0;
  std::optional<double> fixed{};
  /// If set, the scale is not known but gamma, with this shape and `scale` as its mean.
  std::optional<double> shape_of_scale{};
};

/// A variance in a chain.
struct Variance {
  InverseGammaPrior prior;
  double value = 1;
  bool is_inverse = false;  ///< whether effects' variances fall as it rises

  /// Within a factor of about two of `typical`.
  void start(double typical, Rng& rng);
  void draw(const Evidence& evidence, Rng& rng) { value = prior.draw(evidence, rng); }
  /// Multiplies those variances with Metropolis' probability: the prior's ratio, times
  /// `other_ratio`.
  bool try_factor(double factor, double other_ratio, Rng& rng);
};

/// The factor of the probability of inclusion, pi, in variational Bayes.
struct InclusionFactor {
  double mean = 0;
  double mean_log_odds = 0;
  /// The expected log prior of all indicators, less the divergence from pi's prior.
  double bound = 0;
};

/// Of pi. Or a point, if `fixed` is set.
struct BetaPrior {
  double included = 1;
  double excluded = 1;
  std::optional<double> fixed{};

  double draw_odds(double in, double out, Rng& rng) const;
  /// As InverseGammaPrior::redraw().
  double redraw_odds(double odds, double in, double out, Rng& rng) const;
  InclusionFactor factor(double in, double out) const;
  /// That at least one of so many markers is included.
  double odds_of_any(Index markers) const;
};

}  // namespace winnow
