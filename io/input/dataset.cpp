#include "io/input/dataset.hpp"

#include "engine/data/packed_columns.hpp"
#include "engine/error.hpp"
#include "engine/prediction/marker_sums.hpp"
#include "io/input/filters.hpp"

namespace winnow {

Dataset::Dataset(const InputOptions& options, bool with_candidates, Log& log)
    : studies_(open_studies(options, log)),
      genotypes_(studies_.empty() ? open_genotypes(options, log)
                                  : stack_genotypes(studies_, options.least_overlap, log)),
      files_(genotypes_->files()),
      map_order_(markers(), filter_markers(markers(), options, files_, log)),
      records_(read_records(options, log)),
      groups_(options.groups.empty()
                  ? MarkerGroups{}
                  : MarkerGroups(options.groups, markers(), map_order_, files_, log)),
      with_candidates_(with_candidates) {
  if (!options.group_priors.empty())
    group_priors_ = GroupPriors(options.group_priors, groups_.names, files_, log);
  if (studies_.size() < 2) return;
  refuse_shared_individuals(studies_, *genotypes_, records_.individuals(), log);
  if (!options.trusts_coding)
    refuse_mirrored_alleles(studies_, *genotypes_, records_.individuals());
}

Records Dataset::read_records(const InputOptions& options, Log& log) {
  std::vector<bool> kept = filter_individuals(roster(), options, files_, log);
  if (!studies_.empty()) return {studies_, std::move(kept), files_, log};
  InputOptions own = options;
  if (options.pheno.empty() && roster().columns.empty())
    throw InputError("no traits were named, and {} has none; give --pheno FILE", roster().path);
  if (options.pheno.empty()) own.pheno = roster().path;
  return {own, roster(), std::move(kept), files_, log};
}

Index Dataset::genotype_bytes() const {
  const Index rows = padded_rows(records_.individuals().size()) +
                     (with_candidates_ ? padded_rows(records_.candidates().size()) : 0);
  const Index values = rows * map_order_.file_indices.size();
  return values * genotypes_->value_bits() / 8;
}

Index Dataset::missing_list_bytes() const {
  if (!genotypes_->is_packed()) return 0;
  const std::vector<Index> probes = probe_markers(*genotypes_, 64);
  const LoadedColumns loaded =
      genotypes_->load({records_.individuals(), probes, Shard(probes.size())}, 1);
  return genotype_bytes() / sizeof(kernels::Tile) * sizeof(std::uint16_t) *
         dynamic_cast<const PackedColumns&>(*loaded.columns).missing().width();
}

const std::vector<InputFile>& Dataset::files() {
  const Partition parts = slices(1);
  while (in_checksum_ < parts.markers())
    load_slice({in_checksum_, parts[parts.part_of(in_checksum_)].last}, {}, 1);
  return files_;
}

Genotypes Dataset::load_genotypes(const Teams& teams, Index threads) {
  Genotypes all{Shard(0), nullptr, {}};
  teams.world().agree_on_input(
      [&] { all = load_slice({0, map_order_.file_indices.size()}, teams.placement(), threads); });
  all.chromosome_starts = map_order_.chromosome_starts;
  if (!with_candidates_) return all;
  teams.world().agree_on([&] {
    if (records_.candidates().empty()) return;
    all.candidates =
        genotypes_
            ->load({records_.candidates(), map_order_.file_indices, all.shard,
                    ColumnUse::prediction, teams.placement().samples, teams.placement().holders},
                   threads)
            .columns;
  });
  add_call_rates(*all.columns, all.shard);
  if (all.candidates) add_call_rates(*all.candidates, all.shard);
  return all;
}

Partition Dataset::slices(Index cores) const {
  const Index markers = map_order_.file_indices.size();
  const Index for_each_core =
      std::max<Index>((Index{6} << 20) / padded_rows(records_.individuals().size()), 256);
  return Partition::regular(markers,
                            cores * (genotypes_->is_packed() ? for_each_core : for_each_core / 8));
}

Genotypes Dataset::load_slice(MarkerRange markers, const Placement& placement, Index threads) {
  const Communicator& team = placement.team;
  const Shard shard(markers.size(), placement.markers);
  LoadedColumns loaded;
  try {
    team.agree_on([&] {
      loaded = genotypes_->load({records_.individuals(),
                                 {&map_order_.file_indices[markers.first], markers.size()},
                                 shard,
                                 ColumnUse::fitting,
                                 placement.samples,
                                 placement.holders},
                                threads);
    });
  } catch (const AgreedError& error) {  // of which other teams do not know yet
    if (error.is_bad_input()) throw InputError("{}", error.what());
    throw std::runtime_error(error.what());
  }
  if (const std::uint64_t part = placement.holders.sum(team.sum(loaded.checksum_part));
      markers.first == in_checksum_) {
    files_[0].checksum += part;
    in_checksum_ = markers.last;
  }
  Genotypes slice{shard, std::move(loaded.columns), {0, markers.size()}};
  if (!slice.columns->samples().is_whole()) slice.grid = team;
  if (value_range().is_up_to_one()) slice.ploidy = 1;
  return slice;
}

void Dataset::add_call_rates(const Columns& columns, const Shard& shard) {
  const std::vector<MarkerWeight> counters(shard.slots(), call_counter);
  MarkerSums sums(columns.rows(), counters);
  sums.add(columns, counters);
  std::vector<double> counts = sums.values();
  shard.team().sum(counts);
  for (const double count : counts)
    call_rates_.push_back(count / static_cast<double>(shard.markers()));
}

}  // namespace winnow
