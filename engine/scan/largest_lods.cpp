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

LargestLods::LargestLods(const Design& design, Index threads)
    : design_(design),
      gains_(design.means().size()),
      rough_gains_(gains_.size(), 0),
      slacks_(gains_.size(), 0) {
  while (shares_.size() < threads) {
    shares_.push_back({RoughProducts::of(design),
                       design.genotypes().columns->algebra(design.rows(), design.means(), 1)});
  }
}

void LargestLods::set_gains(std::span<const double> norms) {
  const double length = std::sqrt(design_.rows().size());
  for (Index slot = 0; slot < gains_.size(); ++slot) {
    if (design_.scales()[slot] == 0) continue;
    const double inverse = 1 / std::sqrt(norms[design_.shard().marker(slot)]);
    gains_[slot] = design_.scales()[slot] * inverse;
    rough_gains_[slot] = static_cast<float>(gains_[slot]);
    slacks_[slot] = static_cast<float>(1.001 * length * inverse);
  }
}

Index LargestLods::best_count(Index individuals) {
  return 3 * std::clamp<Index>((Index{1} << 21) / individuals, 1, 32);
}

std::vector<double> LargestLods::of(std::span<const std::vector<double>> rooted,
                                    std::span<const double> squares, std::span<const double> norms,
                                    const std::function<void()>& pulse) {
  set_gains(norms);
  // They keep their storage: glibc cannot reuse an aligned block for another of the same size.
  vectors_.resize(rooted.size(), design_.rows().zeros());
  for (Index at = 0; at < rooted.size(); ++at) {
    std::vector<double> weighted = rooted[at];
    weighted.resize(design_.rows().size());
    design_.covariates().root(weighted);
    const RowVector spread = design_.rows().spread(weighted);
    vectors_[at] = spread;
  }
  std::vector<double> best(rooted.size());
  const Shard& shard = design_.shard();
  const Index parts = std::min(shares_.size(), rooted.size());
  const Index most_slots =
      round_up(divide_up(shard.markers(), shard.team().size()), Shard::block_size);
  for (Index first = 0; first < most_slots; first += stretch) {
    const MarkerRange slots{first, std::max(first, std::min(first + stretch, gains_.size()))};
    in_parallel(parts, [&](Index part) {
      auto& [rough, exact, own, errors, products] = shares_[part];
      if (first == 0) {
        own = {rooted.size() * part / parts, rooted.size() * (part + 1) / parts};
        errors = rough->aim_at(std::span(vectors_).subspan(own.first, own.size()));
        products.resize(own.size() * (stretch + 16));
      }
      const Index stride = products.size() / own.size();
      for (Index slot = slots.first; slot < slots.last; slot += RoughProducts::best_count) {
        rough->multiply({slot, std::min(slot + RoughProducts::best_count, slots.last)},
                        &products[slot - first], stride);
      }
      for (Index at = 0, vector = own.first; slots.size() > 0 && at < own.size(); ++at, ++vector) {
        best[vector] = improve(best[vector], vectors_[vector], &products[at * stride], errors[at],
                               slots, *exact);
      }
    });
    pulse();
  }
  shard.team().maximum(best);
  for (Index at = 0; at < best.size(); ++at) {
    best[at] = rooted[at].empty()
                   ? NullDistribution::failure
                   : lod_of_share(best[at] * best[at] / squares[at], design_.rows().size());
  }
  return best;
}

double LargestLods::improve(double best, const RowVector& vector, const float* products,
                            double error, MarkerRange slots, ColumnAlgebra& exact) const {
  // Floats that are not negative order as their bits do, and integers' maxima vectorise.
  const auto largest = [=, this](MarkerRange part, float reach) {
    std::int32_t bits = 0;
    const float* own = products + (part.first - slots.first);
    const float* gains = &rough_gains_[part.first];
    const float* slacks = &slacks_[part.first];
    for (Index at = 0; at < part.size(); ++at) {
      const auto bound =
          std::bit_cast<std::int32_t>(std::abs(own[at]) * gains[at] + reach * slacks[at]);
      bits = bound > bits ? bound : bits;
    }
    return std::bit_cast<float>(bits);
  };
  std::vector<Index> candidates;
  kernels::vectorised([&, reach = static_cast<float>(error)] {
    constexpr Index block = 64;
    const float least = std::max(static_cast<float>(best), largest(slots, -reach));
    for (Index first = slots.first; first < slots.last; first += block) {
      const MarkerRange part{first, std::min(first + block, slots.last)};
      if (largest(part, reach) <= least) continue;
      for (Index slot = first; slot < part.last; ++slot) {
        if (largest({slot, slot + 1}, reach) > least) candidates.push_back(slot);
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
