#pragma once

#include "engine/data/design.hpp"
#include "engine/likelihoods/logistic.hpp"
#include "engine/scan/test.hpp"

namespace winnow {

/// Tests the last of a few columns beside the covariates, on the individuals that have them all.
/// Its p-value is Wald's, unless the column separates cases from controls, or nearly: then the
/// estimate is Firth's, and the p-value that of the penalised likelihood ratio.
class LogisticTester {
 public:
  /// Throws an InputError if the covariates separate everybody.
  LogisticTester(const Trait& trait, const Design& design, Index columns);

  /// On the Design's scale.
  void set_marker(Index column, const Design& design, Index slot);
  /// The last column becomes the product of the first two.
  void set_product();
  Test test_last();

 private:
  std::span<double> column(Index index) {
    return regression_.column(regression_.covariates() + index);
  }

  /// Individuals with the same covariates and outcome.
  struct Stratum {
    Index example;  ///< one of them
    RowSet rows;
  };

  /// None unless they are few.
  static std::vector<Stratum> strata_of(const Trait& trait, const Design& design);
  LogisticRegression regression_for(const Trait& trait, const Design& design) const;
  void count_calls(const Design& design, Index slot);

  /// Where a marker of hard calls is tested alone, a stratum takes one row for each call.
  std::vector<Stratum> strata_;
  Index columns_;
  LogisticRegression regression_;
  std::vector<double> members_;
  LogisticFit null_;
};

}  // namespace winnow
