#include "engine/features/screening.hpp"

#include <algorithm>

#include "engine/regression/least_squares.hpp"

namespace winnow {
namespace {

void search_forward(LeastSquares& fit, std::span<const Index> among) {
  constexpr Index most = 500;
  for (auto move = fit.best_addition(among); move && fit.model().size() < most;
       move = fit.best_addition(among)) {
    const FitSize after = fit.size(move);
    if (after.is_too_large() || after.criterion(Tuning::ebic) >= fit.size().criterion(Tuning::ebic))
      return;
    fit.make(*move);
  }
}

}  // namespace

std::vector<Index> screen_markers(const Design& design, std::span<const Trait> traits, Index count,
                                  Index rounds, Index threads) {
  Regressors regressors(std::array{&design}, threads);
  std::vector<LeastSquares> fits;
  fits.reserve(traits.size());
  for (const Trait& trait : traits) fits.emplace_back(regressors, trait.response);
  std::vector<Index> kept;
  std::vector<Index> others = regressors.usable();
  std::vector<float> gains(regressors.size());  // rounded, so that identical markers tie
  for (Index round = 1; round <= rounds; ++round) {
    for (LeastSquares& fit : fits) {
      if (!kept.empty()) search_forward(fit, kept);
    }
    for (const Index marker : others) {
      gains[marker] = 0;
      for (const LeastSquares& fit : fits) gains[marker] += static_cast<float>(fit.gain(marker));
    }
    const auto last = others.begin() +
                      static_cast<std::ptrdiff_t>(divide_up(count * round, rounds) - kept.size());
    std::ranges::nth_element(others, last, {},
                             [&](Index marker) { return std::pair{-gains[marker], marker}; });
    kept.insert(kept.end(), others.begin(), last);
    others.erase(others.begin(), last);
    std::ranges::sort(kept);
  }
  return kept;
}

Residual beyond_main_effects(const Design& design, const Trait& trait, Index threads) {
  Regressors regressors(std::array{&design}, threads);
  LeastSquares fit(regressors, trait.response);
  search_forward(fit, {});
  return fit.refine();
}

}  // namespace winnow
