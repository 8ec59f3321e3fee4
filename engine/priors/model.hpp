#pragma once

#include "engine/fitting/analysis.hpp"
#include "engine/groups/group_rule.hpp"
#include "engine/priors/prior_options.hpp"
#include "engine/sampling/gibbs_rule.hpp"
#include "engine/variational/variational_rule.hpp"

namespace winnow {

/// The prior probabilities behind a model's PIPs.
struct InclusionPriors {
  BetaPrior marker;
  /// Of being a marker that makes its region a QTL, unless every included one does.
  std::optional<BetaPrior> qtl{};
};

/// A prior that `--model` can name.
struct Model {
  std::string name;
  std::vector<std::string> parameter_names;
  std::vector<Setting> settings;
  std::unique_ptr<GibbsRule> (*make_sampler)(const PriorOptions&, Analysis&) = nullptr;
  struct Variational {
    /// Null if the model has none. The last argument is ridge regression's variance ratio.
    std::unique_ptr<VariationalRule> (*make)(const PriorOptions&, Analysis&, double) = nullptr;
    bool starts_from_ridge = false;
    bool also_starts_from_spike_slab = false;
  } variational{};

  /// Null if every marker has an effect. Takes the number of usable markers.
  InclusionPriors (*inclusion)(const PriorOptions&, Index) = nullptr;
  /// If every marker has an effect: the setting that scales the effects, and its value for a mean
  /// ratio.
  std::pair<std::string, double> (*scale_for)(double) = nullptr;
  /// Whether its sampler skips markers.
  bool is_sparse = false;
  /// Whether the data say so little about its parameters that chains need not wait for them.
  bool has_loose_parameters = false;

  /// For the sampler that decides a row or a group of effects at once.
  struct Groups {
    std::unique_ptr<GroupRule> (*make)(const GroupProblem&) = nullptr;
    bool selects_groups = false;    ///< or else single markers
    bool has_equal_scales = false;  ///< within a group
  } groups{};

  bool has_curves = false;  ///< and nothing else

  /// The options for one of the Analyses.
  PriorOptions priors_of(const PriorOptions& options, Analyses& analyses, Index part) const;
};

/// Fits a Model's function pointers to a rule's constructor.
template <class Base, class Made, class... Arguments>
std::unique_ptr<Base> make_rule(const PriorOptions& options, Analysis& analysis,
                                Arguments... more) {
  return std::make_unique<Made>(options, analysis, more...);
}

template <class Made>
std::unique_ptr<GroupRule> make_group_rule(const GroupProblem& problem) {
  return std::make_unique<Made>(problem);
}

/// Every model, by the function that makes it. The default comes first.
// clang-format off
#define WINNOW_MODELS(each) \
  each(spike_slab_model) \
  each(ridge_model) \
  each(lasso_model) \
  each(extended_lasso_model) \
  each(adaptive_shrinkage_model) \
  each(bayes_r_model) \
  each(group_spike_slab_model) \
  each(sparse_group_spike_slab_model) \
  each(varying_coefficient_model)
// clang-format on

#define WINNOW_DECLARE(function) Model function();
WINNOW_MODELS(WINNOW_DECLARE)
#undef WINNOW_DECLARE

const std::vector<Model>& models();
/// Null if there is none.
const Model* find_model(std::string_view name);

}  // namespace winnow
