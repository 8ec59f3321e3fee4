#pragma once

#include "engine/data/short_decimal.hpp"
#include "io/disk_file.hpp"
#include "io/genotypes/genotype_file.hpp"

namespace winnow {

/// Genotypes that are parsed once, marker by marker, into a scratch file. Ranks and slices then
/// load from that as from a bed.
class ConvertedGenotypes : public GenotypeFile {
 public:
  Index value_bits() const override { return value_bits_; }
  LoadedColumns load(const GenotypeSelection& selection, Index threads) const override;

 protected:
  /// The codes of a Tile, one for each individual.
  void add_calls(const Marker& marker, std::span<const std::uint8_t> codes);
  // These are stored as tightly as loses nothing.
  void add_decimals(const Marker& marker, std::span<const ShortDecimal> decimals);
  /// NaN is missing.
  void add_values(const Marker& marker, std::span<const double> values);
  /// After the last. Markers that the map has take their places from it; its path may be empty.
  void finish(const std::string& map_path, Log& log);

 private:
  void add(const Marker& marker, std::span<const std::byte> bytes);
  /// A record's size tells whether it holds calls, ShortDecimals or doubles.
  void read(Index marker, std::span<double> values) const;
  template <class Convert>
  LoadedColumns load_dense(const GenotypeSelection& selection, Index threads,
                           Convert convert) const;

  DiskFile scratch_;
  std::vector<Index> starts_{0};  ///< of each marker there
  Index value_bits_ = 2;
  std::vector<ShortDecimal> decimals_;
  std::vector<std::uint8_t> codes_;
  std::vector<std::uint8_t> packed_;
};

}  // namespace winnow
