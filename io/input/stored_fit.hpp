#pragma once

#include "engine/data/pair_columns.hpp"
#include "engine/prediction/marker_sums.hpp"
#include "engine/prediction/spline.hpp"
#include "engine/prediction/terms.hpp"
#include "io/genotypes/genotype_file.hpp"
#include "io/hdf5.hpp"

namespace winnow {

/// It adds effect * (the product of the two centred markers - mean) to a genetic value.
struct PairWeight {
  MarkerPair markers;
  MarkerWeight weight;
};

/// What a result file says of one trait, as far as predictions need it.
struct StoredTrait {
  std::string name;
  double intercept = 0;
  std::vector<Term> terms;
  std::vector<MarkerWeight> weights;  ///< by marker; the mean is NaN for one that was filtered out
  std::vector<PairWeight> pairs{};
  bool is_logistic = false;
  /// For a term of a longitudinal fit: the trait, and its mean curve with this one term.
  std::string owner{};
  CurveShape shape{};
};

/// The result file of a fit. Any fault in it is an InputError.
class StoredFit {
 public:
  explicit StoredFit(const std::string& path);

  const MarkerTable& markers() const { return markers_; }
  ValueRange value_range() const { return value_range_; }
  /// All of them if `names` is empty or "all".
  std::vector<StoredTrait> traits(std::span<const std::string> names) const;

 private:
  StoredTrait trait(Index index) const;
  CurveShape shape_of(Index index) const;
  std::vector<PairWeight> pairs_of(const std::string& trait) const;

  std::string path_;
  Hdf5 file_;
  MarkerTable markers_;
  ValueRange value_range_;
  std::string stem_;  ///< of the groups that hold the effects
  std::vector<std::string> trait_names_;
  std::vector<std::string> owners_;  ///< the same, but for the terms of curves
};

}  // namespace winnow
