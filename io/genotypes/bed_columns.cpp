#include "io/genotypes/bed_columns.hpp"

#include <atomic>

#include "engine/data/packed_columns.hpp"
#include "engine/parallel/threads.hpp"
#include "io/bed_format.hpp"
#include "kernels/bed_repacker.hpp"

namespace winnow {

LoadedColumns load_bed_columns(const DiskFile& file, Index offset, Index individuals,
                               const GenotypeSelection& selection, Index threads) {
  const Index column_bytes = bed_column_bytes(individuals);
  const Index rows = selection.individuals.size();
  const Index slots = selection.shard.slots();
  const kernels::BedRepacker repacker(selection.individuals);
  TileMatrix matrix(rows, slots);
  std::atomic<std::uint64_t> checksum_part = 0;
  split_over_threads(slots, threads, [&](Index first, Index last) {
    const auto in_file = [&](Index slot) {
      return selection.markers[selection.shard.marker(slot)];
    };
    std::vector<std::uint8_t> bytes(Shard::block_size * column_bytes + sizeof(std::uint64_t));
    kernels::AlignedVector<kernels::Tile> tiles(matrix.column_tiles());
    for (Index slot = first; slot < last;) {
      Index count = 1;
      while (count < Shard::block_size && slot + count < last &&
             in_file(slot + count) == in_file(slot) + count) {
        ++count;
      }
      file.read(offset + in_file(slot) * column_bytes,
                std::as_writable_bytes(std::span(bytes).first(count * column_bytes)));
      for (Index at = 0; at < count; ++at, ++slot) {
        const std::span column(&bytes[at * column_bytes], column_bytes);
        if (selection.use == ColumnUse::fitting)
          checksum_part += checksum(std::as_bytes(column), in_file(slot));
        repacker.repack(column.data(), tiles.data());
        matrix.set_column(slot, tiles.data());
      }
    }
  });
  return {std::make_unique<PackedColumns>(std::move(matrix), selection.use, threads),
          checksum_part};
}

}  // namespace winnow
