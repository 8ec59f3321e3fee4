#include "engine/priors/shrinkage.hpp"

#include <boost/math/special_functions/gamma.hpp>

#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"

namespace winnow {

ShrinkageSampler::ShrinkageSampler(Analysis& analysis, Tails tails, const Variance& scale)
    : SwappingRule(analysis, tails),
      scale_(scale),
      // Stronger over-relaxation would hold the effects' squares, and so their scale, in place.
      correlation_(analysis.sampler() == Sampler::informed ? -0.4 : 0),
      evidence_{static_cast<double>(analysis.design().usable_markers()), 0} {}

void ShrinkageSampler::save(Snapshot& snapshot) const {
  SwappingRule::save(snapshot);
  snapshot["scale"] = {scale_.value};
}

void ShrinkageSampler::load(const Snapshot& snapshot) {
  SwappingRule::load(snapshot);
  scale_.value = snapshot.at("scale").at(0);
}

const Grid& ShrinkageSampler::begin_sweep(const SweepContext& context) {
  evidence_.squares = 0;
  return SwappingRule::begin_sweep(context);
}

void ShrinkageSampler::decide(Window& window) {
  const std::span ratios = ratios_.for_window(window);
  const std::span gains = gains_.for_window(window);
  const std::span noise = noise_.for_window(window);
  draw_ratios(window, ratios);
  rng().fill_normal(noise);
  const double variance = residual_variance();
  const double correlation = correlation_;
  kernels::for_each(
      window.size(), [=, norms = window.norms(), effects = window.effects()](Index at) {
        const double gain = ratios[at] / (1 + ratios[at] * norms[at]);
        gains[at] = norms[at] > 0 ? gain : 0;
        noise[at] = correlation * effects[at] +
                    noise[at] * std::sqrt((1 - correlation * correlation) * variance * gains[at]);
      });
  window.decide_in_order([=, gain = gains.data(), offset = noise.data()](Index at, double fit) {
    return fit * ((1 - correlation) * gain[at]) + offset[at];
  });

  estimates_.resize(window.size());
  kernels::for_each(window.size(), [=, fits = window.fits(), effects = window.effects(),
                                    out = estimates_.pointers()](Index at) {
    const double mean = fits[at] * gains[at];
    out.inclusions[at] = 1;
    out.effects[at] = mean;
    out.squares[at] = mean * mean + variance * gains[at];
    noise[at] = effects[at] / ratios[at];
  });
  evidence_.squares += kernels::dot(noise, window.effects());
  tally().add(window.markers(), estimates_);
}

ShrinkageApproximation::ShrinkageApproximation(const PriorOptions& options, Analysis& analysis,
                                               double ratio)
    : grid_(analysis.full_grid()),
      mean_ratio_(options.mean_ratio(analysis.design())),
      precisions_(analysis.design().shard().markers(), 1 / ratio) {
  sums_.evidence.count = static_cast<double>(analysis.design().usable_markers());
}

void ShrinkageApproximation::start_near(std::span<const Effect> effects, double residual_variance) {
  std::ranges::fill(precisions_, 5 / mean_ratio_);
  for (const auto& [marker, effect] : effects) {
    precisions_[marker] = 1 / (mean_ratio_ / 5 + effect * effect / residual_variance);
  }
}

const Grid& ShrinkageApproximation::begin_sweep(const VarianceFactor& noise) {
  noise_ = noise;
  sums_ = {{sums_.evidence.count, 0}, 0};
  return grid_;
}

void ShrinkageApproximation::decide(Window& window) {
  const std::span gains = gains_.for_window(window);
  const std::span squares = squares_.for_window(window);
  const std::span terms = terms_.for_window(window);
  double* precisions = &precisions_[window.markers().front()];
  const double* norms = window.norms();
  const double* means = window.effects();
  const double noise = 1 / noise_.mean_inverse;
  kernels::for_each(window.size(), [=](Index at) { gains[at] = 1 / (norms[at] + precisions[at]); });
  window.decide_in_order([gain = gains.data()](Index at, double fit) { return fit * gain[at]; });

  kernels::for_each(window.size(),
                    [=](Index at) { squares[at] = means[at] * means[at] / noise + gains[at]; });
  update_ratios(window, squares.data(), precisions, terms.data());
  kernels::for_each(window.size(), [=](Index at) {
    const double term = terms[at] + (1 + kernels::positive_log(noise * gains[at])) / 2;
    const double square = noise * (precisions[at] * squares[at] + norms[at] * gains[at]);
    terms[at] = norms[at] > 0 ? term : 0;
    squares[at] = norms[at] > 0 ? square : 0;
  });
  sums_.bound += kernels::sum(terms);
  sums_.evidence.squares += kernels::sum(squares);
}

void ShrinkageApproximation::conclude(DesignAlgebra& algebra, Residual& /*residual*/,
                                      Snapshot& findings) const {
  std::vector<double>& statistics = findings["statistics"] = findings.at("effects");
  for (Index marker = 0; marker < statistics.size(); ++marker) {
    const double precision =
        (algebra.design().norms()[marker] + precisions_[marker]) * noise_.mean_inverse;
    statistics[marker] =
        statistics[marker] == 0 ? 0 : std::abs(statistics[marker]) * std::sqrt(precision);
  }
}

void ShrinkageApproximation::save(Snapshot& snapshot) const {
  snapshot["precisions"] = precisions_;
  snapshot["noise_precision"] = {noise_.mean_inverse};
}

void ShrinkageApproximation::load(const Snapshot& snapshot) {
  precisions_ = snapshot.at("precisions");
  noise_.mean_inverse = snapshot.at("noise_precision").at(0);
}

double gamma_bound_constant(double shape, double rate, double more) {
  return boost::math::lgamma(shape + more) - boost::math::lgamma(shape) + shape * std::log(rate);
}

}  // namespace winnow
