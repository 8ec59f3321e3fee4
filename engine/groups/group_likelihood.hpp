#pragma once

#include <memory>

#include "engine/data/design_algebra.hpp"
#include "engine/data/trait.hpp"
#include "engine/groups/group_conditional.hpp"
#include "engine/groups/group_state.hpp"
#include "engine/priors/prior_options.hpp"

namespace winnow {

/// The data as a sampler of groups sees them: a window's scores for several responses, and the
/// curvature in one group. It also owns the covariance. Collective over the team, whose ranks all
/// decide alike.
class GroupLikelihood {
 public:
  virtual ~GroupLikelihood() = default;

  const Covariance& covariance() const { return covariance_; }

  /// Draws any latent data. The algebra serves until the sweep ends.
  virtual void begin_sweep(DesignAlgebra& algebra, RandomPool& random) = 0;
  /// The `wanted` columns ascend, and stay as they are until it is closed.
  virtual void open(Index window, std::span<const Index> wanted) = 0;
  virtual void close() {}
  /// Those of the wanted columns from this one on. Each response's lie stride() after the last
  /// one's.
  virtual const double* scores_from(Index column) = 0;
  Index stride() const { return stride_; }
  /// Among the members with a scale, or all if there are no `scales`.
  virtual Curvature curvature(Index group, std::span<const double> scales) = 0;
  /// A cheap stand-in, where that is costly. It must not depend on the effects.
  virtual std::optional<Curvature> rough_curvature(Index /*group*/) const { return {}; }
  // For single markers, of the wanted columns, by their place in the window:
  virtual const double* norms() const { return layout_.gram(window_.first); }
  /// A column's entries of X'X, until the next call.
  virtual const float* gram_row(Index /*column*/) { return nullptr; }

  /// Adds rows to the effects of these columns.
  virtual void change(MarkerRange columns, std::span<const double> rows) = 0;

  // After the windows, for a few columns from anywhere, in the order of their markers:
  /// Sets their scores, response after response.
  virtual Curvature inspect(std::span<const Index> columns, std::span<double> scores) = 0;
  /// Adds rows to their effects.
  virtual void shift(std::span<const Index> columns, std::span<const double> rows) = 0;

  /// Draws the covariance, given what the effects say of it, and any other parameters. It may
  /// rescale the effects.
  virtual void end_sweep(GroupState& state, CrossProducts& of_effects, RandomPool& random) = 0;
  /// Forms anew what rounding errors gather in.
  virtual void refresh(const GroupState& state, DesignAlgebra& algebra) = 0;

  /// Appends a draw of each response's parameters, as the functions below name them.
  virtual void record(const GroupState& state, RandomPool& random,
                      std::span<std::vector<double>> draws) = 0;
  /// One response's effects of 1, in the units of its Response.
  virtual double unit(Index /*response*/) const { return 1; }
  virtual void save(Snapshot& snapshot) const = 0;
  virtual void load(const Snapshot& snapshot) = 0;

 protected:
  GroupLikelihood(const GroupLayout& layout, Index responses, const InverseWishartPrior& prior);

  /// Takes each response's changes out of its vector, and scores those columns of the `window_`
  /// against it.
  void score(std::span<const std::vector<Effect>> changes, std::span<Residual> vectors,
             std::span<const Index> columns);
  const GroupLayout& layout() const { return layout_; }
  Index responses() const { return covariance_.size(); }

  Covariance covariance_;
  DesignAlgebra* algebra_ = nullptr;
  MarkerRange window_;
  Index stride_ = 0;
  kernels::AlignedVector<double> scores_;

 private:
  const GroupLayout& layout_;
  std::vector<Index> scored_columns_;
  std::vector<Index> scored_markers_;
  std::vector<double> products_;
};

/// The Setting of the covariance's prior.
Setting covariance_setting(bool is_logistic);
InverseWishartPrior covariance_prior(const PriorOptions& options, bool is_logistic,
                                     Index responses);

/// For traits that share their individuals. Its parameters are GaussianLikelihood's, the
/// covariates' effects, and for several traits the residual and then the genetic correlations with
/// each.
std::unique_ptr<GroupLikelihood> joint_gaussian(const GroupLayout& layout,
                                                std::span<const Trait> traits,
                                                const PriorOptions& options, Index cache_bytes);

/// For binary traits with individuals of their own. Its parameters are these, the covariates'
/// effects, and for several studies the effects' prior correlations with each. Single markers
/// take one study.
std::unique_ptr<GroupLikelihood> logistic_studies(const GroupLayout& layout,
                                                  std::span<const Trait> studies,
                                                  const PriorOptions& options, bool selects_groups);
inline const Setting covariate_setting{"covariate_variance", 0};
inline const std::vector<std::string> logistic_parameter_names{"heritability", "genetic_variance",
                                                               "intercept"};

}  // namespace winnow
