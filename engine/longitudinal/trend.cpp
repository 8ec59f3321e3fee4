#include "engine/longitudinal/trend.hpp"

#include <fmt/format.h>

#include "engine/error.hpp"
#include "engine/longitudinal/curve_findings.hpp"
#include "engine/longitudinal/minimise.hpp"
#include "engine/longitudinal/mixed_model.hpp"

namespace winnow {
namespace {

/// Some columns of the model: functions of one variable, times any factor.
struct TrendBlock {
  std::string name;
  std::span<const double> variable;
  std::span<const double> factor;
  std::function<arma::vec(double)> functions;
  arma::mat penalty{};                  ///< empty if it has none
  std::vector<std::string> reported{};  ///< combinations of its coefficients, the rows of the next
  arma::mat combinations{};
  arma::span columns{};
};

/// Fitted in standardised time, and reported as powers of the time itself.
TrendBlock polynomial_block(const std::string& name, std::span<const double> times,
                            const TrendOptions& options) {
  const auto [least, most] = std::ranges::minmax(times);
  const double middle = (least + most) / 2;
  const double unit = (most - least) / 2;
  const Index powers = options.degree + 1;
  TrendBlock block{name, times, {}, [=, &options](double time) {
                     arma::vec values(powers + options.knots.size());
                     for (Index at = 0; at < values.n_elem; ++at) {
                       values[at] =
                           at < powers
                               ? std::pow((time - middle) / unit, at)
                               : std::pow(std::max(time - options.knots[at - powers], 0.0) / unit,
                                          options.degree);
                     }
                     return values;
                   }};
  block.combinations = arma::eye(powers + options.knots.size(), powers + options.knots.size()) /
                       std::pow(unit, options.degree);
  arma::vec expanded{1};
  for (Index power = 0; power < powers;
       ++power, expanded = arma::conv(expanded, arma::vec{-middle, 1} / unit)) {
    block.combinations.col(power).head(power + 1) = expanded;
    block.reported.push_back(power == 0 ? "intercept"
                                        : name + (power == 1 ? "" : fmt::format("^{}", power)));
  }
  for (const double knot : options.knots)
    block.reported.push_back(fmt::format("({}-{})+^{}", name, knot, options.degree));
  return block;
}

/// One that `sums_to_zero` over the values leaves the constant to the time's curve.
TrendBlock spline_block(const std::string& name, std::span<const double> values,
                        const TrendOptions& options, bool sums_to_zero) {
  const arma::vec distinct = arma::unique(arma::vec(values.data(), values.size()));
  if (distinct.n_elem < 3)
    throw InputError(
        "'{}' has only {} values, too few for a spline; use --curve polynomial --degree 1, or "
        "--covar-name",
        name, distinct.n_elem);
  const bool is_penalised = sums_to_zero || options.curve == TrendOptions::Curve::p_spline;
  const Index degree = std::min<Index>(options.degree, distinct.n_elem - 1);
  const Spline spline = Spline::on(
      flat(distinct),
      options.segments.value_or(std::min<Index>(is_penalised ? 21 : 4, distinct.n_elem - degree)),
      degree);
  arma::mat kept = arma::eye(spline.size(), spline.size());
  if (sums_to_zero) kept = arma::null(arma::mat(arma::sum(spline_columns(spline, values), 1).t()));
  TrendBlock block{name, values, {}, [=](double value) -> arma::vec {
                     return kept.t() * spline_columns(spline, {&value, 1});
                   }};
  if (!is_penalised || spline.size() <= options.order) return block;
  const arma::mat differences = arma::diff(kept, options.order);
  block.penalty = differences.t() * differences;
  return block;
}

std::vector<TrendBlock> blocks_of(const Visits& visits, const TrendColumns& columns,
                                  const TrendOptions& options) {
  std::vector<TrendBlock> blocks{
      options.curve == TrendOptions::Curve::polynomial
          ? polynomial_block(columns.time_name, visits.times, options)
          : spline_block(columns.time_name, visits.times, options, false)};
  for (const auto& [name, values] : columns.varying) {
    TrendBlock block = blocks[0];
    block.name = name + ':' + block.name;
    block.factor = values;
    for (std::string& one : block.reported)
      one = one == "intercept" ? name : fmt::format("{}:{}", name, one);
    blocks.push_back(std::move(block));
  }
  for (const auto& [name, values] : columns.smooth)
    blocks.push_back(spline_block(name, values, options, true));
  for (const auto& [name, values] : columns.linear) {
    blocks.push_back({name,
                      {},
                      values,
                      [](double /*unused*/) { return arma::vec{1}; },
                      {},
                      {name},
                      arma::ones(1, 1)});
  }
  Index next = 0;
  for (TrendBlock& block : blocks) {
    const Index size = block.functions(block.variable.empty() ? 0 : block.variable[0]).n_elem;
    block.columns = arma::span(next, next + size - 1);
    next += size;
  }
  return blocks;
}

class TrendFit {
 public:
  TrendFit(const Visits& visits, const TrendColumns& columns, const TrendOptions& options)
      : visits_(visits),
        options_(options),
        blocks_(blocks_of(visits, columns, options)),
        size_(blocks_.back().columns.b + 1),
        model_(visits, size_,
               [this](Index /*individual*/, Index visit, std::span<double> row) {
                 std::ranges::copy(row_of(visit), row.begin());
               }),
        point_(arma::vec{1, 0, 0.5}.head(options.random_terms * (options.random_terms + 1) / 2)),
        of_random_(point_.n_elem) {
    for (const TrendBlock& block : blocks_) {
      if (!block.penalty.empty() && options.lambda != 0)
        penalised_.emplace_back(&block, arma::rank(block.penalty));
    }
    point_.resize(of_random_ + (options.lambda ? 0 : penalised_.size()));
    if (!std::isfinite(evaluate(point_)) || model_.visits() - edf(0, size_ - 1) < 0.5) {
      throw InputError(
          "the {} visits cannot tell its {} terms apart; use fewer --segments, --knots or "
          "covariates, or a lower --degree",
          model_.visits(), size_);
    }
    for (Index at = of_random_; at < point_.n_elem; ++at) start_on_a_grid(at);
    minimise([this](const arma::vec& point) { return evaluate(point); }, point_, 1e-11);
    criterion_ = evaluate(point_);
    variance_ = (fit_.squares - arma::dot(fit_.effects, penalty_ * fit_.effects)) /
                (model_.visits() - edf(0, size_ - 1));
    inverse_root_ = arma::inv(arma::trimatu(fit_.root));
  }

