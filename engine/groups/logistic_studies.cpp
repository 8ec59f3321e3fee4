#include <numbers>
#include <numeric>

#include "engine/groups/group_likelihood.hpp"
#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

/// The variance of the logistic distribution.
constexpr double liability_variance = std::numbers::pi * std::numbers::pi / 3;

/// Given its Polya-Gamma weights z, one study's log likelihood is quadratic in the log odds, with
/// the gradient y - 1/2 - z * log odds. Vectors have the Design's stored rows, and are zero outside
/// the study.
class WeightedStudy {
 public:
  WeightedStudy(const Design& design, const Trait& trait, std::optional<double> fixed_variance)
      : trait_(trait),
        fixed_variance_(fixed_variance),
        rows_(trait.rows, design.genotypes().columns->rows()),
        coordinates_(trait.covariates.columns()),
        genetic_(design.zero_residual()),
        weights_(rows_.zeros()),
        product_(genetic_),
        change_(genetic_) {}

  const Trait& trait() const { return trait_; }
  double total_weight() const { return total_weight_; }

  /// Draws the weights, and then the intercept and the covariates' effects.
  void draw(RandomPool& random, Residual& gradient) {
    const Index count = rows_.size();
    sum_fixed_terms();
    own_weights_.resize(count);
    own_gradient_.resize(count);
    for (Index at = 0; at < count; ++at) {
      const double genetic = -genetic_.unprojected.values[trait_.rows[at]];
      own_weights_[at] = random.polya_gamma(fixed_[at] + genetic);
      own_gradient_[at] = trait_.observed[at] - 0.5 - own_weights_[at] * genetic;
    }
    draw_coordinates(random);
    weights_ = rows_.spread(own_weights_);
    gradient.unprojected = rows_.spread(own_gradient_);
    total_weight_ = kernels::sum(own_weights_);
  }

  void change(std::span<const Effect> changes, DesignAlgebra& algebra, Residual& gradient) {
    algebra.subtract(changes, change_);
    RowVector& slopes = gradient.unprojected;
    kernels::for_each(
        slopes.values.size(),
        [change = change_.unprojected.values.data(), genetic = genetic_.unprojected.values.data(),
         slopes = slopes.values.data(), weights = weights_.values.data()](Index row) {
          genetic[row] += change[row];
          slopes[row] += weights[row] * change[row];
          change[row] = 0;
        });
    slopes.largest = kernels::largest_magnitude(slopes.values);
  }

  /// Multiplies all log odds by a factor c, which it returns. The weights tie them down where cases
  /// are rare or well predicted, so these Metropolis steps do without them. So many `effects` have
  /// the log prior -(squares c^2 / 2 + products c).
  double stretch(Index effects, double squares, double products, RandomPool& random) {
    sum_fixed_terms();
    for (Index at = 0; at < fixed_.size(); ++at) {
      fixed_[at] = (fixed_[at] - genetic_.unprojected.values[trait_.rows[at]]) *
                   (1 - 2 * trait_.observed[at]);
    }
    for (Index column = 0; column < coordinates_.size(); ++column)
      squares += coordinates_[column] * coordinates_[column] * prior_precision(column);
    const auto log_density = [&](double factor) {
      kernels::for_each(fixed_.size(), [=, losses = own_gradient_.data(),
                                        against = fixed_.data()](Index at) {
        const double log_odds = factor * against[at];
        losses[at] =
            log_odds > 30
                ? log_odds
                : kernels::positive_log(1 + kernels::capped_exp(log_odds > -40 ? log_odds : -40));
      });
      return static_cast<double>(effects + coordinates_.size()) * std::log(factor) -
             factor * (factor * squares / 2 + products) - kernels::sum(own_gradient_);
    };
    double factor = 1;
    double density = log_density(factor);
    for (const double reach : {0.2, 0.04}) {
      const double proposal = factor * std::exp(reach * random.normal());
      const double other = log_density(proposal);
      if (other - density > -random.exponential())
        std::tie(factor, density) = std::pair(proposal, other);
    }
    for (double& coordinate : coordinates_) coordinate *= factor;
    for (double& value : genetic_.unprojected.values) value *= factor;
    return factor;
  }

  /// Its scores are products with centred columns, as the covariates are not projected out here.
  const Residual& weighted(const Residual& vector) {
    product_.unprojected.multiply(vector.unprojected, weights_);
    std::ranges::fill(product_.coordinates, 0);
    return product_;
  }

  void set_effects(std::span<const Effect> effects, DesignAlgebra& algebra) {
    genetic_ = algebra.design().zero_residual();
    algebra.subtract(effects, genetic_);
  }

  void record(bool any_effects, std::vector<double>& draw) {
    fixed_.resize(rows_.size());
    for (Index at = 0; at < fixed_.size(); ++at)
      fixed_[at] = any_effects ? genetic_.unprojected.values[trait_.rows[at]] : 0;
    trait_.covariates.project_out(fixed_);
    const double genetic = trait_.covariates.squares(fixed_) /
                           static_cast<double>(trait_.covariates.degrees_of_freedom());
    draw.insert(draw.end(), {genetic / (genetic + liability_variance), genetic});
    draw.append_range(coordinates_);
    trait_.covariates.to_coefficients(std::span(draw).last(coordinates_.size()));
  }

  void save(const std::string& name, Snapshot& snapshot) const {
    save_residual(name + "_genetic", genetic_, snapshot);
    snapshot[name + "_fixed"] = coordinates_;
  }

