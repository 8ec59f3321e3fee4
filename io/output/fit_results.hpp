#pragma once

#include <set>

#include "io/input/dataset.hpp"
#include "io/output/fit_tables.hpp"
#include "io/output/posterior_draws.hpp"
#include "io/output/significance.hpp"

namespace winnow {

/// What `winnow fit` writes, a trait at a time.
class FitResults {
 public:
  static constexpr std::array<std::string_view, 12> tables{
      Significance::table, "markers", "regions",     "groups",      "pairs", "path",
      "parameters",        "terms",   "predictions", "lower_bound", "score", "curves"};

  FitResults(ResultFiles& files, const Dataset& data, std::span<const std::string> times);

  void add(const FitTables& fit, Log& log);
  /// After the last trait.
  void finish() const;

 private:
  void add_predictions(const FitTables& fit, Log& log);
  std::string score_name(const std::string& trait);

  ResultFiles& files_;
  const Dataset& data_;
  std::span<const std::string> times_;  ///< at which curves are predicted
  /// All individuals that are predicted, in input order, each with its row in a Posterior's genetic
  /// values.
  std::vector<std::pair<Index, Index>> row_of_;
  Index added_ = 0;
  std::set<std::string> score_names_;
  PosteriorDraws draws_;
};

}  // namespace winnow
