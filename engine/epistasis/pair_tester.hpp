#pragma once

#include "engine/epistasis/pair_moments.hpp"

namespace winnow {

/// Regresses a target on the product of two centred markers, beside the covariates and the two
/// markers themselves. One thread's: it tests markers of any Design against its own Design's.
class PairTester {
 public:
  /// On the Design's scale. All are 0 for a pair that cannot be tested: the markers are identical,
  /// or they and the covariates determine their product.
  struct Results {
    std::vector<double> shares;  ///< of what the two markers leave, that the product explains
    std::vector<double> effects;
    std::vector<double> linkages;  ///< the markers' squared correlation
  };

  /// `scores` are the target's with all of the Design's markers.
  PairTester(const Design& design, const Residual& target, std::span<const double> scores);

  Index best_count() const { return moments_.best_count(); }
  /// `slots` ascend, and must outlive the calls of test().
  void aim_at(std::span<const Index> slots);
  /// Tests a marker of a whole Design, which has this score, with the slots from `first` on.
  const Results& test(const Design& whole, ColumnAlgebra& of_whole, Index marker, double score,
                      Index first, Precision precision);

 private:
  /// The products' own with a vector.
  void score_products(const RowVector& vector, Index first, Precision precision,
                      std::vector<double>& out);
  void project(const double* loadings, Index first, Precision precision);

  const Design& design_;
  std::span<const double> all_scores_;
  std::unique_ptr<ColumnAlgebra> algebra_;
  PairMoments moments_;
  Residual target_;  ///< times the weights
  double squares_;
  std::vector<RowVector> functionals_;

  std::span<const Index> slots_;
  std::vector<double> norms_;
  std::vector<double> scores_;
  std::vector<double> scales_;

  RowVector marker_;
  RowVector product_;
  std::vector<double> coordinates_;
  Results results_;
};

}  // namespace winnow
