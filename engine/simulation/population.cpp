#include "engine/simulation/population.hpp"

#include <algorithm>
#include <bit>

#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

constexpr double markers_per_block = 12;
constexpr double switch_at_hotspot = 0.1;
constexpr double switch_elsewhere = 0.01;
/// Arrays leave out rare variants: a marker's alleles each have this many founders.
constexpr int least_carriers = 3;

}  // namespace

Population::Population(Index individuals, Rng rng)
    : rng_(rng), founder_of_haplotype_(2 * individuals) {}

void Population::start_chromosome() {
  draw_tree();
  recombine(1);
}

void Population::next_marker(std::span<std::uint8_t> counts) {
  const bool hotspot = rng_.uniform() * markers_per_block < 1;
  if (hotspot) draw_tree();
  recombine(hotspot ? switch_at_hotspot : switch_elsewhere);

  const double place = rng_.uniform() * branches_.back().cumulative_length;
  const std::uint64_t carriers =
      std::ranges::lower_bound(branches_, place, {}, &Branch::cumulative_length)->descendants;
  const std::uint8_t* first = founder_of_haplotype_.data();
  kernels::vectorised([=, second = first + counts.size()] {
#pragma omp simd
    for (Index at = 0; at < counts.size(); ++at) {
      counts[at] =
          (carriers >> std::uint64_t{first[at]} & 1) + (carriers >> std::uint64_t{second[at]} & 1);
    }
  });
}

void Population::draw_tree() {
  struct Lineage {
    std::uint64_t descendants;
    double born;
  };
  std::vector<Lineage> lineages(founders);
  for (Index founder = 0; founder < founders; ++founder) {
    lineages[founder] = {std::uint64_t{1} << founder, 0};
  }
  branches_.clear();
  double time = 0;
  double length = 0;
  const auto end_a_lineage = [&] {
    std::swap(lineages[rng_.below(lineages.size())], lineages.back());
    const Lineage ended = lineages.back();
    lineages.pop_back();
    if (std::min(std::popcount(ended.descendants), std::popcount(~ended.descendants)) >=
        least_carriers) {
      branches_.push_back({ended.descendants, length += time - ended.born});
    }
    return ended.descendants;
  };
  while (lineages.size() > 1) {
    time += rng_.exponential() / static_cast<double>(lineages.size() * (lineages.size() - 1));
    const std::uint64_t first = end_a_lineage();
    const std::uint64_t second = end_a_lineage();
    lineages.push_back({first | second, time});
  }
}

void Population::recombine(double probability) {
  for_random_subset(founder_of_haplotype_.size(), probability, rng_,
                    [&](Index haplotype) { founder_of_haplotype_[haplotype] = rng_() % founders; });
}

}  // namespace winnow
