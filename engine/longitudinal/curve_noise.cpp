#include "engine/longitudinal/curve_noise.hpp"

#include <numbers>

#include "engine/algebra/small_cholesky.hpp"
#include "engine/error.hpp"
#include "engine/longitudinal/minimise.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

arma::mat two_blocks(const Spline& spline, const arma::mat& columns) {
  const arma::mat gram = columns * columns.t() / static_cast<double>(columns.n_cols);
  arma::mat smooth =
      arma::join_rows(arma::ones(spline.size()),
                      arma::vec(spline.line(spline.first())) / (spline.last() - spline.first()));
  smooth *= arma::inv(arma::trimatu(arma::chol(arma::symmatu(smooth.t() * gram * smooth))));
  if (spline.size() == 2) return smooth / std::numbers::sqrt2;
  const arma::mat differences = arma::diff(arma::eye(spline.size(), spline.size()), 2);
  arma::mat rough = arma::solve(differences * differences.t(), differences).t();
  rough -= smooth * smooth.t() * gram * rough;
  return arma::join_rows(smooth / std::numbers::sqrt2,
                         rough / std::sqrt(arma::trace(rough.t() * gram * rough)));
}

double median_gap(const Trait& trait, bool refuses_ties) {
  const Visits& visits = trait.visits;
  std::vector<double> gaps;
  for (Index individual = 0; individual < visits.individuals(); ++individual) {
    for (Index at = visits[individual].first + 1; at < visits[individual].last; ++at) {
      if (gaps.emplace_back(visits.times[at] - visits.times[at - 1]) > 0 || !refuses_ties) continue;
      throw InputError(
          "trait '{}': an individual has two records at time {}, which autoregressive noise cannot "
          "have; average them, or give --residual diagonal",
          trait.name, visits.times[at]);
    }
  }
  return gaps.empty() ? 1 : arma::median(arma::vec(gaps));
}

/// A small symmetric matrix, with rows of whole vectors.
class Products {
 public:
  static constexpr Index lanes = 8;
  explicit Products(Index size)
      : size_(size), stride_(round_up(size, lanes)), entries_(size * stride_), vector_(stride_) {}

  double* vector() { return vector_.data(); }
  double at(Index row, Index column) const { return entries_[row * stride_ + column]; }
  void clear() { std::ranges::fill(entries_, 0); }

  /// Adds the vector's square.
  void add(double weight) {
    for (Index first = 0; first < stride_; first += lanes) {
      std::array<double, lanes> part{};
      std::copy_n(&vector_[first], lanes, part.begin());
      for (Index row = 0; row < size_; ++row)
        add_lanes(weight * vector_[row], part.data(), &entries_[row * stride_ + first]);
    }
  }

  /// Sets the vector to the matrix times a direction, which lacks the last entry.
  void multiply(const double* direction) {
    for (Index first = 0; first < stride_; first += lanes) {
      std::array<double, lanes> sums{};
      for (Index row = 0; row + 1 < size_; ++row)
        add_lanes(direction[row], &entries_[row * stride_ + first], sums.data());
      std::ranges::copy(sums, &vector_[first]);
    }
  }

 private:
  static void add_lanes(double factor, const double* from, double* to) {
#pragma omp simd
    for (Index lane = 0; lane < lanes; ++lane) to[lane] += factor * from[lane];
  }

  Index size_;
  Index stride_;
  kernels::AlignedVector<double> entries_;
  kernels::AlignedVector<double> vector_;
};

}  // namespace

CurveNoise::CurveNoise(const Trait& trait, const VaryingOptions& options,
                       const PriorOptions& priors)
    : visits_(&trait.visits),
      spline_(Spline::over(*visits_, options.basis)),
      columns_(spline_columns(spline_, visits_->times)),
      values_(visits_->values),
      time_step_(median_gap(trait, options.is_autoregressive)),
      random_terms_(std::min(options.individual_terms, spline_.size())),
      factor_(spline_.size(), 0),
      upper_(arma::trimatu_ind(arma::size(spline_.size(), spline_.size()))) {
  const double centre = arma::mean(values_);
  values_ -= centre;
  const double spread = arma::norm(values_);
  // A slight penalty bridges any stretch without visits.
  const arma::mat differences = arma::diff(arma::eye(spline_.size(), spline_.size()));
  pooled_mean_ = arma::solve(columns_ * columns_.t() + 1e-6 * differences.t() * differences,
                             columns_ * values_);
  values_ -= columns_.t() * pooled_mean_;
  pooled_mean_ += centre;
  if (arma::norm(values_) <= 1e-6 * spread)
    throw InputError(
        "trait '{}': the mean curve leaves nothing to explain; use a smaller --basis, or a trait "
        "with more visits",
        trait.name);
  values_ /= unit_ = arma::stddev(values_, 1);
  functions_ = two_blocks(spline_, columns_);
  columns_ = functions_.t() * columns_;
  for (const double value : priors.value_of("residual_variance"))
    fixed_variance_ = value / (unit_ * unit_);
  for (const double value : priors.value_of("autocorrelation")) fixed_correlation_ = value;
  if (!options.is_autoregressive) fixed_correlation_ = 0;
}

std::pair<double, double> CurveNoise::variance_and_correlation(const arma::vec& noise) const {
  const double correlation =
      fixed_correlation_.value_or(probability_of(std::clamp(noise[1], -20.0, 14.0)));
  return {fixed_variance_.value_or(std::exp(std::max(noise[0], -20.0)) /
                                   (1 - correlation * correlation)),
          correlation};
}

