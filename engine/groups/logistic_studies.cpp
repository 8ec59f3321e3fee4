#include <numeric>

#include "engine/data/weighted_gram.hpp"
#include "engine/groups/group_likelihood.hpp"
#include "engine/groups/weighted_study.hpp"

namespace winnow {
namespace {

/// The weights change in every sweep, so no weighted X'X is kept: after a change the window is
/// scored again.
class LogisticStudies : public GroupLikelihood {
 public:
  LogisticStudies(const GroupLayout& layout, std::span<const Trait> studies,
                  const InverseWishartPrior& prior, std::optional<double> covariate_variance)
      : GroupLikelihood(layout, studies.size(), prior),
        gradients_(studies.size(), layout.design().zero_residual()),
        no_changes_(studies.size()),
        mean_weights_(studies.size()),
        ones_(studies.size(), 1) {
    for (const Trait& study : studies)
      studies_.emplace_back(layout.design(), study, covariate_variance);
  }

  void begin_sweep(DesignAlgebra& algebra, RandomPool& random) override {
    algebra_ = &algebra;
    for (Index k = 0; k < responses(); ++k) {
      studies_[k].draw(random, gradients_[k]);
      mean_weights_[k] =
          studies_[k].total_weight() / static_cast<double>(layout().design().rows().size());
    }
  }

  void open(Index window, std::span<const Index> wanted) override {
    window_ = layout().columns_of(window);
    wanted_ = wanted;
    scored_from_ = window_.last;
  }

  const double* scores_from(Index column) override {
    if (column < scored_from_) {
      score(no_changes_, gradients_, {std::ranges::lower_bound(wanted_, column), wanted_.end()});
      scored_from_ = column;
    }
    return &scores_[column - window_.first];
  }

  Curvature curvature(Index group, std::span<const double> scales) override {
    return curvature_among(listed(layout()[group]), scales);
  }

  Curvature inspect(std::span<const Index> columns, std::span<double> scores) override {
    const Curvature curvature = curvature_among(columns, {});
    algebra_->subtract_and_score(no_changes_, gradients_, markers_, scores);
    return curvature;
  }

  std::optional<Curvature> rough_curvature(Index group) const override {
    return Curvature{layout().gram(group), 0, mean_weights_.data()};
  }

  void change(MarkerRange columns, std::span<const double> rows) override {
    shift(listed(columns), rows);
  }

  void shift(std::span<const Index> columns, std::span<const double> rows) override {
    for (Index k = 0; k < responses(); ++k) {
      changes_.clear();
      for (Index at = 0; at < columns.size(); ++at) {
        if (rows[at * responses() + k] != 0)
          changes_.push_back({layout().marker(columns[at]), rows[at * responses() + k]});
      }
      if (changes_.empty()) continue;
      studies_[k].change(changes_, *algebra_, gradients_[k]);
      scored_from_ = window_.last;
    }
  }

  void end_sweep(GroupState& state, CrossProducts& of_effects, RandomPool& random) override {
    for (Index k = 0; k < responses(); ++k) {
      const auto sum_with = [&](Index other) -> double& {
        return of_effects.sums[std::max(k, other) * responses() + std::min(k, other)];
      };
      double products = 0;
      for (Index other = 0; other < responses(); ++other)
        products += other == k ? 0 : covariance_.inverse(k, other) * sum_with(other);
      const double factor = studies_[k].stretch(
          state.active_columns.size(), covariance_.inverse(k, k) * sum_with(k), products, random);
      for (const Index column : state.active_columns)
        state.effects[column * responses() + k] *= factor;
      for (Index other = 0; other < responses(); ++other)
        sum_with(other) *= other == k ? factor * factor : factor;
    }
    covariance_.draw(of_effects, random);
  }

  void refresh(const GroupState& state, DesignAlgebra& algebra) override {
    for (Index k = 0; k < responses(); ++k) studies_[k].set_effects(state.effects_of(k), algebra);
  }

  void record(const GroupState& state, RandomPool& /*random*/,
              std::span<std::vector<double>> draws) override {
    for (Index k = 0; k < responses(); ++k) {
      studies_[k].record(!state.active_columns.empty(), draws[k]);
      for (Index other = 0; other < responses() && responses() > 1; ++other) {
        draws[k].push_back(
            other == k ? 1
                       : covariance_.at(k, other) /
                             std::sqrt(covariance_.at(k, k) * covariance_.at(other, other)));
      }
    }
  }

  double unit(Index response) const override {
    return 1 / studies_[response].trait().response.scale;
  }

  void save(Snapshot& snapshot) const override {
    snapshot["covariance"] = covariance_.matrix();
    for (Index k = 0; k < responses(); ++k) studies_[k].save("study" + std::to_string(k), snapshot);
  }

  void load(const Snapshot& snapshot) override {
    covariance_.set(snapshot.at("covariance"));
    for (Index k = 0; k < responses(); ++k) studies_[k].load("study" + std::to_string(k), snapshot);
  }

