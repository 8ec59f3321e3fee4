#include "io/genotypes/bed_columns.hpp"

#include <atomic>

#include "engine/data/packed_columns.hpp"
#include "io/bed_format.hpp"
#include "kernels/bed_repacker.hpp"

namespace winnow {

LoadedColumns load_bed_columns(const DiskFile& file, Index offset, Index individuals,
                               const GenotypeSelection& selection, Index threads) {
  const Index column_bytes = bed_column_bytes(individuals);
  const Index slots = selection.shard.slots();
  TileMatrix matrix(SampleShard(selection.individuals.size(), selection.samples), slots,
                    selection.holders);
  const SampleShard& samples = matrix.samples();
  const std::span own = samples.own(selection.individuals);
  const Index first_byte = own.front() / 4;
  std::vector<Index> rows(own.begin(), own.end());
  for (Index& row : rows) row -= 4 * first_byte;
  const kernels::BedRepacker repacker(rows);
  const auto in_file = [&](Index slot) { return selection.markers[selection.shard.marker(slot)]; };

  std::atomic<std::uint64_t> checksum_part = 0;
  fill_together(selection.holders, slots, threads, [&](Index first, Index last) {
    std::vector<std::byte> bytes(Shard::block_size * column_bytes + sizeof(std::uint64_t));
    kernels::AlignedVector<kernels::Tile> tiles(matrix.column_tiles());
    for (Index slot = first; slot < last;) {
      // Sample shards take turns to read a block's whole columns, for their checksums.
      const bool reads_all =
          slot / Shard::block_size % samples.group().size() == samples.group().rank();
      const Index end =
          reads_all ? std::min(last, round_up(slot + 1, Shard::block_size)) : slot + 1;
      Index count = 1;
      while (slot + count < end && in_file(slot + count) == in_file(slot) + count) ++count;
      const Index skipped = reads_all ? 0 : first_byte;
      file.read(offset + in_file(slot) * column_bytes + skipped,
                {&bytes[skipped], reads_all ? count * column_bytes : rows.back() / 4 + 1});
      for (Index at = 0; at < count; ++at, ++slot) {
        const std::span column(&bytes[at * column_bytes], column_bytes);
        if (reads_all && selection.use == ColumnUse::fitting)
          checksum_part += checksum(column, in_file(slot));
        repacker.repack(reinterpret_cast<const std::uint8_t*>(&column[first_byte]), tiles.data());
        matrix.set_column(slot, tiles.data());
      }
    }
  });
  return {std::make_unique<PackedColumns>(std::move(matrix), selection.use, threads),
          checksum_part};
}

}  // namespace winnow