std::vector<double> CurveNoise::parameters() const {
  const auto [variance, correlation] = variance_and_correlation(noise_);
  const double of_individuals = arma::accu(factor_ % (columns_ * columns_.t() * factor_)) /
                                static_cast<double>(columns_.n_cols);
  return {variance * unit_ * unit_, correlation, of_individuals * unit_ * unit_, time_step_};
}

arma::mat CurveNoise::unpack(const double* packed) const {
  arma::mat whole(size(), size());
  whole.elem(upper_) = arma::vec(packed, upper_.n_elem);
  return arma::symmatu(whole);
}

arma::vec CurveNoise::values_less(const arma::mat& coefficients) const {
  arma::vec left = values_;
  for (Index individual = 0; individual < coefficients.n_rows; ++individual) {
    const auto [first, last] = (*visits_)[individual];
    left.subvec(first, last - 1) -=
        (coefficients.row(individual) * columns_.cols(first, last - 1)).t();
  }
  return left;
}

/// Sums the squares of the innovations of the functions and the values together, and then
/// integrates the random curve out, a part at a time.
CurveNoise::Reduced CurveNoise::reduce(const arma::vec& values, const arma::vec& noise,
                                       const arma::mat& factor) const {
  const std::pair parameters = variance_and_correlation(noise);
  const double decay = std::log(parameters.second + 1e-300) / time_step_;
  const Index width = size();
  Reduced made{arma::mat(upper_.n_elem, visits_->individuals(), arma::fill::none),
               arma::mat(width, visits_->individuals(), arma::fill::none)};
  LogProduct determinant;
  Products products(width + 1);
  double* vector = products.vector();
  for (Index individual = 0; individual < visits_->individuals(); ++individual) {
    kernels::vectorised([&, own = (*visits_)[individual]] {
      products.clear();
      for (Index at = own.first; at < own.last; ++at) {
        const Index previous = at == own.first || parameters.second == 0 ? at : at - 1;
        const double carried =
            previous == at ? 0 : std::exp(decay * (visits_->times[at] - visits_->times[previous]));
        const double variance = parameters.first * std::max(1 - carried * carried, 1e-14);
        for (Index k = 0; k < width; ++k)
          vector[k] = columns_.at(k, at) - carried * columns_.at(k, previous);
        vector[width] = values[at] - carried * values[previous];
        products.add(1 / variance);
        determinant.times(variance);
      }
      for (Index part = 0; part < factor.n_cols; ++part) {
        products.multiply(factor.colptr(part));
        const double pivot = std::inner_product(vector, vector + width, factor.colptr(part), 1.0);
        products.add(-1 / pivot);
        determinant.times(pivot);
      }
    });
    double* packed = made.information.colptr(individual);
    for (Index k = 0; k < width; ++k) {
      for (Index other = 0; other <= k; ++other) *packed++ = products.at(k, other);
      made.scores.at(k, individual) = products.at(width, k);
    }
    made.deviance += products.at(width, width);
  }
  made.deviance += determinant.value() + static_cast<double>(values.n_elem) *
                                             std::log(2 * arma::datum::pi * unit_ * unit_);
  return made;
}

/// Fisher's scoring as if all had the mean information, which is exact for common times; cut back
/// to a covariance matrix.
arma::mat CurveNoise::scoring_step(const Reduced& reduced, const arma::mat& covariances,
                                   double length) const {
  arma::mat spread = reduced.scores * reduced.scores.t();
  for (Index individual = 0; individual < covariances.n_cols; ++individual) {
    const arma::mat own = unpack(reduced.information.colptr(individual));
    spread += own * unpack(covariances.colptr(individual)) * own;
  }
  const auto part = arma::size(random_terms_, random_terms_);
  arma::mat mean = unpack(arma::mean(reduced.information, 1).eval().memptr())(0, 0, part);
  const arma::mat excess = spread(0, 0, part) / static_cast<double>(covariances.n_cols) - mean;
  mean.diag() += 1e-10 * arma::trace(mean);
  const arma::mat root = arma::chol(mean);
  const arma::mat inverse = arma::inv(arma::trimatu(root));
  const arma::mat present = root * factor_.head_rows(random_terms_);
  arma::vec variances;
  arma::mat axes;
  arma::eig_sym(variances, axes,
                arma::symmatu(present * present.t() + length * inverse.t() * excess * inverse));
  const arma::uvec positive = arma::find(variances > 1e-9);
  return arma::resize(
      inverse * axes.cols(positive) * arma::diagmat(arma::sqrt(variances(positive))), size(),
      positive.n_elem);
}

double CurveNoise::improve(const arma::mat& coefficients, const arma::mat& covariances) {
  const arma::vec values = values_less(coefficients);
  const arma::mat counted =
      covariances.each_col() % (2 - arma::eye(size(), size()).eval().elem(upper_));
  const auto expected = [&](const Reduced& reduced) {
    return reduced.deviance + arma::dot(reduced.information, counted);
  };
  Reduced reduced = reduce(values, noise_, factor_);
  const double before = expected(reduced);
  double best = before;
  if (!fixed_variance_ || !fixed_correlation_) {
    best =
        minimise([&](const arma::vec& noise) { return expected(reduce(values, noise, factor_)); },
                 noise_, 0, 1);
    reduced = reduce(values, noise_, factor_);
  }
  for (Index attempt = 0; attempt < 4 && random_terms_ > 0; ++attempt) {
    const arma::mat trial = scoring_step(reduced, covariances, std::pow(0.4, attempt));
    const double value = expected(reduce(values, noise_, trial));
    if (value > best) continue;
    factor_ = trial;
    return before - value;
  }
  return before - best;
}

}  // namespace winnow
