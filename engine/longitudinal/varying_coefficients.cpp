#include <numbers>

#include <boost/math/special_functions/gamma.hpp>

#include "engine/longitudinal/curve_approximation.hpp"
#include "engine/summaries/p_values.hpp"

namespace winnow {
namespace {

/// Matching pursuit on the lower bound, under a uniform prior on the number of markers. A step
/// improves the noise's parameters, or ranks all markers and selects among the best. It ends when a
/// ranking after settled parameters brings nothing.
class VaryingCoefficients final : public CurveSearch {
 public:
  VaryingCoefficients(DesignAlgebra& algebra, const Trait& trait, const VaryingOptions& options,
                      const PriorOptions& priors)
      : algebra_(algebra),
        trait_(trait),
        markers_(algebra.design().usable_in({0, algebra.design().norms().size()})),
        most_markers_(std::min({options.most_markers, trait.rows.size() / 2, markers_.size()})),
        noise_(trait, options, priors),
        curves_(noise_, covariate_columns(trait), priors) {
    take_noise();
  }

  bool advance() override {
    constexpr Index most_noise_steps = 60;
    if (!is_settled_) {
      const double gain = noise_.improve(curves_.coefficients(), curves_.packed_covariances());
      take_noise();
      is_settled_ = gain < 0.1 + 1e-5 * static_cast<double>(trait_.visits.times.size()) ||
                    ++noise_steps_ == most_noise_steps;
      if (is_settled_) has_grown_ = false;
      return true;
    }
    if (select_among(shortlist())) return has_grown_ = true;
    is_settled_ = false;
    noise_steps_ = 0;
    return has_grown_;
  }

  Snapshot findings() override {
    const Index covariates = trait_.covariates.columns();
    const double unit = noise_.unit() / trait_.response.scale;
    const arma::mat means = curves_.means();
    Snapshot found =
        describe_curves(trait_, noise_.spline(), noise_.pooled_mean(), noise_.functions(),
                        noise_.unit() * means.head_cols(covariates).t());
    arma::mat effects(algebra_.design().norms().size(), noise_.size(), arma::fill::zeros);
    std::vector<double>& statistics = found["statistics"] = std::vector<double>(effects.n_rows);
    const auto of_gain = [](double gain) {
      return (std::max(gain, 0.0) + std::log1p(std::exp(-std::abs(gain)))) / std::numbers::ln10;
    };
    for (Index at = 0; at < markers_.size(); ++at) statistics[markers_[at]] = of_gain(gains_[at]);
    for (Index at = 0; at < selected_.size(); ++at) {
      const auto [scores, information] = curves_.evidence(covariates + at);
      effects.row(selected_[at]) = unit * means.col(covariates + at).t();
      statistics[selected_[at]] = of_gain(gains_of(scores.t(), information).max());
      found["selected"].push_back(static_cast<double>(selected_[at]));
      found["walds"].push_back(curves_.wald(covariates + at));
      found["log10_ps"].push_back(log10_p_of(scores, information));
      std::ranges::copy(flat(unit * unit * curves_.covariance(covariates + at)),
                        std::back_inserter(found["covariances"]));
    }
    std::vector<double>& estimates = found["estimates"] = noise_.parameters();
    estimates.insert(estimates.begin(), static_cast<double>(selected_.size()));
    estimates.push_back(curves_.bound());
    const bool is_cut = selected_.size() == most_markers_ && most_markers_ < markers_.size();
    found.insert(
        {{"effects", flat(arma::join_rows(effects.col(0) * noise_.functions()(0, 0), effects))},
         {"bounds", bounds_},
         {"converged", {is_cut ? 0.0 : 1.0}}});
    return found;
  }

 private:
  static constexpr std::array trial_variances{0.002, 0.02, 0.2};

  static double log10_p_of(const arma::vec& scores, const arma::mat& information) {
    arma::vec sizes;
    arma::mat axes;
    arma::eig_sym(sizes, axes, arma::symmatu(information));
    const arma::uvec seen = arma::find(sizes > 1e-9 * sizes.max());
    return log10_p_of_chi_square(
        arma::accu(arma::square(axes.cols(seen).t() * scores) / sizes(seen)), seen.n_elem);
  }

  /// Of the smooth and the rough block.
  static std::array<double, 2> variances_of(Index trial) {
    return {trial_variances[trial / trial_variances.size()],
            trial_variances[trial % trial_variances.size()]};
  }

  /// Log Bayes factors for each row of scores and each trial of variances. A row has its share of
  /// the information, or all if there are no shares.
  static arma::mat gains_of(const arma::mat& scores, const arma::mat& information,
                            const arma::vec& shares = {}) {
    arma::mat gains(scores.n_rows, trial_variances.size() * trial_variances.size());
    for (Index trial = 0; trial < gains.n_cols; ++trial) {
      arma::vec sds(scores.n_cols, arma::fill::value(std::sqrt(variances_of(trial)[1])));
      sds.head(2).fill(std::sqrt(variances_of(trial)[0]));
      arma::vec sizes;
      arma::mat axes;
      arma::eig_sym(sizes, axes, arma::symmatu(information % (sds * sds.t())));
      const arma::mat squares = arma::square(scores * (axes.each_col() % sds));
      if (shares.empty()) {
        gains.col(trial) = (squares * (1 / (1 + sizes)) - arma::accu(arma::log1p(sizes))) / 2;
      } else {
        const arma::mat precisions = 1 + shares * sizes.t();
        gains.col(trial) = arma::sum(squares / precisions - arma::log(precisions), 1) / 2;
      }
    }
    return gains;
  }