 protected:
  const RowVector& weights() const { return studies_[0].weights(); }

  WeightedGram gram_{layout().design()};
  std::span<const Index> wanted_;

 private:
  std::span<const Index> listed(MarkerRange columns) {
    columns_.resize(columns.size());
    std::ranges::iota(columns_, columns.first);
    return columns_;
  }

  /// Lists the `markers_` that it took.
  Curvature curvature_among(std::span<const Index> columns, std::span<const double> scales) {
    const Index size = columns.size();
    grams_.resize(std::max(grams_.size(), responses() * size * size));
    members_.clear();
    markers_.clear();
    for (Index member = 0; member < size; ++member) {
      if (!scales.empty() && scales[member] == 0) continue;
      members_.push_back(member);
      markers_.push_back(layout().marker(columns[member]));
      products_.resize(members_.size());
      gram_.fetch(markers_.back(), *algebra_);
      for (Index k = 0; k < responses(); ++k) {
        gram_.products(studies_[k].weights(), markers_, *algebra_, products_);
        double* gram = &grams_[k * size * size];
        for (Index at = 0; at < members_.size(); ++at)
          gram[member * size + members_[at]] = gram[members_[at] * size + member] = products_[at];
      }
    }
    return {grams_.data(), size * size, ones_.data()};
  }

  std::vector<WeightedStudy> studies_;
  std::vector<Residual> gradients_;
  std::vector<std::vector<Effect>> no_changes_;
  std::vector<double> mean_weights_;  ///< over all studies' individuals
  std::vector<double> ones_;

  Index scored_from_ = 0;

  std::vector<double> grams_;
  std::vector<Index> columns_;
  std::vector<Index> members_;
  std::vector<Index> markers_;
  std::vector<double> products_;
  std::vector<Effect> changes_;
};

/// One study's single markers. Given the weights, they see a trait whose residual variance is that
/// of the liability. Each that has an effect or may get one brings its row of the weighted X'X, so
/// that the individuals see only the sum of a window's changes.
class LogisticMarkers final : public LogisticStudies {
 public:
  using LogisticStudies::LogisticStudies;

  void open(Index window, std::span<const Index> wanted) override {
    LogisticStudies::open(window, wanted);
    LogisticStudies::scores_from(window_.first);
    wanted_markers_.clear();
    for (const Index column : wanted) wanted_markers_.push_back(layout().marker(column));
    gram_.open(weights(), wanted_markers_, *algebra_);
    for (Index at = 0; at < wanted.size(); ++at) {
      scores_[place_of(at)] *= liability_variance;
      norms_[place_of(at)] = liability_variance * gram_.norms()[at];
    }
    pending_.assign(wanted.size(), 0);
  }

  void close() override { shift(wanted_, pending_); }

  const double* norms() const override { return norms_.data(); }
  Curvature curvature(Index group, std::span<const double> /*scales*/) override {
    return {&norms_[group - window_.first]};
  }
  std::optional<Curvature> rough_curvature(Index /*group*/) const override { return {}; }

  const float* gram_row(Index column) override {
    const float* row = gram_.row(position_of(column));
    for (Index at = 0; at < wanted_.size(); ++at)
      row_[place_of(at)] = static_cast<float>(liability_variance * row[at]);
    return row_.data();
  }

  void change(MarkerRange columns, std::span<const double> rows) override {
    const float* row = gram_.row(position_of(columns.first));
    for (Index at = 0; at < wanted_.size(); ++at)
      scores_[place_of(at)] -= rows[0] * liability_variance * row[at];
    pending_[position_of(columns.first)] += rows[0];
  }

 private:
  // A position is among the wanted columns, and a place is in the window.
  Index position_of(Index column) const {
    return std::ranges::lower_bound(wanted_, column) - wanted_.begin();
  }
  Index place_of(Index position) const { return wanted_[position] - window_.first; }

  std::vector<Index> wanted_markers_;
  std::vector<double> pending_;
  std::vector<double> norms_ = std::vector<double>(stride_);
  std::vector<float> row_ = std::vector<float>(stride_);
};

}  // namespace

std::unique_ptr<GroupLikelihood> logistic_studies(const GroupLayout& layout,
                                                  std::span<const Trait> studies,
                                                  const PriorOptions& options,
                                                  bool selects_groups) {
  const std::vector<double> fixed = options.value_of(covariate_setting.name);
  const auto variance = fixed.empty() ? std::nullopt : std::optional(fixed[0]);
  if (!selects_groups) {
    return std::make_unique<LogisticMarkers>(
        layout, studies, InverseWishartPrior{.fixed = liability_variance}, variance);
  }
  return std::make_unique<LogisticStudies>(
      layout, studies, covariance_prior(options, true, studies.size()), variance);
}

}  // namespace winnow
