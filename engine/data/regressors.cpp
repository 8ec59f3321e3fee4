#include "engine/data/regressors.hpp"

#include <algorithm>

#include "kernels/dense.hpp"

namespace winnow {

Regressors::Regressors(std::span<const Design* const> designs, Index threads) {
  for (const Design* design : designs) {
    parts_.push_back({std::make_unique<DesignAlgebra>(*design, threads),
                      {size(), size() + design->norms().size()}});
    norms_.append_range(design->norms());
    contenders_ += design->contenders();
  }
}

std::vector<Index> Regressors::usable() const {
  std::vector<Index> columns;
  for (Index column = 0; column < size(); ++column) {
    if (norms_[column] > 0) columns.push_back(column);
  }
  return columns;
}

template <class OfSlot>
std::vector<double> Regressors::by_column(OfSlot of_slot) const {
  std::vector<double> values(size());
  for (const auto& [algebra, range] : parts_) {
    const Design& design = algebra->design();
    for (Index slot = 0; slot < design.shard().slots(); ++slot) {
      values[range.first + design.shard().marker(slot)] = of_slot(design, slot);
    }
    design.shard().team().sum({&values[range.first], range.size()});
  }
  return values;
}

std::vector<double> Regressors::scales() const {
  return by_column([](const Design& design, Index slot) { return design.scales()[slot]; });
}

std::vector<double> Regressors::variances() const {
  return by_column([](const Design& design, Index slot) {
    const std::span loadings = std::span(design.loadings(slot), design.covariates().size())
                                   .last(design.covariates().columns() - 1);
    return (design.norms()[design.shard().marker(slot)] + kernels::dot(loadings, loadings.data())) /
           static_cast<double>(design.rows().size());
  });
}

void Regressors::stretch(std::span<const double> factors) {
  factors_.resize(size(), 1);
  for (Index column = 0; column < size(); ++column) {
    factors_[column] *= factors[column];
    norms_[column] *= factors[column] * factors[column];
  }
}

void Regressors::apply_factors(double more, std::span<const Index> columns,
                               std::span<double> out) const {
  for (Index at = 0; !factors_.empty() && at < columns.size(); ++at) {
    out[at] *= more * factors_[columns[at]];
  }
}

void Regressors::score(const Residual& residual, std::span<const Index> columns,
                       Precision precision, std::span<double> out) {
  Index done = 0;
  for (const auto& [algebra, range] : parts_) {
    std::span own(columns.begin() + static_cast<std::ptrdiff_t>(done),
                  std::ranges::lower_bound(columns, range.last));
    if (range.first > 0) {
      markers_.clear();
      for (const Index column : own) markers_.push_back(column - range.first);
      own = markers_;
    }
    algebra->score(residual, own, precision, out.subspan(done, own.size()));
    done += own.size();
  }
  apply_factors(1, columns, out);
}

void Regressors::subtract(std::span<const Effect> changes, Precision precision,
                          Residual& residual) {
  for (const auto& [algebra, range] : parts_) {
    changes_.clear();
    for (const auto& [column, change] : changes) {
      if (column < range.first || column >= range.last) continue;
      changes_.push_back({column - range.first, change * stretch_of(column)});
    }
    const Index batch = precision == Precision::full ? LentColumns::most_at_once : changes_.size();
    for (Index first = 0; first < changes_.size(); first += batch) {
      algebra->subtract({&changes_[first], std::min(batch, changes_.size() - first)}, residual);
    }
  }
}

Residual Regressors::fitted(std::span<const Effect> effects) {
  std::vector<Effect> negated(effects.begin(), effects.end());
  for (Effect& effect : negated) effect.value = -effect.value;
  Residual sum = design().zero_residual();
  subtract(negated, Precision::full, sum);
  return sum;
}

void Regressors::gram(Index row, std::span<const Index> columns, Precision precision,
                      std::span<double> out) {
  if (parts_.size() > 1 || (design().is_weighted() && precision == Precision::full)) {
    return score(fitted(std::array{Effect{row, 1}}), columns, precision, out);
  }
  parts_.front().algebra->gram({&row, 1}, columns, out);
  apply_factors(stretch_of(row), columns, out);
}

}  // namespace winnow
