#include <utility>

#include "engine/groups/gram_rows.hpp"
#include "engine/groups/group_likelihood.hpp"
#include "engine/groups/missing_responses.hpp"
#include "engine/likelihoods/gaussian.hpp"
#include "kernels/dense.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

/// What windows and panels share: a change corrects the window's scores through X'X.
class JointGaussian : public GroupLikelihood {
 public:
  JointGaussian(const GroupLayout& layout, std::span<const Trait> traits,
                const PriorOptions& options, Index cache_bytes)
      : GroupLikelihood(layout, traits.size(), covariance_prior(options, false, traits.size())),
        traits_(traits),
        gram_(layout, cache_bytes),
        genetic_(traits.size() * traits.size()) {
    for (const Trait& trait : traits) responses_.push_back(trait.response);
  }

  const double* scores_from(Index column) final { return &scores_[column - window_.first]; }

  Curvature curvature(Index group, std::span<const double> /*scales*/) final {
    return {.grams = layout().gram(group),
            .eigenvectors = layout().eigenvectors(group),
            .eigenvalues = layout().eigenvalues(group)};
  }

  const float* gram_row(Index column) final { return gram_.row(window_index_, column, *algebra_); }

  void change(MarkerRange columns, std::span<const double> rows) override {
    // Only a panel, or a marker that relocates, comes back to earlier scores.
    const Index skipped = layout().is_panel() || layout().groups() == layout().columns()
                              ? 0
                              : columns.last - window_.first;
    for (Index column = columns.first; column < columns.last && skipped < window_.size();
         ++column, rows = rows.subspan(responses())) {
      if (rows[0] == 0) continue;
      kernels::vectorised([gram = gram_row(column), scores = scores_.data(), changes = rows.data(),
                           width = responses(), stride = stride_, skipped, count = window_.size()] {
        for (Index k = 0; k < width; ++k) {
          double* own = scores + k * stride;
          const double change = changes[k];
#pragma omp simd
          for (Index at = skipped; at < count; ++at) own[at] -= change * gram[at];
        }
      });
    }
  }

  void end_sweep(GroupState& state, CrossProducts& of_effects, RandomPool& random) override {
    of_effects.count += static_cast<double>(design().covariates().degrees_of_freedom());
    add_residual_products(state, of_effects.sums);
    covariance_.draw(of_effects, random);
  }

  void record(const GroupState& state, RandomPool& random,
              std::span<std::vector<double>> draws) final {
    const Index width = responses();
    std::ranges::fill(genetic_, 0);
    if (!state.active_columns.empty()) add_genetic_products(state, genetic_);
    const CovariateBasis& basis = design().covariates();
    noise_.resize(basis.columns() * width);
    for (Index column = 0; column < basis.columns(); ++column)
      covariance_.draw_row(random, {&noise_[column * width], width});
    for (Index k = 0; k < width; ++k) {
      const double genetic =
          std::max(genetic_[k * width + k], 0.0) / static_cast<double>(basis.degrees_of_freedom());
      const auto append = std::back_inserter(draws[k]);
      std::ranges::copy(GaussianLikelihood::variance_parameters(design(), responses_[k], genetic, 0,
                                                                covariance_.at(k, k)),
                        append);
      std::ranges::copy(responses_[k].coefficients(basis, coordinates(state, k),
                                                   [&, at = k]() mutable {
                                                     return noise_[std::exchange(at, at + width)];
                                                   }),
                        append);
      if (width == 1) continue;
      append_correlations(covariance_.matrix(), k, draws[k]);
      append_correlations(genetic_, k, draws[k]);
    }
  }

  Curvature inspect(std::span<const Index> columns, std::span<double> scores) final {
    markers_.clear();
    for (const Index column : columns) markers_.push_back(layout().marker(column));
    score_anywhere(columns, markers_, scores);
    inspected_.resize(columns.size() * columns.size());
    algebra_->gram(markers_, inspected_);
    return {inspected_.data()};
  }

 protected:
  const Design& design() const { return layout().design(); }
  virtual void score_anywhere(std::span<const Index> columns, std::span<const Index> markers,
                              std::span<double> scores) = 0;
  // To lower triangles:
  virtual void add_residual_products(const GroupState& state, std::span<double> sums) = 0;
  virtual void add_genetic_products(const GroupState& state, std::span<double> sums) = 0;
  /// Of a Residual.
  virtual std::span<const double> coordinates(const GroupState& state, Index response) = 0;

  std::span<const Trait> traits_;
  std::vector<Response> responses_;
  Index window_index_ = 0;

 private:
  void append_correlations(std::span<const double> triangle, Index response,
                           std::vector<double>& draw) const {
    const auto at = [&](Index first, Index second) {
      return triangle[std::max(first, second) * responses() + std::min(first, second)];
    };
    for (Index other = 0; other < responses(); ++other) {
      const double product = at(response, response) * at(other, other);
      const double correlation = product > 0 ? at(response, other) / std::sqrt(product) : 0;
      // One marker's are 1 or -1 but for rounding, which diagnostics on ranks would magnify.
      draw.push_back(other == response
                         ? 1
                         : static_cast<float>(std::clamp(1.000001 * correlation, -1.0, 1.0)));
    }
  }

