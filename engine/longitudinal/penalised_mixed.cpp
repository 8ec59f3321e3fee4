#include "engine/data/among.hpp"
#include "engine/error.hpp"
#include "engine/longitudinal/curve_models.hpp"
#include "engine/longitudinal/level_and_slope.hpp"
#include "engine/regression/path_point.hpp"

namespace winnow {
namespace {

/// Follows lambda down from its largest, as the problem is not convex. Each round descends on the
/// terms in play, with the fixed effects at their best, and then on the variances; when that
/// settles, all markers are checked.
class PenalisedMixed final : public CurveSearch {
 public:
  PenalisedMixed(DesignAlgebra& algebra, const Trait& trait, const RegressionOptions& options)
      : algebra_(algebra),
        trait_(trait),
        options_(options),
        curves_(trait),
        model_(curves_.model()),
        individuals_(static_cast<double>(trait.rows.size())),
        markers_(algebra.design().usable_in({0, algebra.design().norms().size()})),
        criterion_(options.tuning.value_or(markers_.size() >= trait.rows.size() ? Tuning::ebic
                                                                                : Tuning::bic)),
        entries_(algebra.design().norms().size()) {
    state_.columns.set_size(trait.rows.size(), 0);
    fit_variances(1e-10);
    penalty_weights_ =
        arma::sqrt(arma::mean(weights_.information.cols(arma::uvec{0, 2})) / variance_);
    const arma::vec sizes = arma::max(excesses(), 1);
    lambda_ = entries_[markers_[sizes.index_max()]] = sizes.max();
    lambdas_ = options.lambdas;
    for (Index at = 0; options.lambdas.empty() && at < options.path_length; ++at) {
      lambdas_.push_back(lambda_ * std::pow(options.least_ratio.value_or(0.01),
                                            static_cast<double>(at) /
                                                static_cast<double>(options.path_length - 1)));
    }
  }

  bool advance() override {
    constexpr Index patience = 15;
    const double goal = lambdas_[points_.size()];
    const bool is_on_the_way = goal < 0.9 * lambda_ && lambda_ > 1e-6;
    lambda_ = is_on_the_way ? 0.9 * lambda_ : goal;
    if (!solve(1e-3)) {
      if (!points_.empty()) return false;
      throw InputError(
          "trait '{}': by --lambda {:.3g} the markers take more than {} terms, and absorb the "
          "individuals' own levels and slopes; raise it",
          trait_.name, lambda_, most_terms());
    }
    if (is_on_the_way) return true;
    points_.push_back(point());
    if (points_.size() == 1 ||
        points_.back().size.criterion(criterion_) < points_[chosen_].size.criterion(criterion_)) {
      chosen_ = points_.size() - 1;
      best_ = state_;
    }
    const bool is_far_past = points_.size() > chosen_ + patience ||
                             points_.back().with_effects > 2 * points_[chosen_].with_effects + 50;
    return points_.size() < lambdas_.size() && !(options_.may_end_early() && is_far_past);
  }

  Snapshot findings() override {
    state_ = best_;
    lambda_ = lambdas_[chosen_];
    fit_variances(1e-10);
    const bool has_converged = solve(1e-6) && has_settled_;
    points_[chosen_] = point();
    Snapshot found = curves_.describe(fit_.effects);
    arma::mat effects(entries_.size(), 2, arma::fill::zeros);
    for (Index at = 0; at < state_.terms.size(); ++at)
      effects(state_.terms[at].first, state_.terms[at].second) = state_.effects[at];
    effects.each_row() %= curves_.units() / trait_.response.scale;
    for (const PathPoint& one : points_) one.flatten(found["path"]);
    found.insert({{"effects", flat(arma::join_rows(effects.col(0), effects))},
                  {"statistics", entries_},
                  {"converged", {has_converged ? 1.0 : 0.0}},
                  {"estimates", curves_.variances(MixedModel::ratio_of(state_.factor), variance_)},
                  {"chosen", {static_cast<double>(chosen_)}},
                  {"criterion", {static_cast<double>(criterion_)}}});
    return found;
  }

