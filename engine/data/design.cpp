#include "engine/data/design.hpp"

#include <cmath>
#include <numeric>
#include <ranges>

#include "engine/parallel/threads.hpp"
#include "kernels/dense.hpp"
#include "kernels/indexing.hpp"
#include "kernels/short_dots.hpp"

namespace winnow {

Design::Design(const Genotypes& genotypes, RowSet rows, CovariateBasis covariates,
               double least_frequency, Index threads)
    : genotypes_(genotypes),
      rows_(std::move(rows)),
      covariates_(std::move(covariates)),
      weights_(covariates_.weights().empty() ? RowVector{} : rows_.spread(covariates_.weights())),
      means_(shard().slots()),
      scales_(means_.size()),
      loadings_(means_.size() * covariates_.size() + kernels::short_dot_overrun),
      norms_(shard().markers()),
      reaches_(norms_.size()) {
  const auto individuals = static_cast<double>(rows_.size());
  std::vector<ColumnMoments> batch;
  for (Index slot = 0; slot < means_.size();) {
    batch.resize(std::min<Index>(8192, means_.size() - slot));
    genotypes_.columns->moments_from(slot, rows_, threads, batch);
    for (const ColumnMoments& moments : batch) {
      // The margin keeps a marker that is exactly at the limit, whichever allele is counted.
      const double frequency = moments.mean / genotypes_.ploidy;
      const double minor_frequency = std::min(frequency, 1 - frequency) + 1e-12;
      const bool too_rare = least_frequency > 0 && minor_frequency < least_frequency;
      means_[slot] = moments.mean;
      if (moments.squared_deviations > 0 && !too_rare) {
        scales_[slot] = std::sqrt(individuals / moments.squared_deviations);
        reaches_[shard().marker(slot)] = scales_[slot] * moments.reach;
      }
      ++slot;
    }
  }
  compute_loadings(threads);

  const std::vector<double> weighted =
      is_weighted() ? weighted_norms(threads) : std::vector<double>{};
  for (Index slot = 0; slot < means_.size(); ++slot) {
    const double* first = loadings(slot);
    const double whole = is_weighted() ? weighted[slot] : individuals;
    const double norm = whole - std::inner_product(first, first + covariates_.size(), first, 0.0);
    if (norm <= 1e-8 * whole) scales_[slot] = 0;
    if (scales_[slot] > 0) {
      norms_[shard().marker(slot)] = norm;
    } else {  // so that all its products are zero
      std::fill_n(&loadings_[slot * covariates_.size()], covariates_.size(), 0);
    }
  }
  shard().team().sum(norms_);
  shard().team().sum(reaches_);
  usable_markers_ = std::ranges::count_if(norms_, [](double norm) { return norm > 0; });
}

std::vector<double> Design::weighted_norms(Index threads) const {
  std::vector<double> norms(means_.size());
  if (!genotypes_.columns->samples().is_whole()) threads = 1;
  split_over_threads(norms.size(), threads, [&](Index first, Index last) {
    const std::vector<Index> slots(std::from_range, std::views::iota(first, last));
    genotypes_.columns->algebra(rows_, means_, 1)
        ->squares(weights_, Precision::full, means_, slots, norms.data() + first);
    for (const Index slot : slots) norms[slot] *= scales_[slot] * scales_[slot];
  });
  return norms;
}

void Design::compute_loadings(Index threads) {
  const auto algebra = genotypes_.columns->algebra(rows_, means_, threads);
  constexpr Index batch = 2048;
  std::vector<Index> slots;
  std::vector<double> products(batch);
  for (Index covariate = 0; covariate < covariates_.size(); ++covariate) {
    const RowVector direction = rows_.spread(covariates_.functional(covariate));
    for (Index first = 0; first < means_.size(); first += batch) {
      slots.resize(std::min(batch, means_.size() - first));
      std::ranges::iota(slots, first);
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

double Design::total_variance() const {
  return std::accumulate(norms_.begin(), norms_.end(), 0.0) /
         static_cast<double>(covariates_.degrees_of_freedom());
}

double Design::dot(const Residual& first, const Residual& second) const {
  RowVector weighted;
  if (is_weighted()) weigh(first.unprojected, weighted);
  return kernels::dot((is_weighted() ? weighted : first.unprojected).values,
                      second.unprojected.values.data()) -
         kernels::dot(first.coordinates, second.coordinates.data());
}

Residual Design::residual_of(std::span<const double> values) const {
  return {rows_.spread(values), std::vector<double>(covariates_.size())};
}

}  // namespace winnow
