#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// Unknown text is empty, and an unknown position NaN.
struct Marker {
  std::string_view name;
  std::string_view chromosome;
  double position = 0;
  std::string_view allele;  ///< the one that genotypes count
  std::string_view other_allele;
};

/// In lower case, without "chr" and with whole numbers written one way, for comparing the names in
/// two files.
std::string plain_chromosome(std::string_view name);

/// The markers of a file in its order, stored compactly: there may be many millions.
class MarkerTable {
 public:
  void add(const Marker& marker);

  /// PLINK's files hold a genetic map as positions of 0 beside centimorgans. Call it after each
  /// add().
  void note_centimorgans(std::string_view text);
  /// After the last, takes those if no position was given.
  void settle_positions();

  Index size() const { return positions_.size(); }
  /// Valid until the next add().
  Marker operator[](Index index) const;
  double position(Index index) const { return positions_[index]; }
  /// Chromosomes are numbered as they first appear.
  Index chromosome_number(Index index) const { return chromosome_numbers_[index]; }

 private:
  std::string text_;  ///< name, allele and other allele, each ended by a zero byte
  std::vector<Index> text_starts_;
  std::vector<double> positions_;
  std::vector<double> centimorgans_;  ///< while all positions are 0
  std::vector<std::uint32_t> chromosome_numbers_;
  std::vector<std::string> chromosomes_;
  std::map<std::string, std::uint32_t, std::less<>> number_of_chromosome_;
};

/// Chosen markers in the order in which the engine sees them: by chromosome, then position.
struct MapOrder {
  /// Ties keep their order in the file.
  MapOrder(const MarkerTable& table, std::vector<Index> chosen);

  std::vector<Index> file_indices;
  std::vector<Index> chromosome_starts;  ///< ends with the number of markers
};

}  // namespace winnow
