#pragma once

#include <optional>

#include "engine/data/columns.hpp"
#include "engine/data/covariates.hpp"
#include "engine/data/residual.hpp"
#include "engine/parallel/shard.hpp"

namespace winnow {

/// A rank's part of the genotypes, in map order.
struct Genotypes {
  Shard shard;
  std::unique_ptr<Columns> columns;
  /// The first marker of each chromosome, then the number of markers.
  std::vector<Index> chromosome_starts;
  /// The same markers of individuals that no trait uses; null if there are none.
  std::unique_ptr<Columns> candidates{};
  /// How many usable markers screening has taken away.
  Index screened_out = 0;
  /// The marker and sample shards together, over which work that needs no genotypes is dealt.
  std::optional<Communicator> grid{};
  /// The value of one who has only the counted allele; 1 where inbred lines are written 0 and 1.
  double ploidy = 2;

  /// How many ranks divide them.
  Index ranks() const { return shard.team().size() * columns->samples().group().size(); }
  /// How many of `threads` may form products side by side: only one may talk to the team.
  Index independent(Index threads) const { return ranks() == 1 ? threads : 1; }
};

/// The markers as one analysis sees them: centred over its individuals, scaled to variance 1, and
/// with the covariates projected out. That matrix is never formed; this holds its corrections.
class Design {
 public:
  /// Collective over the team. Markers below `least_frequency` are set aside.
  Design(const Genotypes& genotypes, RowSet rows, CovariateBasis covariates, double least_frequency,
         Index threads);
  Design(const Design&) = delete;
  Design& operator=(const Design&) = delete;

  const Genotypes& genotypes() const { return genotypes_; }
  const Shard& shard() const { return genotypes_.shard; }
  const RowSet& rows() const { return rows_; }
  const CovariateBasis& covariates() const { return covariates_; }

  /// Squared norms of all markers, on every rank. Zero for a marker that is set aside: constant,
  /// too rare, or determined by the covariates.
  std::span<const double> norms() const { return norms_; }
  /// A bound on each marker's entries before the projection, on every rank.
  std::span<const double> reaches() const { return reaches_; }
  Index usable_markers() const { return usable_markers_; }
  /// Those, and the ones that screening took away: what a prior on their number must count.
  Index contenders() const { return usable_markers_ + genotypes_.screened_out; }
  /// The sum of the markers' variances after the projection.
  double total_variance() const;
  std::vector<Index> usable_in(MarkerRange range) const;

  /// Products between individuals are weighted if records have weights.
  bool is_weighted() const { return !weights_.values.empty(); }
  double largest_weight() const { return weights_.largest; }
  /// out = weights * vector
  void weigh(const RowVector& vector, RowVector& out) const { out.multiply(vector, weights_); }
  double dot(const Residual& first, const Residual& second) const;
  /// From one value for each individual, with the covariates projected out already.
  Residual residual_of(std::span<const double> values) const;
  Residual zero_residual() const {
    return {rows_.zeros(), std::vector<double>(covariates_.size())};
  }

  // By slot:
  /// 0 for a marker with no call.
  std::span<const double> means() const { return means_; }
  /// One over the standard deviation; 0 for a marker that is set aside.
  std::span<const double> scales() const { return scales_; }
  /// The scaled column's coordinates in the covariate basis.
  const double* loadings(Index slot) const { return loadings_.data() + slot * covariates_.size(); }

 private:
  void compute_loadings(Index threads);
  /// Before the projection, by slot.
  std::vector<double> weighted_norms(Index threads) const;

  const Genotypes& genotypes_;
  RowSet rows_;
  CovariateBasis covariates_;
  RowVector weights_;
  std::vector<double> means_;
  std::vector<double> scales_;
  kernels::AlignedVector<double> loadings_;
  std::vector<double> norms_;
  std::vector<double> reaches_;
  Index usable_markers_ = 0;
};

}  // namespace winnow