  void report_curves(Trend& trend) const {
    for (const TrendBlock& block : blocks_) {
      const arma::vec effects = fit_.effects(block.columns);
      const auto estimate = [&](const arma::rowvec& weights) {
        return std::pair{
            arma::dot(weights, effects),
            std::sqrt(variance_) * arma::norm(weights * inverse_root_.rows(block.columns))};
      };
      const double centre = &block == blocks_.data() ? model_.centre() : 0;
      for (Index at = 0; at < block.reported.size(); ++at) {
        const auto [value, sd] = estimate(block.combinations.row(at));
        trend.estimates.push_back({block.reported[at], value + (at == 0 ? centre : 0), sd,
                                   freedom_of(block.columns.a + at)});
      }
      if (block.variable.empty()) continue;
      const auto [least, most] = std::ranges::minmax(block.variable);
      const arma::vec grid = arma::linspace(least, most, 101);
      for (const double at : grid) {
        const auto [value, sd] = estimate(block.functions(at).t());
        trend.curves.push_back({block.name, at, value + centre, sd});
      }
    }
  }

  void report_variances(Trend& trend) const {
    for (Index at = 0; at < penalised_.size(); ++at) {
      const TrendBlock& block = *penalised_[at].first;
      trend.estimates.push_back({"lambda[" + block.name + ']', lambda_of(point_, at)});
      trend.estimates.push_back({"edf[" + block.name + ']', edf(block.columns.a, block.columns.b)});
    }
    const arma::mat22 ratio = ratio_at(point_);
    trend.estimates.insert(trend.estimates.end(),
                           {{"edf", edf(0, size_ - 1)}, {"residual_variance", variance_}});
    if (of_random_ > 0) trend.estimates.push_back({"level_variance", variance_ * ratio(0, 0)});
    if (of_random_ > 1) {
      trend.estimates.insert(
          trend.estimates.end(),
          {{"slope_variance", variance_ * ratio(1, 1) / std::pow(model_.time_unit(), 2)},
           {"level_slope_correlation", ratio(0, 1) / std::sqrt(ratio(0, 0) * ratio(1, 1))},
           {"level_time", model_.time_centre()}});
    }
    // In the reported coefficients, as other programs have it.
    double shift = 0;
    for (const TrendBlock& block : blocks_)
      shift -=
          block.combinations.empty() ? 0 : 2 * std::log(std::abs(arma::det(block.combinations)));
    trend.estimates.push_back(options_.by_gcv
                                  ? Trend::Estimate{"gcv", std::exp(criterion_ / model_.visits())}
                                  : Trend::Estimate{"reml_criterion", criterion_ + shift});
    trend.is_singular =
        of_random_ > 0 && std::min(std::abs(point_[0]), std::abs(point_[of_random_ - 1])) < 1e-3;
  }

