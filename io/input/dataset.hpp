#pragma once

#include "engine/data/design.hpp"
#include "engine/data/partition.hpp"
#include "engine/parallel/teams.hpp"
#include "io/genotypes/genotype_file.hpp"
#include "io/input/group_priors.hpp"
#include "io/input/marker_groups.hpp"
#include "io/input/records.hpp"
#include "io/input/studies.hpp"

namespace winnow {

/// Everything that a command's input options name, checked and joined.
class Dataset {
 public:
  /// Reads all but the genotypes themselves. Makes no collective call.
  Dataset(const InputOptions& options, bool with_candidates, Log& log);

  const Roster& roster() const { return genotypes_->roster(); }
  const MarkerTable& markers() const { return genotypes_->markers(); }
  const MapOrder& map_order() const { return map_order_; }
  const MarkerGroups& groups() const { return groups_; }
  const GroupPriors& group_priors() const { return group_priors_; }
  const Records& records() const { return records_; }
  /// For their checksum, this rank reads whatever genotypes have not been loaded so far.
  const std::vector<InputFile>& files();
  /// The same with unfinished checksums.
  const std::vector<InputFile>& paths() const { return files_; }

  const std::string& filled_cross() const { return genotypes_->filled_cross(); }
  ValueRange value_range() const { return genotypes_->value_range(); }
  /// Of the individuals and then the candidates, if those are wanted; after load_genotypes().
  std::span<const double> call_rates() const { return call_rates_; }

  /// What one copy of the genotypes takes in memory.
  Index genotype_bytes() const;
  /// What the lists of its missing calls add, judged by some markers.
  Index missing_list_bytes() const;
  /// Whether ranks can hold one copy between them; and if it has hard calls, divide its rows.
  bool can_be_shared() const { return studies_.empty(); }
  bool is_packed() const { return genotypes_->is_packed(); }
  /// Each rank reads its own part. Collective over the world.
  Genotypes load_genotypes(const Teams& teams, Index threads);
  /// Ranges of markers that stay in the cache of so many cores.
  Partition slices(Index cores) const;
  /// Without chromosomes or candidates. Collective over the team, whose ranks throw together.
  Genotypes load_slice(MarkerRange markers, const Placement& placement, Index threads);

 private:
  Records read_records(const InputOptions& options, Log& log);
  void add_call_rates(const Columns& columns, const Shard& shard);

  std::vector<Study> studies_;
  std::unique_ptr<GenotypeFile> genotypes_;
  std::vector<InputFile> files_;
  MapOrder map_order_;
  Records records_;
  MarkerGroups groups_;
  GroupPriors group_priors_;
  bool with_candidates_;
  Index in_checksum_ = 0;  ///< how many of the markers, in map order
  std::vector<double> call_rates_;
};

}  // namespace winnow
