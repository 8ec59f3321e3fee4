#pragma once

#include "io/disk_file.hpp"
#include "io/genotypes/genotype_file.hpp"

namespace winnow {

/// Genotypes that are parsed once, marker by marker, into a scratch file. Ranks and slices then
/// load from that as from a bed.
class ConvertedGenotypes : public GenotypeFile {
 public:
  bool is_packed() const override { return is_packed_; }
  LoadedColumns load(const GenotypeSelection& selection, Index threads) const override;

 protected:
  /// The codes of a Tile, one for each individual.
  void add_calls(const Marker& marker, std::span<const std::uint8_t> codes);
  /// NaN is missing. They are packed if they turn out to be calls.
  void add_values(const Marker& marker, std::span<const double> values);
  /// After the last. Markers that the map has take their places from it; its path may be empty.
  void finish(const std::string& map_path, Log& log);

 private:
  void add(const Marker& marker, std::span<const std::byte> bytes);

  DiskFile scratch_;
  std::vector<Index> starts_{0};  ///< of each marker there
  bool is_packed_ = true;
  std::vector<std::uint8_t> codes_;
  std::vector<std::uint8_t> packed_;
};

}  // namespace winnow
