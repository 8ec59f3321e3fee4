#include "engine/data/regions.hpp"

#include <atomic>

#include "engine/data/design_algebra.hpp"
#include "engine/parallel/threads.hpp"

namespace winnow {
namespace {

constexpr double pair_cost = 0.05;
constexpr Index batch = LentColumns::most_at_once;
constexpr Index longest_region = 2048;

/// How well each marker of a batch could stand in for each earlier one, less the cost of a pair.
/// Rows and columns are positions in a list of markers.
class Affinities {
 public:
  explicit Affinities(const Design& design) : algebra_(design, 1) {}

  /// Looks back from the batch until affinities have died out, but not before `earliest`.
  /// Returns the first position covered.
  Index compute(std::span<const Index> markers, MarkerRange rows, Index earliest) {
    const std::span norms = algebra_.design().norms();
    rows_ = rows;
    Index first = rows.last;
    for (bool alive = true; alive && first > earliest;) {
      const Index count = std::min(first == rows.last ? 2 * batch : batch, first - earliest);
      first -= count;
      algebra_.gram(markers.subspan(rows.first, rows.size()), markers.subspan(first, count),
                    {gram_.data(), rows.size() * count});
      alive = false;
      for (Index row = rows.first; row < rows.last; ++row) {
        for (Index column = first; column < std::min(first + count, row); ++column) {
          const double product = gram_[(row - rows.first) * count + column - first];
          const double r2 = product * product / (norms[markers[row]] * norms[markers[column]]);
          at(row, column) = (r2 * r2) * (r2 * r2) - pair_cost;
          alive = alive || (column < first + batch && at(row, column) > 0);
        }
      }
    }
    return first;
  }

  double& at(Index row, Index column) {
    return values_[(row - rows_.first) * longest_region + (row - column)];
  }

 private:
  DesignAlgebra algebra_;
  MarkerRange rows_;
  std::array<double, 2 * batch * batch> gram_{};
  std::vector<double> values_ = std::vector<double>(batch * longest_region);
};

/// The markers that start a region, the first aside. Dynamic programming over the last start.
std::vector<Index> cut(std::span<const Index> markers, Affinities& affinities) {
  std::vector<double> total_from(markers.size());  // best total if the last region starts here
  std::vector<Index> best_start(markers.size());   // of a last region that ends here
  double best_total = 0;
  Index earliest = 0;
  for (Index first = 0; first < markers.size(); first += batch) {
    const Index last = std::min(first + batch, markers.size());
    earliest = std::max(earliest, last - std::min(last, longest_region));
    earliest = affinities.compute(markers, {first, last}, earliest);
    for (Index end = first; end < last; ++end) {
      total_from[end] = best_total;
      best_start[end] = end;
      double gain = 0;
      for (Index start = end; start-- > earliest;) {
        gain += affinities.at(end, start);
        total_from[start] += gain;
        // The margin lets rounding decide no tie between identical markers.
        if (total_from[start] > best_total + 1e-6) {
          best_total = total_from[start];
          best_start[end] = start;
        }
      }
    }
  }
  std::vector<Index> starts;
  for (Index end = markers.size(); end > 0 && best_start[end - 1] > 0; end = best_start[end - 1]) {
    starts.push_back(markers[best_start[end - 1]]);
  }
  std::ranges::reverse(starts);
  return starts;
}

}  // namespace

Partition find_regions(const Design& design, Index threads) {
  const Partition chromosomes(design.genotypes().chromosome_starts);
  std::vector<std::vector<Index>> cuts(chromosomes.size());
  std::atomic<Index> next = 0;
  in_parallel(design.genotypes().independent(threads), [&](Index /*thread*/) {
    Affinities affinities(design);
    for (Index taken = next++; taken < chromosomes.size(); taken = next++) {
      cuts[taken] = cut(design.usable_in(chromosomes[taken]), affinities);
    }
  });
  std::vector<Index> starts;
  for (Index chromosome = 0; chromosome < chromosomes.size(); ++chromosome) {
    starts.push_back(chromosomes[chromosome].first);
    starts.append_range(cuts[chromosome]);
  }
  starts.push_back(chromosomes.markers());
  starts.shrink_to_fit();
  return Partition(std::move(starts));
}

}  // namespace winnow
