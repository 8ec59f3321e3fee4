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
};

struct LoadedColumns {
  std::unique_ptr<Columns> columns;
  /// For a file that no rank reads whole: summed over a team, it is the first file's checksum.
  std::uint64_t checksum_part = 0;
};

struct ValueRange {
  double least = 0;
  double most = 2;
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
  /// Whether the values are hard calls, which are held at two bits each.
  virtual bool is_packed() const = 0;
  /// Whether loading some markers costs only their share of loading all.
  virtual bool is_by_marker() const = 0;
  virtual LoadedColumns load(const GenotypeSelection& selection, Index threads) const = 0;

 protected:
  Roster roster_;
  MarkerTable markers_;
  std::vector<InputFile> files_;
  ValueRange value_range_;
};

/// Whichever the options name. Checks the roster, and logs the size.
std::unique_ptr<GenotypeFile> open_genotypes(const InputOptions& options, Log& log);

/// PREFIX.bed, .bim and .fam.
std::unique_ptr<GenotypeFile> open_plink(const std::string& prefix);

/// A table with a row for each individual and a column for each marker. `map_path` may be empty.
std::unique_ptr<GenotypeFile> open_genotype_table(const std::string& path,
                                                  const std::string& map_path,
                                                  const MissingCodes& missing, Log& log);

}  // namespace winnow
