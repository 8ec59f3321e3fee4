#include "engine/priors/spike_slab.hpp"

namespace winnow {
namespace {

double markers_per_qtl(const PriorOptions& options, Index markers) {
  return std::max(static_cast<double>(markers) / options.qtl, 2.0);
}

InclusionPriors inclusion_priors(const PriorOptions& options, Index markers) {
  return {options.beta("inclusion_probability", 1, markers_per_qtl(options, markers))};
}

}  // namespace

SpikeSlabPrior::SpikeSlabPrior(const PriorOptions& options, const Design& design)
    : inclusion(inclusion_priors(options, design.contenders()).marker) {
  // The expected QTL share the heritability, however their number was given.
  const double odds_against = std::max(1 / inclusion.odds_of_any(1), 1.0);
  slab = options.inverse_gamma("slab_variance_ratio", 2,
                               options.ratio_before_screening(design) * odds_against);
}

Model spike_slab_model() {
  return {.name = "spike-slab",
          .parameter_names = {"n_included", "inclusion_probability", "slab_variance_ratio"},
          .settings = {{.name = "inclusion_probability", .value = Setting::Value::probability},
                       {"slab_variance_ratio"}},
          .make_sampler = make_spike_slab_sampler,
          .variational = {.make = make_spike_slab_approximation},
          .inclusion = inclusion_priors,
          .is_sparse = true,
          .groups = {.make = make_joint_spike_slab}};
}

}  // namespace winnow
