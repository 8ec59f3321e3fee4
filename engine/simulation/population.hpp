#pragma once

#include <cmath>
#include <vector>

#include "engine/random.hpp"

namespace winnow {

/// Diploid genotypes, marker by marker along the genome, with linkage disequilibrium at two
/// scales. Founder haplotypes are related by a coalescent tree that is redrawn at recombination
/// hotspots, and each marker is a mutation on it: that gives haplotype blocks and a realistic
/// spectrum of frequencies. Individuals are mosaics of founders: that gives a slow decay beyond.
class Population {
 public:
  Population(Index individuals, Rng rng);

  void start_chromosome();
  /// Writes each individual's count of the next marker's derived allele.
  void next_marker(std::span<std::uint8_t> counts);

 private:
  static constexpr Index founders = 64;

  struct Branch {
    std::uint64_t descendants;
    double cumulative_length;
  };

  void draw_tree();
  void recombine(double probability);

  Rng rng_;
  std::vector<std::uint8_t> founder_of_haplotype_;
  std::vector<Branch> branches_;
};

/// Calls `visit` for each of 0 .. count - 1 with the given probability, at a cost per call.
template <class Visit>
void for_random_subset(Index count, double probability, Rng& rng, Visit visit) {
  if (probability <= 0) return;
  const double hazard = -std::log1p(-probability);
  double at = std::floor(rng.exponential() / hazard);
  while (at < static_cast<double>(count)) {
    visit(static_cast<Index>(at));
    at += 1 + std::floor(rng.exponential() / hazard);
  }
}

}  // namespace winnow
