#pragma once

#include "engine/scan/scan.hpp"
#include "io/log.hpp"
#include "io/output/marker_rows.hpp"
#include "io/output/result_files.hpp"

namespace winnow {

/// What `winnow scan` writes and says, a trait at a time.
class ScanResults {
 public:
  static constexpr std::array<std::string_view, 2> tables{"markers", "pairs"};

  ScanResults(ResultFiles& files, const MarkerTable& markers, const MapOrder& order,
              const ScanOptions& options)
      : files_(files), order_(order), rows_(markers, order), options_(options) {}

  void add(const Trait& trait, const ScanResult& result, Log& log);

 private:
  void log_markers(const ScanResult& result, double tests, Log& log) const;
  void log_pairs(const ScanResult& result, Log& log) const;

  ResultFiles& files_;
  const MapOrder& order_;
  MarkerRows rows_;
  const ScanOptions& options_;
};

}  // namespace winnow
