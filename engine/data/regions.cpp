#include "engine/data/regions.hpp"

#include <atomic>
#include <numeric>

#include "engine/parallel/threads.hpp"

namespace winnow {
namespace {

constexpr double pair_cost = 0.05;
constexpr Index batch = LentColumns::most_at_once;
constexpr Index longest_region = 2048;

/// How well each marker of a batch could stand in for each earlier one, less the cost of a pair.
class Affinities {
 public:
  explicit Affinities(const Design& design) : algebra_(design, 1) {}

  /// Looks back from the batch until affinities have died out, but not before `earliest`.
  /// Returns the first marker covered.
  Index compute(MarkerRange rows, Index earliest) {
    const std::span norms = algebra_.design().norms();
    rows_ = rows;
    std::iota(row_markers_.begin(), row_markers_.end(), rows.first);
    Index first = rows.last;
    for (bool alive = true; alive && first > earliest;) {
      const Index count = std::min(first == rows.last ? 2 * batch : batch, first - earliest);
      first -= count;
      std::iota(column_markers_.begin(), column_markers_.end(), first);
      algebra_.gram({row_markers_.data(), rows.size()}, {column_markers_.data(), count},
                    {gram_.data(), rows.size() * count});
      alive = false;
      for (Index row = rows.first; row < rows.last; ++row) {
        for (Index column = first; column < std::min(first + count, row); ++column) {
          const double product = gram_[(row - rows.first) * count + column - first];
          const double both = norms[row] * norms[column];
          const double r2 = both > 0 ? product * product / both : 0;
          at(row, column) = both > 0 ? (r2 * r2) * (r2 * r2) - pair_cost : 0;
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
  std::array<Index, batch> row_markers_{};
  std::array<Index, 2 * batch> column_markers_{};
  std::array<double, 2 * batch * batch> gram_{};
  std::vector<double> values_ = std::vector<double>(batch * longest_region);
};

/// Dynamic programming over the start of the last region.
std::vector<Index> cut_chromosome(MarkerRange chromosome, Affinities& affinities) {
  const Index offset = chromosome.first;
  std::vector<double> total_from(chromosome.size());  // best total if the last region starts here
  std::vector<Index> best_start(chromosome.size());   // of a last region that ends here
  double best_total = 0;
  Index earliest = offset;
  for (Index first = offset; first < chromosome.last; first += batch) {
    const Index last = std::min(first + batch, chromosome.last);
    earliest = std::max(earliest, last - std::min(last, longest_region));
    earliest = affinities.compute({first, last}, earliest);
    for (Index marker = first; marker < last; ++marker) {
      total_from[marker - offset] = best_total;
      best_start[marker - offset] = marker;
      double gain = 0;
      for (Index start = marker; start-- > earliest;) {
        gain += affinities.at(marker, start);
        const double total = total_from[start - offset] += gain;
        // The margin lets rounding decide no tie between identical markers.
        if (total > best_total + 1e-6) {
          best_total = total;
          best_start[marker - offset] = start;
        }
      }
    }
  }
  std::vector<Index> starts;
  for (Index end = chromosome.last; end > offset; end = starts.back()) {
    starts.push_back(best_start[end - 1 - offset]);
  }
  std::ranges::reverse(starts);
  return starts;
}

}  // namespace

Partition find_regions(const Design& design, Index threads) {
  const Partition chromosomes(design.genotypes().chromosome_starts);
  std::vector<std::vector<Index>> starts_by_chromosome(chromosomes.size());
  std::atomic<Index> next = 0;
  // Only one thread of a rank may talk to its team.
  in_parallel(design.shard().is_whole() ? threads : 1, [&](Index /*thread*/) {
    Affinities affinities(design);
    for (Index taken = next++; taken < chromosomes.size(); taken = next++) {
      starts_by_chromosome[taken] = cut_chromosome(chromosomes[taken], affinities);
    }
  });
  std::vector<Index> starts;
  for (const auto& more : starts_by_chromosome)
    starts.insert(starts.end(), more.begin(), more.end());
  starts.push_back(chromosomes.markers());
  starts.shrink_to_fit();
  return Partition(std::move(starts));
}

}  // namespace winnow
