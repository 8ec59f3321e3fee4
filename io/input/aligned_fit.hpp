#pragma once

#include "io/input/genotype_file.hpp"
#include "io/input/stored_fit.hpp"

namespace winnow {

/// The traits of a fit, with their weights restated for the markers and alleles of other genotypes.
class AlignedFit {
 public:
  /// `offered` are the file's markers that pass the filters. Logs what matched, and throws an
  /// InputError if that is less than `least_overlap` of the fit's markers, or half that of a
  /// trait's signal.
  AlignedFit(const StoredFit& fit, std::span<const StoredTrait> traits, const GenotypeFile& file,
             std::span<const Index> offered, double least_overlap, Log& log);

  /// By trait, then individual. Collective.
  std::vector<std::vector<double>> genetic_values(std::span<const Index> individuals,
                                                  const Communicator& world, Index threads) const;

 private:
  void add_coding_probe();

  const GenotypeFile& file_;
  std::vector<Index> markers_;                      ///< of the file, ascending
  std::vector<std::vector<MarkerWeight>> weights_;  ///< by trait, then perhaps the probe
  bool has_probe_ = false;
};

}  // namespace winnow