  void load(const std::string& name, const Snapshot& snapshot) {
    genetic_ = load_residual(name + "_genetic", snapshot);
    coordinates_ = snapshot.at(name + "_fixed");
  }

 private:
  double prior_precision(Index column) const {
    constexpr double of_intercept = 100;
    return 1 / (fixed_variance_.value_or(column == 0 ? of_intercept : covariate_variance_) *
                static_cast<double>(rows_.size()));
  }

  /// It is learnt because a wide prior on many covariates favours huge log odds, which only false
  /// markers can bear out.
  void draw_covariate_variance(Rng& rng) {
    const std::span own = std::span(coordinates_).subspan(1);
    if (own.empty() || fixed_variance_) return;
    const double squares = kernels::dot(own, own.data()) / static_cast<double>(rows_.size());
    covariate_variance_ =
        rng.inverse_gamma(1 + static_cast<double>(own.size()) / 2, 1 + squares / 2);
  }

  void sum_fixed_terms() {
    fixed_.assign(rows_.size(), 0);
    for (Index column = 0; column < coordinates_.size(); ++column)
      kernels::add_scaled(coordinates_[column], trait_.covariates.direction(column).data(), fixed_);
  }

  /// Also takes them out of the gradient.
  void draw_coordinates(RandomPool& random) {
    draw_covariate_variance(random.rng());
    const CovariateBasis& basis = trait_.covariates;
    const Index columns = basis.columns();
    double* precision = factor_.reset(columns);
    const auto weigh = [&](Index column) {
      std::ranges::transform(basis.direction(column), own_weights_, fixed_.begin(),
                             std::multiplies{});
    };
    for (Index row = 0; row < columns; ++row) {
      weigh(row);
      for (Index column = 0; column <= row; ++column)
        precision[row * columns + column] = kernels::dot(fixed_, basis.direction(column).data());
      precision[row * columns + row] += prior_precision(row);
      coordinates_[row] = kernels::dot(own_gradient_, basis.direction(row).data());
    }
    factor_.factor();
    factor_.solve(coordinates_.data(), 1);
    for (double& value : coordinates_) value += random.normal();
    factor_.solve_transposed(coordinates_.data(), 1);
    for (Index column = 0; column < columns; ++column) {
      weigh(column);
      kernels::add_scaled(-coordinates_[column], fixed_.data(), own_gradient_);
    }
  }

  const Trait& trait_;
  std::optional<double> fixed_variance_;  ///< of the intercept and the covariates alike
  double covariate_variance_ = 1;         ///< in the prior of a standardised, uncorrelated one
  RowSet rows_;
  std::vector<double> coordinates_;  ///< along the covariates' basis
  Residual genetic_;                 ///< minus X b, in every row of the Design
  RowVector weights_;
  double total_weight_ = 0;

  Residual product_;
  Residual change_;  ///< zero between changes
  std::vector<double> fixed_;
  std::vector<double> own_weights_;
  std::vector<double> own_gradient_;
  SmallCholesky factor_;
};

/// The weights change in every sweep, so no weighted X'X is kept: after a change the window is
/// scored again.
class LogisticStudies final : public GroupLikelihood {
 public:
  LogisticStudies(const GroupLayout& layout, std::span<const Trait> studies,
                  const InverseWishartPrior& prior, std::optional<double> covariate_variance)
      : GroupLikelihood(layout, studies.size(), prior),
        gradients_(studies.size(), layout.design().zero_residual()),
        no_changes_(studies.size()),
        mean_weights_(studies.size()),
        ones_(studies.size(), 1),
        column_(layout.design().zero_residual()) {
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

  void open(Index window, std::span<const std::uint8_t> is_wanted) override {
    window_index_ = window;
    window_ = layout().columns_of(window);
    is_wanted_.assign_range(is_wanted);
    scored_from_ = window_.last;
  }

  const double* scores_from(Index column) override {
    if (column < scored_from_) {
      rest_ = is_wanted_;
      std::fill_n(rest_.begin(), column - window_.first, 0);
      choose(window_index_, rest_);
      score(no_changes_, gradients_);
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
      std::ranges::fill(column_.unprojected.values, 0);
      algebra_->subtract(std::array{Effect{markers_.back(), -1}}, column_);
      for (Index k = 0; k < responses(); ++k) {
        algebra_->score(studies_[k].weighted(column_), markers_, Precision::sampling, products_);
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

  Index window_index_ = 0;
  std::vector<std::uint8_t> is_wanted_;
  std::vector<std::uint8_t> rest_;
  Index scored_from_ = 0;

  Residual column_;
  std::vector<double> grams_;
  std::vector<Index> columns_;
  std::vector<Index> members_;
  std::vector<Index> markers_;
  std::vector<double> products_;
  std::vector<Effect> changes_;
};

}  // namespace

std::unique_ptr<GroupLikelihood> logistic_studies(const GroupLayout& layout,
                                                  std::span<const Trait> studies,
                                                  const PriorOptions& options,
                                                  bool learns_covariance) {
  const std::vector<double> fixed = options.value_of(covariate_setting.name);
  return std::make_unique<LogisticStudies>(layout, studies,
                                           learns_covariance
                                               ? covariance_prior(options, true, studies.size())
                                               : InverseWishartPrior{.fixed = liability_variance},
                                           fixed.empty() ? std::nullopt : std::optional(fixed[0]));
}

}  // namespace winnow