 private:
  struct State {
    std::vector<std::pair<Index, Index>>
        terms;  ///< a marker, and 0 for its level or 1 for its slope
    arma::mat columns;
    arma::vec effects;
    arma::vec factor{1, 0, 0.5};
    // The curvature of the first terms, beside the fixed effects, at recent variances.
    arma::mat information{};
    arma::mat of_fixed{};  ///< whitened scores, for the level and then the slope
    arma::mat crossed{};
    arma::mat gram{};
  };

  Index most_terms() const { return std::min<Index>(trait_.rows.size() / 2, 1000); }

  /// 1 for each term of this kind.
  arma::vec are(Index kind) const {
    arma::vec flags(state_.terms.size());
    for (Index at = 0; at < flags.n_elem; ++at) flags[at] = state_.terms[at].second == kind ? 1 : 0;
    return flags;
  }
  arma::vec thresholds() const {
    return individuals_ * lambda_ * (penalty_weights_[0] * are(0) + penalty_weights_[1] * are(1));
  }

  void fit_variances(double tolerance) {
    const MixedModel::Sums sums = model_.less(
        state_.columns * arma::join_rows(state_.effects % are(0), state_.effects % are(1)));
    deviance_ = model_.maximise(sums, state_.factor, tolerance);
    weights_ = model_.weights(MixedModel::ratio_of(state_.factor));
    fit_ = model_.fit(weights_, sums);
    variance_ = fit_.squares / model_.visits();
    scores_ = model_.scores(weights_, model_.left(sums, fit_.effects)) / variance_;
  }

  /// For each marker and kind, the lambda below which it should have an effect.
  arma::mat excesses() {
    return arma::abs(marker_scores(algebra_, markers_, scores_, Precision::full))
               .eval()
               .each_row() /
           (individuals_ * penalty_weights_);
  }

  /// Extends it to new terms. It only steers the descent, so it serves until a weight has changed
  /// by a tenth.
  void update_curvature() {
    auto& [terms, columns, effects, factor, information, of_fixed, crossed, gram] = state_;
    const arma::uvec own{0, 2};
    if (information.empty() ||
        !arma::approx_equal(information.cols(own), weights_.information.cols(own), "both", 1e-9,
                            0.1)) {
      information = weights_.information;
      of_fixed = model_.fixed_scores(weights_) *
                 arma::kron(arma::eye(2, 2), arma::inv(arma::trimatu(fit_.root)));
      gram.reset();
    }
    constexpr Index batch = 32;
    const Index fixed = fit_.effects.n_elem;
    const arma::mat kinds = arma::join_rows(are(0), are(1));
    const Index known = gram.n_cols;
    gram.resize(terms.size(), terms.size());
    crossed.resize(terms.size(), fixed);
    for (Index at = known; at < terms.size(); ++at)
      crossed.row(at) = columns.col(at).t() *
                        of_fixed.cols(terms[at].second * fixed, (terms[at].second + 1) * fixed - 1);
    for (Index first = known; first < terms.size(); first += batch) {
      const arma::span some(first, std::min(first + batch, terms.size()) - 1);
      arma::mat block = -crossed * crossed.rows(some).t();
      for (const Index kind : {0, 1}) {
        block += (columns.t() *
                  (columns.cols(some) % (information.cols(kind, kind + 1) * kinds.rows(some).t())))
                     .eval()
                     .each_col() %
                 kinds.col(kind);
      }
      gram.cols(some) = block;
      gram.rows(some) = block.t();
    }
  }

  /// Returns the largest change, as a share of its threshold.
  double descend(double tolerance) {
    update_curvature();
    const arma::mat gram = state_.gram / variance_;
    arma::vec scores =
        arma::sum((state_.columns.t() * scores_) % arma::join_rows(are(0), are(1)), 1);
    const arma::vec limits = thresholds();
    const arma::vec yardsticks =
        arma::max(limits, 1e-4 * arma::sqrt(arma::abs(gram.diag())) + 1e-300);
    const arma::vec start = state_.effects;
    double largest = INFINITY;
    for (Index sweep = 0; largest > tolerance / 10 && sweep < 2000; ++sweep) {
      largest = 0;
      for (Index at = 0; at < scores.n_elem; ++at) {
        const double fit = scores[at] + gram(at, at) * state_.effects[at];
        const double beyond = std::abs(fit) - limits[at];
        const double effect =
            beyond > 0 && gram(at, at) > 1e-9 ? std::copysign(beyond, fit) / gram(at, at) : 0;
        const double change = effect - std::exchange(state_.effects[at], effect);
        if (change != 0) scores -= change * gram.col(at);
        largest = std::max(largest, std::abs(change) * gram(at, at) / yardsticks[at]);
      }
    }
    return arma::max(arma::abs(gram * (state_.effects - start)) / yardsticks);
  }

