#include "io/input/stream_genotypes.hpp"

#include <mutex>

#include "engine/parallel/threads.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

void find_means(const Columns& columns, std::span<double> means) {
  const RowSet rows = RowSet::all(columns.rows());
  for (Index slot = 0; slot < means.size(); ++slot) {
    const ColumnMoments moments = columns.moments(slot, rows);
    means[slot] = moments.called > 0 ? moments.mean : NAN;
  }
}

}  // namespace

StreamedSums stream_genetic_values(const GenotypeFile& file, std::span<const Index> individuals,
                                   std::span<const Index> markers,
                                   const std::vector<std::vector<MarkerWeight>>& weights,
                                   bool with_means, const Communicator& world, Index threads) {
  const Index parts = world.size() * threads;
  constexpr Index batch = most_rounded_steps;
  std::vector totals(weights.size(), std::vector<double>(individuals.size()));
  std::vector<double> means(with_means ? markers.size() : 0);
  std::mutex mutex;
  world.agree_on([&] {
    in_parallel(threads, [&](Index thread) {
      std::vector<MarkerSums> sums;
      sums.reserve(weights.size());
      for (const auto& list : weights) sums.emplace_back(individuals.size(), list);
      for (Index first = (world.rank() * threads + thread) * batch; first < markers.size();
           first += parts * batch) {
        const Index count = std::min(batch, markers.size() - first);
        const Shard shard(count);
        const auto loaded = file.load(
            {individuals, markers.subspan(first, count), shard, ColumnUse::prediction}, 1);
        for (Index list = 0; list < weights.size(); ++list) {
          sums[list].add(*loaded.columns, std::span(weights[list]).subspan(first, count));
        }
        if (with_means) find_means(*loaded.columns, std::span(means).subspan(first, count));
      }
      const std::scoped_lock lock(mutex);
      for (Index list = 0; list < weights.size(); ++list) {
        kernels::add_scaled(1, sums[list].values().data(), totals[list]);
      }
    });
  });
  for (std::vector<double>& values : totals) world.sum(values);
  world.sum(means);
  return {std::move(totals), std::move(means)};
}

}  // namespace winnow
