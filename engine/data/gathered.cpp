#include "engine/data/gathered.hpp"

#include "engine/data/partition.hpp"

namespace winnow {
namespace {

std::unique_ptr<Columns> gather(const Columns& columns, const Shard& shard,
                                std::span<const Index> markers, ColumnUse use) {
  const Index bytes = columns.column_bytes();
  kernels::AlignedVector<kernels::Tile> tiles(markers.size() * bytes / sizeof(kernels::Tile));
  const std::span copies = std::as_writable_bytes(std::span(tiles));
  shard.for_each_run(markers, [&](const Shard::Run& run) {
    for (Index at = run.first; run.owner == shard.team().rank() && at < run.first + run.count;
         ++at) {
      columns.copy_column(markers[at] - run.slot_offset, &copies[at * bytes]);
    }
    shard.team().broadcast_bytes(copies.subspan(run.first * bytes, run.count * bytes), run.owner);
  });
  return columns.from_copies(tiles, use);
}

Genotypes gather(const Genotypes& all, std::span<const Index> markers, Gathered::Rows rows,
                 Index contenders) {
  const Partition chromosomes = Partition(all.chromosome_starts).restricted(markers);
  Genotypes few{.shard = Shard(markers.size()),
                .columns = gather(*all.columns, all.shard, markers, ColumnUse::fitting),
                .chromosome_starts = {chromosomes.starts().begin(), chromosomes.starts().end()},
                .screened_out = contenders - markers.size()};
  if (all.candidates && rows == Gathered::Rows::also_candidates) {
    few.candidates = gather(*all.candidates, all.shard, markers, ColumnUse::prediction);
  }
  return few;
}

}  // namespace

Gathered::Gathered(const Design& from, std::span<const Index> markers, Rows rows, Index threads)
    : genotypes_(gather(from.genotypes(), markers, rows, from.contenders())),
      design_(genotypes_, from.rows(), from.covariates(), 0, threads) {}

Gathered::Gathered(const Genotypes& from, std::span<const Index> markers, const Trait& trait)
    : genotypes_(gather(from, markers, Rows::fitted, markers.size())),
      design_(genotypes_, RowSet(trait.rows, from.columns->rows()), trait.covariates, 0, 1) {}

}  // namespace winnow
