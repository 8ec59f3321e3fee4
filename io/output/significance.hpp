#pragma once

#include <map>

#include "engine/resampling/null_distribution.hpp"
#include "io/log.hpp"
#include "io/output/result_files.hpp"

namespace winnow {

/// What a selection of markers, regions, groups or pairs promises.
struct Claim {
  std::string_view trait;
  std::string_view units;
  std::string_view method;
  std::string_view null;
  std::string_view controls;
  double level = NAN;
  std::string_view statistic{};
  double threshold = NAN;
  Index selected = 0;
  Index replicates = 0;
  Index failed = 0;
};

/// The statistics of some units, beside their null distribution.
struct PermutationTest {
  std::string_view trait;
  std::string_view units;
  std::string_view null;
  std::string_view statistic;
  const NullDistribution& distribution;
  std::span<const double> statistics;
};

/// Appends the columns "permutation_statistic", "p_adjusted" and "significant", if there were
/// permutations.
void add_adjusted_p(const NullDistribution& distribution, double level,
                    const Table::Real& statistic, Table& table);

/// The tables "significance", of all claims, and "permutations", of null distributions.
class Significance {
 public:
  static constexpr std::string_view table = "significance";

  /// `scheme` says how individuals were permuted.
  Significance(ResultFiles& files, double level, std::string scheme)
      : files_(files), level_(level), scheme_(std::move(scheme)) {}

  double level() const { return level_; }
  void add(const Claim& claim);
  /// Says so too.
  void add(const PermutationTest& test, Log& log);
  /// Adds the tests over all traits, if several were permuted.
  void finish(Log& log);

 private:
  struct OverTraits {
    std::vector<double> maxima;
    std::vector<std::string> traits;
    std::vector<double> peaks;  ///< by trait
    std::string statistic;
  };

  /// At the run's level and the usual ones.
  void add_levels(const PermutationTest& test, std::string_view controls);

  ResultFiles& files_;
  double level_;
  std::string scheme_;
  std::map<std::string, OverTraits> over_traits_;  ///< by units
};

}  // namespace winnow
