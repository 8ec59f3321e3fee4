#include "io/genotypes/converted_genotypes.hpp"

#include "engine/data/dense_columns.hpp"
#include "io/bed_format.hpp"
#include "io/genotypes/bed_columns.hpp"
#include "io/genotypes/marker_map.hpp"
#include "kernels/bed_repacker.hpp"

namespace winnow {

void ConvertedGenotypes::add(const Marker& marker, std::span<const std::byte> bytes) {
  markers_.add(marker);
  scratch_.append(bytes);
  starts_.push_back(scratch_.size());
}

void ConvertedGenotypes::add_calls(const Marker& marker, std::span<const std::uint8_t> codes) {
  packed_.resize(bed_column_bytes(codes.size()));
  kernels::pack_bed_column(codes, packed_.data());
  add(marker, std::as_bytes(std::span(packed_)));
}

void ConvertedGenotypes::add_values(const Marker& marker, std::span<const double> values) {
  codes_.clear();
  for (const double value : values) {
    if (value != 0 && value != 1 && value != 2 && !std::isnan(value)) {
      is_packed_ = false;
      return add(marker, std::as_bytes(values));
    }
    codes_.push_back(std::isnan(value) ? kernels::missing_code : static_cast<std::uint8_t>(value));
  }
  add_calls(marker, codes_);
}

void ConvertedGenotypes::finish(const std::string& map_path, Log& log) {
  scratch_.flush();
  if (map_path.empty() || markers_.size() == 0) return;
  const MarkerMap map(map_path);
  markers_ = map.place(markers_, files_[0].path, log);
  files_.push_back(map.file());
}

LoadedColumns ConvertedGenotypes::load(const GenotypeSelection& selection, Index threads) const {
  if (is_packed_)
    return {load_bed_columns(scratch_, 0, roster_.size(), selection, threads).columns};
  const Index rows = selection.individuals.size();
  SharedArray<double> values(selection.shard.slots() * padded_rows(rows), selection.holders);
  fill_together(selection.holders, selection.shard.slots(), threads, [&](Index first, Index last) {
    constexpr std::array<double, 4> value_of_bed_code{2, NAN, 1, 0};
    std::vector<double> column(roster_.size());
    for (Index slot = first; slot < last; ++slot) {
      const Index marker = selection.markers[selection.shard.marker(slot)];
      const auto bytes =
          std::as_writable_bytes(std::span(column)).first(starts_[marker + 1] - starts_[marker]);
      scratch_.read(starts_[marker], bytes);
      const bool has_calls = bytes.size() == bed_column_bytes(column.size());
      double* own = values.data() + slot * padded_rows(rows);
      std::fill(own + rows, own + padded_rows(rows), 0);
      std::ranges::transform(selection.individuals, own, [&](Index at) {
        return has_calls
                   ? value_of_bed_code[std::to_integer<Index>(bytes[at / 4] >> at % 4 * 2) & 3]
                   : column[at];
      });
    }
  });
  return {std::make_unique<DenseColumns>(rows, std::move(values))};
}

}  // namespace winnow
