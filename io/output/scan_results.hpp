#pragma once

#include "engine/scan/scan.hpp"
#include "io/log.hpp"
#include "io/output/marker_rows.hpp"
#include "io/output/significance.hpp"

namespace winnow {

/// What `winnow scan` writes and says, a trait at a time.
class ScanResults {
 public:
  static constexpr std::array<std::string_view, 3> tables{"markers", "pairs", Significance::table};

  ScanResults(ResultFiles& files, const MarkerTable& markers, const MapOrder& order,
              const ScanOptions& options, Significance& significance)
      : files_(files),
        order_(order),
        rows_(markers, order),
        options_(options),
        significance_(significance) {}

  void add(const Trait& trait, const ScanResult& result, Log& log);

 private:
  /// Takes the tests of all markers, or of the listed pairs.
  void add_claims(const Trait& trait, std::string_view units, std::span<const Test> tests,
                  double tested, const NullDistribution& distribution, Log& log);
  void log_markers(const ScanResult& result, double tests, Log& log) const;
  void log_pairs(const ScanResult& result, Log& log) const;

  ResultFiles& files_;
  const MapOrder& order_;
  MarkerRows rows_;
  const ScanOptions& options_;
  Significance& significance_;
};

}  // namespace winnow