  /// The strongest few, of those that break their conditions. Says whether there were any.
  bool admit(double tolerance) {
    arma::mat sizes = excesses();
    for (const auto& [marker, kind] : state_.terms)
      sizes(std::ranges::lower_bound(markers_, marker) - markers_.begin(), kind) = 0;
    const Index before = state_.terms.size();
    for (Index at = sizes.index_max();
         sizes[at] > lambda_ * (1 + tolerance) + 1e-10 && state_.terms.size() < before + 20;
         at = sizes.index_max()) {
      state_.terms.emplace_back(markers_[at % sizes.n_rows], at / sizes.n_rows);
      sizes[at] = 0;
    }
    state_.effects.resize(state_.terms.size());
    state_.columns.resize(state_.columns.n_rows, state_.terms.size());
    for (Index at = before; at < state_.terms.size(); ++at)
      state_.columns.col(at) = marker_column(algebra_, state_.terms[at].first);
    return state_.terms.size() > before;
  }

  /// False if the terms become too many.
  bool solve(double tolerance) {
    has_settled_ = false;
    for (Index round = 0; round < 1000 && !has_settled_; ++round) {
      const bool has_moved = !state_.terms.empty() && descend(tolerance) > tolerance;
      if (static_cast<Index>(arma::accu(state_.effects != 0)) > most_terms()) return false;
      fit_variances(tolerance);
      has_settled_ = !has_moved && !admit(tolerance);
    }
    const arma::uvec kept = arma::find(state_.effects);
    if (kept.n_elem < state_.terms.size()) {
      update_curvature();
      state_.terms = among(state_.terms, arma::conv_to<std::vector<Index>>::from(kept));
      state_.columns = state_.columns.cols(kept);
      state_.effects = state_.effects(kept);
      state_.crossed = state_.crossed.rows(kept);
      state_.gram = state_.gram(kept, kept);
    }
    for (const auto& [marker, kind] : state_.terms)
      entries_[marker] = std::max(entries_[marker], lambda_);
    return true;
  }

  PathPoint point() const {
    const auto terms = static_cast<double>(state_.terms.size());
    return {.size = {.observations = individuals_,
                     .deviance = deviance_,
                     .df = terms + static_cast<double>(fit_.effects.n_elem) + 4,
                     .selected = terms,
                     .contenders = 2 * static_cast<double>(markers_.size()),
                     .is_likelihood = true},
            .lambda = lambda_,
            .objective =
                (deviance_ / 2 + arma::dot(thresholds(), arma::abs(state_.effects))) / individuals_,
            .with_effects = terms};
  }

  DesignAlgebra& algebra_;
  const Trait& trait_;
  const RegressionOptions& options_;
  LevelAndSlope curves_;
  const MixedModel& model_;
  double individuals_;
  std::vector<Index> markers_;
  Tuning criterion_;
  arma::rowvec penalty_weights_;  ///< under which levels and slopes compete equally
  std::vector<double> entries_;   ///< by marker, the largest lambda at which it had an effect
  std::vector<double> lambdas_;
  double lambda_ = 0;
  State state_;
  State best_;
  std::vector<PathPoint> points_;
  Index chosen_ = 0;
  bool has_settled_ = false;
  // At the state:
  MixedModel::Weights weights_;
  MixedModel::Fit fit_;
  double variance_ = 1;
  double deviance_ = 0;
  arma::mat scores_;
};

}  // namespace

std::unique_ptr<CurveSearch> penalised_mixed_search(DesignAlgebra& algebra, const Trait& trait,
                                                    const RegressionOptions& options) {
  return std::make_unique<PenalisedMixed>(algebra, trait, options);
}

}  // namespace winnow