  double score_of(const CurveApproximation& curves) const {
    using boost::math::lgamma;
    const auto count = static_cast<double>(curves.curves() - trait_.covariates.columns());
    const auto all = static_cast<double>(markers_.size());
    return curves.bound() + lgamma(count + 1) + lgamma(all - count + 1) - lgamma(all + 2);
  }

  void take_noise() {
    curves_.take(std::make_shared<CurveNoise::Reduced>(noise_.reduce({})));
    curves_.fit();
    bounds_.push_back(score_of(curves_));
  }

  /// Ranks all markers as if their carriers had the mean information.
  std::vector<Index> shortlist() {
    gains_ =
        arma::max(gains_of(marker_scores(algebra_, markers_, curves_.scores(), Precision::sampling),
                           curves_.total_information()),
                  1);
    std::vector<Index> best;
    const arma::uvec order = arma::stable_sort_index(gains_, "descend");
    for (const Index at : order) {
      if (best.size() < 150 && !std::ranges::contains(selected_, markers_[at]))
        best.push_back(markers_[at]);
    }
    return best;
  }

  /// Says whether it took any.
  bool select_among(std::span<const Index> candidates) {
    arma::mat columns(trait_.rows.size(), candidates.size());
    for (Index at = 0; at < candidates.size(); ++at)
      columns.col(at) = marker_column(algebra_, candidates[at]);
    const Index steps = bounds_.size();
    for (bool has_taken = !candidates.empty(); has_taken && selected_.size() < most_markers_;) {
      const arma::mat& present = curves_.columns();
      const arma::mat crossed = present.t() * columns;
      const arma::vec shares = 1 - arma::sum(crossed % arma::solve(present.t() * present, crossed,
                                                                   arma::solve_opts::fast))
                                           .t() /
                                       static_cast<double>(columns.n_rows);
      const arma::mat gains = gains_of(columns.t() * curves_.scores(), curves_.total_information(),
                                       arma::clamp(shares, 0, 1));
      arma::vec best = arma::max(gains, 1);
      best(arma::find(shares < 1e-6)).fill(-arma::datum::inf);
      has_taken = false;
      for (Index attempt = 0; attempt < 5 && !has_taken && std::isfinite(best.max()); ++attempt) {
        const Index at = best.index_max();
        best[at] = -arma::datum::inf;
        has_taken =
            try_to_add(candidates[at], columns.col(at), variances_of(gains.row(at).index_max()));
      }
    }
    return bounds_.size() > steps;
  }

  bool accept_if_better(CurveApproximation& trial) {
    trial.fit();
    if (score_of(trial) <= bounds_.back() + 1e-6) return false;
    curves_ = std::move(trial);
    bounds_.push_back(score_of(curves_));
    return true;
  }

  /// The individuals' curves have absorbed some of the last marker's. Giving it back gains about
  /// wald^2 / 4n, so that is tried only where it could decide.
  bool accept_with_its_own_noise(CurveApproximation& trial) {
    const double hope =
        std::pow(trial.wald(trial.curves() - 1), 2) / static_cast<double>(trait_.rows.size());
    if (score_of(trial) + hope < bounds_.back()) return false;
    CurveNoise noise = noise_;
    for (Index step = 0; step < 2; ++step) {
      noise.improve(trial.coefficients(), trial.packed_covariances());
      trial.take(std::make_shared<CurveNoise::Reduced>(noise.reduce({})));
      trial.fit();
    }
    if (!accept_if_better(trial)) return false;
    noise_ = std::move(noise);
    return true;
  }

  /// If so, it then drops the weakest markers for as long as that is better.
  bool try_to_add(Index marker, const arma::vec& column, std::array<double, 2> variances) {
    CurveApproximation larger = curves_;
    larger.add(column, variances);
    if (!accept_if_better(larger) && !accept_with_its_own_noise(larger)) return false;
    selected_.push_back(marker);
    while (selected_.size() > 1) {
      arma::vec walds(selected_.size());
      for (Index at = 0; at < walds.n_elem; ++at)
        walds[at] = curves_.wald(trait_.covariates.columns() + at);
      CurveApproximation smaller = curves_;
      smaller.remove(trait_.covariates.columns() + walds.index_min());
      if (!accept_if_better(smaller)) break;
      selected_.erase(selected_.begin() + static_cast<std::ptrdiff_t>(walds.index_min()));
    }
    return true;
  }

  DesignAlgebra& algebra_;
  const Trait& trait_;
  std::vector<Index> markers_;
  Index most_markers_;
  CurveNoise noise_;
  CurveApproximation curves_;
  std::vector<Index> selected_;
  arma::vec gains_;             ///< at the latest ranking
  std::vector<double> bounds_;  ///< with the prior on the markers, after each change
  bool is_settled_ = false;
  bool has_grown_ = false;  ///< since the noise settled
  Index noise_steps_ = 0;
};

}  // namespace

std::unique_ptr<CurveSearch> varying_coefficient_search(DesignAlgebra& algebra, const Trait& trait,
                                                        const VaryingOptions& options,
                                                        const PriorOptions& priors) {
  return std::make_unique<VaryingCoefficients>(algebra, trait, options, priors);
}

}  // namespace winnow
