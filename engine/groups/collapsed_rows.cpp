#include "engine/groups/collapsed_rows.hpp"

#include <utility>

namespace winnow {

void CollapsedRows::move(MarkerRange window, std::span<const Index> columns,
                         std::span<const double> prior_odds, double scale,
                         std::span<double> inclusion_sums, Rng& rng) {
  gather(window, columns);
  estimates_.reset(columns.size());
  gram_.resize(columns.size());
  const auto gram_row = [&](Index at) {
    const float* row = likelihood_.gram_row(columns[at]);
    std::ranges::transform(columns, gram_.begin(),
                           [=](Index column) { return row[column - window.first]; });
    return gram_.data();
  };
  const auto set = [&](Index at, std::span<const double> whitened) {
    set_effects(columns[at], whitened, scale);
  };
  moves_.prepare(state_.responses, scale * scale, 1);
  moves_.move({columns.size(), norms_.data(), prior_odds.data(), scores_.data(), effects_.data(),
               std::cref(gram_row), std::cref(set), estimates_.pointers()},
              rng);
  for (Index at = 0; at < columns.size(); ++at)
    inclusion_sums[columns[at]] += estimates_.pointers().inclusions[at];
}

void CollapsedRows::gather(MarkerRange window, std::span<const Index> columns) {
  const Covariance& covariance = likelihood_.covariance();
  const double* scores = likelihood_.scores_from(window.first);
  const Index size = columns.size();
  norms_.resize(size);
  for (auto* array : {&scores_, &effects_}) array->assign(size * state_.responses, 0);
  const double* norms = likelihood_.norms();
  for (Index at = 0; at < size; ++at) norms_[at] = norms[columns[at] - window.first];
  for (Index k = 0; k < state_.responses; ++k) {
    for (Index other = 0; other <= k; ++other) {
      const double factor = covariance.inverse_root(k, other);
      const double* own = scores + other * likelihood_.stride();
      for (Index at = 0; at < size; ++at) {
        scores_[k * size + at] += factor * own[columns[at] - window.first];
        if (state_.is_active[columns[at]] != 0)
          effects_[k * size + at] += factor * state_.row(columns[at])[other];
      }
    }
  }
}

void CollapsedRows::set_effects(Index column, std::span<const double> whitened, double scale) {
  changes_.resize(state_.responses);
  for (Index k = 0; k < state_.responses; ++k) {
    double effect = 0;
    for (Index other = 0; other <= k; ++other)
      effect += likelihood_.covariance().root(k, other) * whitened[other];
    changes_[k] = effect - std::exchange(state_.effects[column * state_.responses + k], effect);
  }
  state_.is_active[column] = whitened[0] != 0 ? 1 : 0;
  state_.scales[column] = scale;
  likelihood_.change({column, column + 1}, changes_);
}

}  // namespace winnow
