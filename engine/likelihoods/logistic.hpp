#pragma once

#include "engine/algebra/cholesky.hpp"
#include "engine/data/rows.hpp"
#include "engine/data/trait.hpp"

namespace winnow {

struct LogisticFit {
  std::vector<double> coefficients;
  double log_likelihood = 0;  ///< with Firth's penalty, if that was used
  // Of the last column:
  double standard_error = 0;
  bool is_aliased = false;
  bool is_unbounded = false;  ///< it separates cases from controls, so no maximum exists
};

/// Maximum likelihood for a binary trait on a few dense columns: its covariates' basis, and then
/// some more. Vectors have an entry for each of the RowSet's stored rows.
class LogisticRegression {
 public:
  /// The rows hold these `individuals` of the trait, by default each in turn.
  LogisticRegression(const Trait& trait, const RowSet& rows, Index more_columns,
                     std::span<const Index> individuals = {});

  Index covariates() const { return covariates_; }
  std::span<double> column(Index index) { return {&columns_[index * rows_], rows_}; }
  /// How many individuals each row stands for.
  std::span<double> counts() { return counts_; }
  /// Added to the log odds.
  std::span<double> offsets() { return offsets_; }

  /// On as many columns as `start` has coefficients.
  LogisticFit fit(std::vector<double> start);
  /// With Firth's penalty, under which a maximum always exists. `held` last columns keep their
  /// starting coefficients.
  LogisticFit fit_penalised(std::vector<double> start, Index held);

  // At the latest fit:
  /// Outcomes less probabilities.
  std::span<const double> residuals() const { return residuals_; }
  /// The outcomes' variances.
  std::span<const double> weights() const { return weights_; }
  /// Takes the columns out of a vector under those weights, and then multiplies it by them.
  void project_and_weigh(std::span<double> values);

 private:
  LogisticFit maximise(std::vector<double> start, Index held, bool is_penalised);
  /// Sets the residuals, weights, slopes and information. Returns the log likelihood.
  double evaluate(std::span<const double> coefficients, bool is_penalised);
  /// The same but for the information, unless `products` has room for its lower triangle.
  double sum(std::span<const double> coefficients, double* products);
  /// Steps towards the maximum without renewing the information, while they converge fast.
  void coast(std::vector<double>& coefficients, double gain);
  void add_leverages();
  std::span<const double> weighted(std::span<const double> values);

  using Vector = kernels::AlignedVector<double>;

  Index rows_;
  Index covariates_;
  Vector outcomes_;
  Vector counts_;
  Vector offsets_;
  Vector columns_;
  Vector residuals_;
  Vector weights_;
  Vector scratch_;
  std::vector<double> slopes_;
  Cholesky information_;
};

/// The fit of the covariates alone. Throws an InputError if they separate all cases from all
/// controls.
LogisticFit fit_covariates(LogisticRegression& regression, const Trait& trait);

}  // namespace winnow
