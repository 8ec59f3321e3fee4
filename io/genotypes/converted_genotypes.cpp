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

void ConvertedGenotypes::add_decimals(const Marker& marker,
                                      std::span<const ShortDecimal> decimals) {
  constexpr auto one = static_cast<ShortDecimal>(stored_one<ShortDecimal>);
  if (!std::ranges::all_of(decimals, [](ShortDecimal value) {
        return value == 0 || value == one || value == 2 * one || value == missing_decimal;
      })) {
    value_bits_ = std::max<Index>(value_bits_, 16);
    return add(marker, std::as_bytes(decimals));
  }
  codes_.resize(decimals.size());
  std::ranges::transform(decimals, codes_.begin(), [](ShortDecimal value) {
    return value == missing_decimal ? kernels::missing_code
                                    : static_cast<std::uint8_t>(value / one);
  });
  add_calls(marker, codes_);
}

void ConvertedGenotypes::add_values(const Marker& marker, std::span<const double> values) {
  decimals_.resize(values.size());
  std::ranges::transform(values, decimals_.begin(), to_short_decimal);
  const bool are_exact =
      std::ranges::equal(values, decimals_, [](double value, ShortDecimal decimal) {
        return value == value_of(decimal) || std::isnan(value);
      });
  if (are_exact) return add_decimals(marker, decimals_);
  value_bits_ = 64;
  add(marker, std::as_bytes(values));
}

void ConvertedGenotypes::finish(const std::string& map_path, Log& log) {
  scratch_.flush();
  if (map_path.empty() || markers_.size() == 0) return;
  const MarkerMap map(map_path);
  markers_ = map.place(markers_, files_[0].path, log);
  files_.push_back(map.file());
}

void ConvertedGenotypes::read(Index marker, std::span<double> values) const {
  const Index size = starts_[marker + 1] - starts_[marker];
  if (size == values.size_bytes())
    return scratch_.read(starts_[marker], std::as_writable_bytes(values));
  std::vector<ShortDecimal> record(values.size());
  const auto bytes = std::as_writable_bytes(std::span(record)).first(size);
  scratch_.read(starts_[marker], bytes);
  constexpr std::array<double, 4> value_of_bed_code{2, NAN, 1, 0};
  const bool has_calls = size == bed_column_bytes(values.size());
  for (Index at = 0; at < values.size(); ++at) {
    values[at] = has_calls
                     ? value_of_bed_code[std::to_integer<Index>(bytes[at / 4] >> at % 4 * 2) & 3]
                     : value_of(record[at]);
  }
}

template <class Convert>
LoadedColumns ConvertedGenotypes::load_dense(const GenotypeSelection& selection, Index threads,
                                             Convert convert) const {
  const Index rows = selection.individuals.size();
  SharedArray<decltype(convert(0.0))> values(selection.shard.slots() * padded_rows(rows),
                                             selection.holders);
  fill_together(selection.holders, selection.shard.slots(), threads, [&](Index first, Index last) {
    std::vector<double> column(roster_.size());
    for (Index slot = first; slot < last; ++slot) {
      read(selection.markers[selection.shard.marker(slot)], column);
      auto* own = values.data() + slot * padded_rows(rows);
      std::fill(own + rows, own + padded_rows(rows), 0);
      std::ranges::transform(selection.individuals, own,
                             [&](Index at) { return convert(column[at]); });
    }
  });
  return {dense_columns(rows, std::move(values))};
}

LoadedColumns ConvertedGenotypes::load(const GenotypeSelection& selection, Index threads) const {
  if (is_packed())
    return {load_bed_columns(scratch_, 0, roster_.size(), selection, threads).columns};
  return value_bits_ == 16
             ? load_dense(selection, threads, [](double value) { return to_short_decimal(value); })
             : load_dense(selection, threads, [](double value) { return value; });
}

}  // namespace winnow
