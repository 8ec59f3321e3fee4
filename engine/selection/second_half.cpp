#include "engine/selection/second_half.hpp"

#include <map>

#include "engine/algebra/cholesky.hpp"
#include "engine/summaries/p_values.hpp"
#include "kernels/dense.hpp"

namespace winnow {

SecondHalf::SecondHalf(const Genotypes& genotypes, std::vector<Index> markers, const Trait& half)
    : markers_(std::move(markers)),
      gathered_(genotypes, markers_, half),
      scale_(half.response.scale),
      regressors_(std::array{&gathered_.design()}, 1),
      fit_(regressors_, half.response) {
  fit_.include_all();
  effects_ = fit_.effects();
  const FitSize size = fit_.size();
  df_ = size.observations - size.df;
  squares_ = size.deviance / (scale_ * scale_);

  aliases_.resize(effects_.size());
  std::vector<double> products(effects_.size());
  for (const Index column : regressors_.usable()) {
    if (std::ranges::binary_search(fit_.model(), column)) continue;
    regressors_.gram(column, fit_.model(), Precision::full, products);
    for (Index at = 0; const double weight : fit_.times_inverse(products)) {
      if (std::abs(weight) > 1e-5) aliases_[at].push_back(markers_[column]);
      ++at;
    }
  }
}

std::vector<SplitTest> SecondHalf::test_markers(std::span<const Index> chosen) const {
  std::vector<SplitTest> tests;
  for (const Index marker : chosen) tests.push_back({static_cast<double>(marker)});
  for (Index at = 0; at < effects_.size(); ++at) {
    const auto [column, effect] = effects_[at];
    const auto place = std::ranges::find(chosen, markers_[column]);
    if (place == chosen.end() || !aliases_[at].empty()) continue;
    const double unit = gathered_.design().scales()[column] * scale_;
    tests[place - chosen.begin()] = {static_cast<double>(*place), log10_p_of({&at, 1}),
                                     effect * unit,
                                     std::sqrt(squares_ / df_ * fit_.variance_of(at)) * unit};
  }
  return tests;
}

std::vector<SplitTest> SecondHalf::test_regions(const Partition& regions) const {
  std::map<Index, std::vector<Index>> positions;
  for (const Index marker : markers_) positions[regions.part_of(marker)] = {};
  for (Index at = 0; at < effects_.size(); ++at) {
    const Index region = regions.part_of(markers_[effects_[at].marker]);
    if (std::ranges::all_of(aliases_[at],
                            [&](Index alias) { return regions.part_of(alias) == region; }))
      positions[region].push_back(at);
  }
  std::vector<SplitTest> tests;
  tests.reserve(positions.size());
  for (const auto& [region, own] : positions)
    tests.push_back({static_cast<double>(region), own.empty() ? 0 : log10_p_of(own)});
  return tests;
}

double SecondHalf::log10_p_of(std::span<const Index> positions) const {
  Cholesky covariance;
  std::vector<double> effects;
  for (const Index at : positions) {
    effects.push_back(effects_[at].value);
    std::vector<double> row;
    for (const Index other : positions.first(effects.size()))
      row.push_back(fit_.covariance_of(at, other));
    covariance.append(row, 0);
  }
  std::vector<double> solved = effects;
  covariance.solve(solved);
  const double explained = kernels::dot(effects, solved.data());
  return log10_p_of_share(std::min(explained / (explained + squares_), 1 - 1e-16), positions.size(),
                          df_);
}

}  // namespace winnow
