#include "engine/scan/largest_lods.hpp"

#include <algorithm>

#include "engine/parallel/threads.hpp"
#include "engine/resampling/null_distribution.hpp"
#include "engine/scan/test.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

/// Rough products are kept for so many slots at a time.
constexpr Index stretch = 4096;

}  // namespace

LargestLods::LargestLods(const Design& design, std::span<const double> norms, Index threads)
    : design_(design),
      gains_(design.means().size()),
      rough_gains_(gains_.size(), 0),
      slacks_(gains_.size(), 0) {
  for (Index slot = 0; slot < gains_.size(); ++slot) {
    if (design.scales()[slot] == 0) continue;
    const double norm = norms[design.shard().marker(slot)];
    gains_[slot] = design.scales()[slot] / std::sqrt(norm);
    rough_gains_[slot] = static_cast<float>(gains_[slot]);
    slacks_[slot] =
        static_cast<float>(1.001 * std::sqrt(static_cast<double>(design.rows().size()) / norm));
  }
  while (shares_.size() < threads) {
    shares_.push_back({RoughProducts::of(design),
                       design.genotypes().columns->algebra(design.rows(), design.means(), 1)});
  }
}

Index LargestLods::best_count(Index individuals) {
  return 3 * std::clamp<Index>((Index{1} << 21) / individuals, 1, 32);
}

std::vector<double> LargestLods::of(std::vector<Target> targets,
                                    const std::function<void()>& pulse) {
  std::vector<RowVector> vectors;
  for (Target& target : targets) {
    if (!target.rooted.empty()) design_.covariates().root(target.rooted);
    vectors.push_back(target.rooted.empty() ? design_.rows().zeros()
                                            : design_.rows().spread(target.rooted));
  }
  std::vector<double> best(targets.size());
  const Shard& shard = design_.shard();
  const Index parts = std::min(shares_.size(), targets.size());
  const Index most_slots =
      round_up(divide_up(shard.markers(), shard.team().size()), Shard::block_size);
  for (Index first = 0; first < most_slots; first += stretch) {
    const MarkerRange slots{first, std::max(first, std::min(first + stretch, gains_.size()))};
    in_parallel(parts, [&](Index part) {
      auto& [rough, exact, own, errors, products] = shares_[part];
      if (first == 0) {
        own = {targets.size() * part / parts, targets.size() * (part + 1) / parts};
        errors = rough->aim_at(std::span(vectors).subspan(own.first, own.size()));
        products.resize(own.size() * (stretch + 16));
      }
      const Index stride = products.size() / own.size();
      for (Index slot = slots.first; slot < slots.last; slot += RoughProducts::best_count) {
        rough->multiply({slot, std::min(slot + RoughProducts::best_count, slots.last)},
                        &products[slot - first], stride);
      }
      for (Index at = 0, vector = own.first; slots.size() > 0 && at < own.size(); ++at, ++vector) {
        best[vector] = improve(best[vector], vectors[vector], &products[at * stride], errors[at],
                               slots, *exact);
      }
    });
    pulse();
  }
  shard.team().maximum(best);
  for (Index at = 0; at < best.size(); ++at) {
    best[at] = targets[at].rooted.empty()
                   ? NullDistribution::failure
                   : lod_of_share(best[at] * best[at] / targets[at].squares, design_.rows().size());
  }
  return best;
}

double LargestLods::improve(double best, const RowVector& vector, const float* products,
                            double error, MarkerRange slots, ColumnAlgebra& exact) const {
  constexpr Index block = 64;
  std::vector<Index> candidates;
  kernels::vectorised([&, gains = &rough_gains_[slots.first], slacks = &slacks_[slots.first],
                       reach = static_cast<float>(error), count = slots.size()] {
    const auto bound = [&](Index at, float side) {
      return std::abs(products[at]) * gains[at] + side * slacks[at];
    };
    // Floats that are not negative order as their bits do, and integers' maxima vectorise.
    auto bits = std::bit_cast<std::int32_t>(static_cast<float>(best));
#pragma omp simd reduction(max : bits)
    for (Index at = 0; at < count; ++at)
      bits = std::max(bits, std::bit_cast<std::int32_t>(bound(at, -reach)));
    const auto least = std::bit_cast<float>(bits);
    for (Index first = 0; first < count; first += block) {
      const Index last = std::min(first + block, count);
      int any = 0;
#pragma omp simd reduction(| : any)
      for (Index at = first; at < last; ++at) any |= bound(at, reach) > least ? 1 : 0;
      for (Index at = first; any != 0 && at < last; ++at) {
        if (bound(at, reach) > least) candidates.push_back(slots.first + at);
      }
    }
  });
  if (candidates.empty()) return best;
  std::vector<double> scores(candidates.size());
  exact.score(vector, Precision::full, candidates, scores.data());
  for (Index at = 0; at < scores.size(); ++at)
    best = std::max(best, std::abs(scores[at]) * gains_[candidates[at]]);
  return best;
}

}  // namespace winnow
