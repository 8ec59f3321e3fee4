#pragma once

#include "io/genotypes/genotype_file.hpp"
#include "io/input/marker_alignment.hpp"
#include "io/input/stored_fit.hpp"
#include "io/input/stream_genotypes.hpp"

namespace winnow {

struct AlignmentOptions {
  double least_overlap = 0.5;
  bool trusts_coding = false;
};

/// The traits of a fit, with their weights restated for the markers and alleles of other genotypes.
/// Throws an InputError if those have too few of its markers or calls, or seem to be coded
/// otherwise.
class AlignedFit {
 public:
  /// `offered` are the file's markers that pass the filters. Logs what matched.
  AlignedFit(const StoredFit& fit, std::span<const StoredTrait> traits, const GenotypeFile& file,
             std::span<const Index> offered, const AlignmentOptions& options, Log& log);

  /// Each trait's genetic values, and last the share of the fit's markers with a call. Collective.
  std::vector<std::vector<double>> genetic_values(std::span<const Index> individuals,
                                                  const Communicator& world, Index threads) const;

 private:
  [[noreturn]] void refuse_overlap(const std::string& shortfall) const;
  void align_pairs(const StoredTrait& trait, std::span<const MarkerAlignment::Match> matches);
  void check_range() const;
  void check_frequencies(std::span<const double> means) const;

  const GenotypeFile& file_;
  AlignmentOptions options_;
  ValueRange fitted_range_;
  double wanted_ = 0;  ///< how many of the fit's markers have an effect
  bool checks_coding_ = false;
  std::vector<Index> markers_;                      ///< of the file, ascending
  std::vector<std::vector<MarkerWeight>> weights_;  ///< by trait, and then to count calls

  /// One trait's pairs of which both markers are there.
  struct Pairs {
    std::vector<Index> markers;  ///< of the file, ascending
    std::vector<double> centres;
    std::vector<MarkerPair> pairs;  ///< among those
    std::vector<ColumnStep> steps;
  };
  std::vector<Pairs> pairs_;
};

}  // namespace winnow
