#include "engine/data/design.hpp"

#include <cmath>
#include <numeric>

#include "engine/parallel/threads.hpp"
#include "kernels/short_dots.hpp"

namespace winnow {

Design::Design(const Genotypes& genotypes, RowSet rows, CovariateBasis covariates,
               double least_frequency, Index threads)
    : genotypes_(genotypes),
      rows_(std::move(rows)),
      covariates_(std::move(covariates)),
      means_(shard().slots()),
      scales_(means_.size()),
      loadings_(means_.size() * covariates_.size() + kernels::short_dot_overrun),
      norms_(shard().markers()) {
  const auto individuals = static_cast<double>(rows_.size());
  split_over_threads(means_.size(), threads, [&](Index first, Index last) {
    for (Index slot = first; slot < last; ++slot) {
      const ColumnMoments moments = genotypes_.columns->moments(slot, rows_);
      // The margin keeps a marker that is exactly at the limit, whichever allele is counted.
      const double minor_frequency = std::min(moments.mean, 2 - moments.mean) / 2 + 1e-12;
      const bool too_rare = least_frequency > 0 && minor_frequency < least_frequency;
      means_[slot] = moments.mean;
      if (moments.squared_deviations > 0 && !too_rare) {
        scales_[slot] = std::sqrt(individuals / moments.squared_deviations);
      }
    }
  });
  compute_loadings(threads);

  for (Index slot = 0; slot < means_.size(); ++slot) {
    const double* first = loadings(slot);
    const double norm =
        individuals - std::inner_product(first, first + covariates_.size(), first, 0.0);
    if (norm <= 1e-8 * individuals) scales_[slot] = 0;
    if (scales_[slot] > 0) norms_[shard().marker(slot)] = norm;
  }
  shard().team().sum(norms_);
}

void Design::compute_loadings(Index threads) {
  const auto algebra = genotypes_.columns->algebra(rows_, means_, threads);
  constexpr Index batch = 2048;
  std::vector<Index> slots;
  std::vector<double> products(batch);
  for (Index covariate = 0; covariate < covariates_.size(); ++covariate) {
    const RowVector direction = rows_.spread(covariates_.direction(covariate));
    for (Index first = 0; first < means_.size(); first += batch) {
      slots.resize(std::min(batch, means_.size() - first));
      std::iota(slots.begin(), slots.end(), first);
      algebra->score(direction, Precision::full, slots, products.data());
      for (const Index slot : slots) {
        loadings_[slot * covariates_.size() + covariate] = products[slot - first] * scales_[slot];
      }
    }
  }
}

std::vector<Index> Design::usable_in(MarkerRange range) const {
  std::vector<Index> markers;
  for (Index marker = range.first; marker < range.last; ++marker) {
    if (norms_[marker] > 0) markers.push_back(marker);
  }
  return markers;
}

Index Design::usable_markers() const {
  return std::ranges::count_if(norms_, [](double norm) { return norm > 0; });
}

}  // namespace winnow
