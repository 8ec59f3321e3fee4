#pragma once

#include "engine/scan/scan.hpp"
#include "io/log.hpp"
#include "io/output/marker_rows.hpp"
#include "io/output/significance.hpp"

namespace winnow {

/// What `winnow scan` writes and says, a trait at a time.
class ScanResults {
 public:
  static constexpr std::array<std::string_view, 4> tables{"markers", "peaks", "pairs",
                                                          Significance::table};

  /// `may_be_related` is whether inflation could come from relatedness that nothing allows for.
  ScanResults(ResultFiles& files, const MarkerTable& markers, const MapOrder& order,
              const ScanOptions& options, Significance& significance, bool may_be_related)
      : files_(files),
        order_(order),
        rows_(markers, order),
        options_(options),
        significance_(significance),
        may_be_related_(may_be_related) {}

  void add(const Trait& trait, const ScanResult& result, Log& log);

 private:
  /// Takes the tests of all markers, or of the listed pairs.
  void add_claims(const Trait& trait, std::string_view units, std::span<const Test> tests,
                  double tested, const NullDistribution& distribution, Log& log);
  void add_peaks(const Trait& trait, const ScanResult& result, double tests, Log& log);
  void log_pairs(const ScanResult& result, Log& log) const;

  ResultFiles& files_;
  const MapOrder& order_;
  MarkerRows rows_;
  const ScanOptions& options_;
  Significance& significance_;
  bool may_be_related_;
};

}  // namespace winnow
