#pragma once

#include "io/genotypes/genotype_file.hpp"

namespace winnow {

/// One `--study`.
struct Study {
  std::string name;
  InputOptions options;  ///< as if it were fitted alone
  std::unique_ptr<GenotypeFile> genotypes;
  Index first = 0;  ///< how many individuals the earlier studies have
};

std::vector<Study> open_studies(const InputOptions& options, Log& log);

/// The studies' individuals one after another, with every marker that any of them has. It counts
/// the alleles of the first study that has it, and is missing in those that lack it. Keeps a
/// reference to the studies. Throws an InputError if one has too few markers in common with the
/// earlier ones.
std::unique_ptr<GenotypeFile> stack_genotypes(std::span<const Study> studies, double least_overlap,
                                              Log& log);

/// Throws an InputError if a study seems to count other alleles than the first.
void refuse_mirrored_alleles(std::span<const Study> studies, const GenotypeFile& stacked,
                             std::span<const Index> used);

/// Up to a thousand, spread over a file.
std::vector<Index> probe_markers(const GenotypeFile& file, Index most = 1000);

/// Throws an InputError if some of the `used` individuals are in two studies. Different people may
/// share an id, so their genotypes must agree too.
void refuse_shared_individuals(std::span<const Study> studies, const GenotypeFile& stacked,
                               std::span<const Index> used, Log& log);

}  // namespace winnow
