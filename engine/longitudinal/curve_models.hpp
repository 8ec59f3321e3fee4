#pragma once

#include "engine/data/trait.hpp"
#include "engine/fitting/analysis.hpp"
#include "engine/priors/prior_options.hpp"
#include "engine/regression/options.hpp"
#include "engine/sampling/chain_job.hpp"

namespace winnow {

// The ways into the longitudinal models. Findings have "effects" and the like for the level over
// all times and then for each term, one after another, in the units of the trait's Response.

/// Of a LevelAndSlope, in the trait's units.
inline const std::vector<std::string> variance_names{"residual_variance", "level_variance",
                                                     "slope_variance", "level_slope_correlation",
                                                     "level_time"};

/// Throws an InputError if the visits are too few for a mixed model.
void check_visits(const Trait& trait);

/// Each individual's level and slope by least squares about the mean curve, and their weights. NaN
/// unless it was seen at two times.
struct TwoStep {
  std::array<std::vector<double>, 2> values;
  std::array<std::vector<double>, 2> weights;
  double level_time = 0;

  explicit TwoStep(const Trait& trait);
};

class CurveChain : public ChainJob {
 public:
  /// describe_curves() beside these pooled effects. Collective over the team.
  virtual Snapshot describe(std::span<const double> effects) const = 0;
};

/// Spike and slab on level and slope. Its parameters are these, the variances, and the covariates'
/// levels and slopes.
std::unique_ptr<CurveChain> mixed_chain(Analysis& analysis, const Trait& trait,
                                        const PriorOptions& priors, const ChainOptions& options);
inline const std::vector<std::string> mixed_chain_names{
    "n_included", "level_n_included", "slope_n_included", "level_probability", "slope_probability"};
inline const std::vector<Setting> mixed_chain_settings{
    {.name = "inclusion_probability", .value = Setting::Value::probability},
    {"slab_variance"},
    {"individual_covariance"}};

/// A fit that is one job. Its steps are collective over the team.
class CurveSearch {
 public:
  virtual ~CurveSearch() = default;
  /// False once it has ended.
  virtual bool advance() = 0;
  /// describe_curves(), the "effects", the markers' "statistics", whether it "converged", and the
  /// "estimates" of its parameters.
  virtual Snapshot findings() = 0;
};

/// The l1-penalised mixed model. Its parameters are the variances, and it also finds the "path",
/// the point "chosen" and the "criterion".
std::unique_ptr<CurveSearch> penalised_mixed_search(DesignAlgebra& algebra, const Trait& trait,
                                                    const RegressionOptions& options);

struct VaryingOptions {
  Index basis = 10;
  bool is_autoregressive = true;
  Index individual_terms =
      ~Index{0};  ///< how many of the basis' first functions vary at random between individuals
  Index most_markers = 100;
};

/// The varying-coefficient model. It also finds the "bounds", and for the "selected" markers their
/// "walds", "log10_ps" and "covariances".
std::unique_ptr<CurveSearch> varying_coefficient_search(DesignAlgebra& algebra, const Trait& trait,
                                                        const VaryingOptions& options,
                                                        const PriorOptions& priors);
inline const std::vector<std::string> varying_names{"n_included",      "residual_variance",
                                                    "autocorrelation", "individual_variance",
                                                    "time_step",       "lower_bound"};

}  // namespace winnow
