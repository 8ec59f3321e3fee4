#include "engine/prediction/accuracy.hpp"

#include <armadillo>

namespace winnow {
namespace {

/// NaN for values that differ by rounding alone.
arma::vec deviations(const arma::vec& values) {
  const bool varies = arma::range(values) > 1e-12 * arma::abs(values).max();
  return values - (varies ? arma::mean(values) : arma::datum::nan);
}

double correlation(const arma::vec& first, const arma::vec& second) {
  const arma::vec left = deviations(first);
  const arma::vec right = deviations(second);
  return arma::dot(left, right) / arma::norm(left) / arma::norm(right);
}

/// Ties count half.
double area_under_curve(const arma::vec& observed, const arma::vec& predicted) {
  const arma::vec cases = predicted(arma::find(observed == observed.max()));
  const arma::vec controls = arma::sort(predicted(arma::find(observed < observed.max())));
  double wins = 0;
  for (const double value : cases) {
    const auto [first, last] = std::ranges::equal_range(controls, value);
    wins += static_cast<double>((first - controls.begin()) + (last - controls.begin())) / 2;
  }
  return wins / static_cast<double>(cases.n_elem * controls.n_elem);
}

}  // namespace

Accuracy Accuracy::of(std::span<const HeldOut> predictions, bool is_binary) {
  const auto column = [&](double HeldOut::* field) {
    arma::vec values(predictions.size());
    std::ranges::transform(predictions, values.begin(), field);
    return values;
  };
  const arma::vec observed = column(&HeldOut::observed);
  const arma::vec predicted = column(&HeldOut::prediction);
  const arma::vec genetic = column(&HeldOut::genetic_value);
  const arma::vec centred = deviations(predicted);
  return {predictions.size(),
          winnow::correlation(observed, predicted),
          arma::mean(arma::square(observed - predicted)),
          arma::dot(centred, observed - arma::mean(observed)) / arma::dot(centred, centred),
          winnow::correlation(observed - column(&HeldOut::baseline), genetic),
          is_binary ? winnow::area_under_curve(observed, predicted) : NAN};
}

}  // namespace winnow