  GramRows gram_;
  std::vector<double> genetic_;
  std::vector<double> noise_;
  std::vector<Index> markers_;
  std::vector<double> inspected_;
};

/// Scores each window against the residuals.
class WindowedGaussian final : public JointGaussian {
 public:
  WindowedGaussian(const GroupLayout& layout, std::span<const Trait> traits,
                   const PriorOptions& options, Index cache_bytes)
      : JointGaussian(layout, traits, options, cache_bytes),
        changes_(traits.size()),
        taken_(traits.size()),
        has_missing_(std::ranges::any_of(
            traits, [](const Trait& trait) { return !trait.missing.empty(); })) {
    for (const Response& response : responses_)
      residuals_.push_back(design().residual_of(response.values));
  }

  void begin_sweep(DesignAlgebra& algebra, RandomPool& random) override {
    algebra_ = &algebra;
    if (has_missing_)
      draw_missing_responses(design(), traits_, covariance_, responses_, residuals_, random);
    for (Residual& residual : residuals_) algebra.divide(residual);
  }

  void open(Index window, std::span<const Index> wanted) override {
    window_index_ = window;
    window_ = layout().columns_of(window);
    score(take_changes(), residuals_, wanted);
  }

  void change(MarkerRange columns, std::span<const double> rows) override {
    JointGaussian::change(columns, rows);
    for (Index at = 0; at < columns.size(); ++at) note(columns.first + at, &rows[at * responses()]);
  }

  void shift(std::span<const Index> columns, std::span<const double> rows) override {
    for (Index at = 0; at < columns.size(); ++at) note(columns[at], &rows[at * responses()]);
  }

  void end_sweep(GroupState& state, CrossProducts& of_effects, RandomPool& random) override {
    const std::span changes = take_changes();
    for (Index k = 0; k < responses(); ++k) {
      algebra_->subtract(changes[k], residuals_[k]);
      algebra_->reunite(residuals_[k]);
    }
    JointGaussian::end_sweep(state, of_effects, random);
  }

  void refresh(const GroupState& state, DesignAlgebra& algebra) override {
    for (Index k = 0; k < responses(); ++k) {
      residuals_[k] = design().residual_of(responses_[k].values);
      algebra.subtract(state.effects_of(k), residuals_[k]);
    }
  }

  void save(Snapshot& snapshot) const override {
    snapshot["covariance"] = covariance_.matrix();
    for (Index k = 0; k < responses(); ++k) {
      save_residual("residual" + std::to_string(k), residuals_[k], snapshot);
      snapshot["values" + std::to_string(k)] = responses_[k].values;
      snapshot["coordinates" + std::to_string(k)] = responses_[k].coordinates;
    }
  }

  void load(const Snapshot& snapshot) override {
    covariance_.set(snapshot.at("covariance"));
    for (Index k = 0; k < responses(); ++k) {
      residuals_[k] = load_residual("residual" + std::to_string(k), snapshot);
      responses_[k].values = snapshot.at("values" + std::to_string(k));
      responses_[k].coordinates = snapshot.at("coordinates" + std::to_string(k));
    }
  }

 private:
  void note(Index column, const double* row) {
    for (Index k = 0; k < responses(); ++k) {
      if (row[k] != 0) changes_[k].push_back({layout().marker(column), row[k]});
    }
  }

  void score_anywhere(std::span<const Index> /*columns*/, std::span<const Index> markers,
                      std::span<double> scores) override {
    algebra_->subtract_and_score(take_changes(), residuals_, markers, scores);
  }

  /// In the order of their markers, and one for each.
  std::span<const std::vector<Effect>> take_changes() {
    for (Index k = 0; k < responses(); ++k) {
      std::ranges::stable_sort(changes_[k], {}, &Effect::marker);
      std::vector<Effect>& taken = taken_[k];
      taken.clear();
      for (const Effect& change : changes_[k]) {
        if (taken.empty() || taken.back().marker != change.marker)
          taken.push_back({change.marker, 0});
        taken.back().value += change.value;
      }
      changes_[k].clear();
    }
    return taken_;
  }

  void add_products(std::span<const Residual> vectors, std::span<double> sums) const {
    for (Index k = 0; k < responses(); ++k) {
      for (Index other = 0; other <= k; ++other)
        sums[k * responses() + other] += design().dot(vectors[k], vectors[other]);
    }
  }

  void add_residual_products(const GroupState& /*state*/, std::span<double> sums) override {
    add_products(residuals_, sums);
  }

  void add_genetic_products(const GroupState& /*state*/, std::span<double> sums) override {
    fitted_.resize(responses());
    for (Index k = 0; k < responses(); ++k) {
      fitted_[k] = design().residual_of(responses_[k].values);
      fitted_[k].add(-1, residuals_[k]);
    }
    add_products(fitted_, sums);
  }

  std::span<const double> coordinates(const GroupState& /*state*/, Index response) override {
    return residuals_[response].coordinates;
  }

