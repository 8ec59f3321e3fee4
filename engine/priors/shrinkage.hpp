#pragma once

#include "engine/priors/model.hpp"
#include "engine/sampling/swapping_rule.hpp"
#include "kernels/indexing.hpp"

namespace winnow {

/// Room for a window's numbers, and its padding.
class WindowArray {
 public:
  std::span<double> for_window(const Window& window) {
    values_.resize(std::max(values_.size(), window.size() + Window::padding));
    return {values_.data(), window.size()};
  }

 private:
  kernels::AlignedVector<double> values_;
};

/// Gibbs sampling where marker j's effect is N(0, v_j * residual variance). A prior brings the
/// ratios v_j. It draws them just before the effects, so that they need not be kept.
class ShrinkageSampler : public SwappingRule {
 public:
  /// `scale` is the hyperparameter that all ratios share, at a typical value.
  ShrinkageSampler(Analysis& analysis, Tails tails, const Variance& scale);

  void start(Rng& rng) final { scale_.start(scale_.value, rng); }
  Variance* scale() final { return &scale_; }
  void save(Snapshot& snapshot) const override;
  void load(const Snapshot& snapshot) override;
  const Grid& begin_sweep(const SweepContext& context) final;
  void decide(Window& window) final;

 protected:
  /// Given the window's effects. Ratios must be positive; those of markers set aside are not used.
  virtual void draw_ratios(const Window& window, std::span<double> ratios) = 0;

  /// Of this sweep: the number of effects, and their squares over their ratios.
  const Evidence& evidence() const { return evidence_; }

  Variance scale_;

 private:
  double correlation_;  ///< of an effect's draw with the one before
  Evidence evidence_;
  WindowArray ratios_;
  WindowArray gains_;
  WindowArray noise_;
  MarkerEstimates estimates_;
};

/// Variational Bayes for the same priors. A prior brings the factors of the v_j.
class ShrinkageApproximation : public VariationalRule {
 public:
  /// Every 1 / E[1 / v_j] starts at `ratio`.
  ShrinkageApproximation(const PriorOptions& options, Analysis& analysis, double ratio);

  void start_near(std::span<const Effect> effects, double residual_variance) override;
  const Grid& begin_sweep(const VarianceFactor& noise) final;
  void decide(Window& window) final;
  SweepSums end_sweep() final { return sums_; }
  void conclude(DesignAlgebra& algebra, Residual& residual, Snapshot& findings) const final;
  void save(Snapshot& snapshot) const override;
  void load(const Snapshot& snapshot) override;

 protected:
  /// `squares` are E[effect^2 / residual variance]. Updates each E[1 / v_j] in `precisions`, and
  /// sets `terms` to the expected log prior of v_j and all above it, less E[ln v_j] / 2, plus their
  /// entropy.
  virtual void update_ratios(const Window& window, const double* squares, double* precisions,
                             double* terms) = 0;

 private:
  const Grid& grid_;
  double mean_ratio_;
  std::vector<double> precisions_;
  VarianceFactor noise_;
  SweepSums sums_;
  WindowArray gains_;
  WindowArray squares_;
  WindowArray terms_;
};

/// Where x ~ Gamma(shape, rate) has the factor Gamma(shape + more, rate + load): the terms of the
/// bound that depend on it are this constant, less (shape + more) ln(rate + load), once the
/// product of E[x] and the load is counted among them.
double gamma_bound_constant(double shape, double rate, double more);

}  // namespace winnow