  void report_visits(Trend& trend) const {
    const arma::mat random =
        MixedModel::times(weights_.spread, model_.left(model_.sums(), fit_.effects));
    for (Index individual = 0; individual < visits_.individuals(); ++individual) {
      for (Index at = visits_[individual].first; at < visits_[individual].last; ++at) {
        trend.fitted.push_back(model_.centre() + arma::dot(row_of(at), fit_.effects));
        trend.own.push_back(trend.fitted.back() + random(individual, 0) +
                            random(individual, 1) * (visits_.times[at] - model_.time_centre()) /
                                model_.time_unit());
      }
    }
  }

 private:
  arma::vec row_of(Index visit) const {
    arma::vec row(size_);
    for (const TrendBlock& block : blocks_)
      row(block.columns) = block.functions(block.variable.empty() ? 0 : block.variable[visit]) *
                           (block.factor.empty() ? 1 : block.factor[visit]);
    return row;
  }

  double lambda_of(const arma::vec& point, Index at) const {
    return options_.lambda ? *options_.lambda
                           : std::exp(std::clamp(point[of_random_ + at], -15.0, 20.0));
  }

  double edf(Index first, Index last) const {
    const arma::mat inverse = arma::inv(arma::trimatu(fit_.root));
    return arma::accu(
        1 - arma::vec(arma::diagvec(inverse * inverse.t() * penalty_)).subvec(first, last));
  }

  /// The point has the random terms' factor, and then the lambdas' logarithms.
  double evaluate(const arma::vec& point) {
    penalty_.zeros(size_, size_);
    double freedom = model_.visits() - static_cast<double>(size_);
    double of_penalties = 0;
    for (Index at = 0; const auto& [block, rank] : penalised_) {
      const double lambda = lambda_of(point, at++);
      penalty_(block->columns, block->columns) = lambda * block->penalty;
      freedom += static_cast<double>(rank);
      of_penalties += static_cast<double>(rank) * std::log(lambda);
    }
    weights_ = model_.weights(ratio_at(point));
    fit_ = model_.fit(weights_, model_.sums(), penalty_);
    if (fit_.root.empty()) return INFINITY;
    if (!options_.by_gcv) return model_.deviance(weights_, fit_, freedom) - of_penalties;
    const double squares = fit_.squares - arma::dot(fit_.effects, penalty_ * fit_.effects);
    return model_.visits() *
           std::log(model_.visits() * squares / std::pow(model_.visits() - edf(0, size_ - 1), 2));
  }

  arma::mat22 ratio_at(const arma::vec& point) const {
    return MixedModel::ratio_of(arma::vec(point.memptr(), of_random_));  // head() needs an element
  }

  void start_on_a_grid(Index at) {
    const arma::vec grid = arma::regspace(-8, 2, 14);
    arma::vec values = grid;
    for (double& value : values) {
      point_[at] = value;
      value = evaluate(point_);
    }
    point_[at] = grid[values.index_min()];
  }

  /// As in nlme: a column that is constant within individuals has only their number to go on.
  double freedom_of(Index column) const {
    if (of_random_ == 0) return model_.visits() - edf(0, size_ - 1);
    if (varies_.empty()) {
      varies_.zeros(size_);
      for (Index individual = 0; individual < visits_.individuals(); ++individual) {
        for (Index at = visits_[individual].first + 1; at < visits_[individual].last; ++at)
          varies_ = varies_ || (row_of(at) != row_of(at - 1));
      }
    }
    const auto individuals = static_cast<double>(visits_.individuals());
    const auto within = static_cast<double>(arma::accu(varies_));
    const double between = individuals - std::max(static_cast<double>(size_) - within, 1.0);
    // With random slopes, trends too are replicated only by individuals.
    return std::max(of_random_ > 1 || (varies_[column] == 0 && column > 0)
                        ? between
                        : model_.visits() - individuals - within,
                    1.0);
  }

  const Visits& visits_;
  const TrendOptions& options_;
  std::vector<TrendBlock> blocks_;
  Index size_;
  MixedModel model_;
  arma::vec point_;
  Index of_random_;
  std::vector<std::pair<const TrendBlock*, Index>> penalised_;  ///< each with its penalty's rank
  mutable arma::uvec varies_;
  // At the latest point:
  arma::mat penalty_;
  MixedModel::Weights weights_;
  MixedModel::Fit fit_;
  double criterion_ = 0;
  double variance_ = 0;
  arma::mat inverse_root_;
};

}  // namespace

Trend::Trend(const Visits& visits, const TrendColumns& columns, const TrendOptions& options) {
  const TrendFit fit(visits, columns, options);
  fit.report_curves(*this);
  fit.report_variances(*this);
  fit.report_visits(*this);
}

}  // namespace winnow