  std::vector<Residual> residuals_;
  std::vector<Residual> fitted_;
  std::vector<std::vector<Effect>> changes_;  ///< that the residuals still lack
  std::vector<std::vector<Effect>> taken_;
  bool has_missing_;
};

/// Keeps all scores from sweep to sweep, and so never touches the individuals.
class PanelGaussian final : public JointGaussian {
 public:
  PanelGaussian(const GroupLayout& layout, std::span<const Trait> traits,
                const PriorOptions& options)
      : JointGaussian(layout, traits, options, layout.columns() * layout.columns() * sizeof(float)),
        first_scores_(scores_.size()),
        trait_products_(responses() * responses()),
        coordinates_(design().covariates().size()) {
    DesignAlgebra algebra(design(), 1);
    window_ = layout.columns_of(0);
    for (Index k = 0; k < responses(); ++k) {
      const Residual trait = design().residual_of(responses_[k].values);
      const std::vector<double> scores = algebra.score_all(trait, Precision::full);
      for (Index column = 0; column < layout.columns(); ++column)
        first_scores_[k * stride_ + column] = scores[layout.marker(column)];
      for (Index other = 0; other <= k; ++other)
        trait_products_[k * responses() + other] =
            design().dot(trait, design().residual_of(responses_[other].values));
    }
    std::ranges::copy(first_scores_, scores_.begin());
    for (Index column = 0; column < layout.columns() && !coordinates_.empty(); ++column) {
      Residual own = design().zero_residual();
      algebra.subtract(std::array{Effect{layout.marker(column), 1}}, own);
      loadings_.append_range(own.coordinates);
    }
  }

  void begin_sweep(DesignAlgebra& algebra, RandomPool& /*random*/) override { algebra_ = &algebra; }
  void open(Index /*window*/, std::span<const Index> /*wanted*/) override {}

  void shift(std::span<const Index> columns, std::span<const double> rows) override {
    for (Index at = 0; at < columns.size(); ++at)
      change({columns[at], columns[at] + 1}, rows.subspan(at * responses()));
  }

  void refresh(const GroupState& state, DesignAlgebra& algebra) override {
    algebra_ = &algebra;
    std::ranges::copy(first_scores_, scores_.begin());
    change(window_, state.effects);
  }

  void save(Snapshot& snapshot) const override {
    snapshot["covariance"] = covariance_.matrix();
    snapshot["scores"].assign_range(scores_);
  }

  void load(const Snapshot& snapshot) override {
    covariance_.set(snapshot.at("covariance"));
    std::ranges::copy(snapshot.at("scores"), scores_.begin());
  }

 private:
  void score_anywhere(std::span<const Index> columns, std::span<const Index> /*markers*/,
                      std::span<double> scores) override {
    for (Index at = 0; at < scores.size(); ++at)
      scores[at] = scores_[at / columns.size() * stride_ + columns[at % columns.size()]];
  }

  /// R'R = Y'Y - B'X'Y - R'X B, whose last term is the transpose of B'X'R.
  void add_residual_products(const GroupState& state, std::span<double> sums) override {
    for (Index at = 0; at < sums.size(); ++at) sums[at] += trait_products_[at];
    for (const Index column : state.active_columns) {
      const std::span row = state.row(column);
      for (Index k = 0; k < responses(); ++k) {
        for (Index other = 0; other <= k; ++other) {
          sums[k * responses() + other] -= row[k] * first_scores_[other * stride_ + column] +
                                           row[other] * scores_[k * stride_ + column];
        }
      }
    }
  }

  void add_genetic_products(const GroupState& state, std::span<double> sums) override {
    for (const Index column : state.active_columns) {
      for (Index k = 0; k < responses(); ++k) {
        const double fitted = first_scores_[k * stride_ + column] - scores_[k * stride_ + column];
        for (Index other = 0; other <= k; ++other)
          sums[k * responses() + other] += state.row(column)[other] * fitted;
      }
    }
  }

  std::span<const double> coordinates(const GroupState& state, Index response) override {
    std::ranges::fill(coordinates_, 0);
    for (Index at = 0; at < state.active_columns.size() && !coordinates_.empty(); ++at) {
      const Index column = state.active_columns[at];
      kernels::add_scaled(state.row(column)[response], &loadings_[column * coordinates_.size()],
                          coordinates_);
    }
    return coordinates_;
  }

  std::vector<double> first_scores_;    ///< X'Y
  std::vector<double> trait_products_;  ///< Y'Y
  std::vector<double> loadings_;        ///< what an effect of 1 adds to the coordinates
  std::vector<double> coordinates_;
};

}  // namespace

std::unique_ptr<GroupLikelihood> joint_gaussian(const GroupLayout& layout,
                                                std::span<const Trait> traits,
                                                const PriorOptions& options, Index cache_bytes) {
  if (layout.is_panel()) return std::make_unique<PanelGaussian>(layout, traits, options);
  return std::make_unique<WindowedGaussian>(layout, traits, options, cache_bytes);
}

}  // namespace winnow
