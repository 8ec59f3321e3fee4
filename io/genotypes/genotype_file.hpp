#pragma once

#include "engine/data/columns.hpp"
#include "engine/parallel/shard.hpp"
#include "io/input/individuals.hpp"
#include "io/input/input_options.hpp"
#include "io/input/marker_table.hpp"
#include "io/log.hpp"
#include "io/text/numbers.hpp"

namespace winnow {

/// The part of a genotype file that one rank loads.
struct GenotypeSelection {
  std::span<const Index> individuals;  ///< ascending
  std::span<const Index> markers;      ///< the file's index of each marker of the Shard
  const Shard& shard;
  ColumnUse use = ColumnUse::fitting;
  /// As in a Placement. Loading is collective over the holders.
  Communicator samples{};
  Communicator holders{};
};

struct LoadedColumns {
  std::unique_ptr<Columns> columns;
  /// For a file that no rank reads whole: summed over a team and the holders, it is the first
  /// file's checksum.
  std::uint64_t checksum_part = 0;
};

struct ValueRange {
  double least = 0;
  double most = 2;

  bool is_up_to_one() const { return least == 0 && most == 1; }
};

/// Genotypes on disk. Opening reads who and what they hold, and checks all that is cheap to check.
class GenotypeFile {
 public:
  virtual ~GenotypeFile() = default;

  const Roster& roster() const { return roster_; }
  const MarkerTable& markers() const { return markers_; }
  const std::vector<InputFile>& files() const { return files_; }

  /// Of all its values; 0 to 2 where the format counts alleles.
  ValueRange value_range() const { return value_range_; }
  /// In which each is held.
  virtual Index value_bits() const = 0;
  /// Whether they are hard calls.
  bool is_packed() const { return value_bits() == 2; }
  /// Whether its format is one for experimental crosses.
  bool is_cross() const { return is_cross_; }
  /// The kind of cross as which its missing calls were filled; or empty.
  const std::string& filled_cross() const { return filled_cross_; }
  /// Costs only the selected markers' share of the whole.
  virtual LoadedColumns load(const GenotypeSelection& selection, Index threads) const = 0;

 protected:
  Roster roster_;
  MarkerTable markers_;
  std::vector<InputFile> files_;
  ValueRange value_range_;
  bool is_cross_ = false;
  std::string filled_cross_;
};

/// Whichever the options name, in the format that its bytes show. Checks the roster, and logs the
/// size.
std::unique_ptr<GenotypeFile> open_genotypes(const InputOptions& options, Log& log);

/// PREFIX.bed, .bim and .fam.
std::unique_ptr<GenotypeFile> open_plink(const std::string& prefix);
std::unique_ptr<GenotypeFile> open_vcf(const InputOptions& options, bool is_binary, Log& log);
/// Any other text: a row for each individual, or for each marker.
std::unique_ptr<GenotypeFile> open_genotype_table(const InputOptions& options, Log& log);

inline const std::vector<std::string> cross_names{"bc",     "backcross", "dh",    "f2",
                                                  "riself", "ril",       "risib", "none"};
/// With its missing calls filled from their flanking markers. An empty `cross` is told from the
/// calls.
std::unique_ptr<GenotypeFile> fill_cross(const GenotypeFile& file, std::string cross, Log& log);

}  // namespace winnow
