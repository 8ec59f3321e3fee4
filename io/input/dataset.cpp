#include "io/input/dataset.hpp"

#include "engine/prediction/marker_sums.hpp"
#include "io/input/filters.hpp"

namespace winnow {

Dataset::Dataset(const InputOptions& options, bool with_candidates, Log& log)
    : genotypes_(open_genotypes(options, log)),
      files_(genotypes_->files()),
      map_order_(markers(), filter_markers(markers(), options, files_, log)),
      records_(options, genotypes_->roster(),
               filter_individuals(genotypes_->roster(), options, files_, log), files_, log),
      with_candidates_(with_candidates) {}

Index Dataset::genotype_bytes() const {
  const Index rows = padded_rows(records_.individuals().size()) +
                     (with_candidates_ ? padded_rows(records_.candidates().size()) : 0);
  const Index values = rows * map_order_.file_indices.size();
  return genotypes_->is_packed() ? values / 4 : values * sizeof(double);
}

Genotypes Dataset::load_genotypes(const Teams& teams, Index threads) {
  const Shard shard(map_order_.file_indices.size(), teams.own());
  LoadedColumns loaded;
  LoadedColumns candidates;
  teams.world().agree_on([&] {
    loaded = genotypes_->load({records_.individuals(), map_order_.file_indices, shard}, threads);
    if (!with_candidates_ || records_.candidates().empty()) return;
    candidates = genotypes_->load(
        {records_.candidates(), map_order_.file_indices, shard, ColumnUse::prediction}, threads);
  });
  files_[0].checksum += teams.own().sum(loaded.checksum_part);
  if (with_candidates_) add_call_rates(*loaded.columns, shard);
  if (candidates.columns) add_call_rates(*candidates.columns, shard);
  return {shard, std::move(loaded.columns), map_order_.chromosome_starts,
          std::move(candidates.columns)};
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
