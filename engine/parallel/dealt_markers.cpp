#include "engine/parallel/dealt_markers.hpp"

#include <numeric>

namespace winnow {

void DealtMarkers::deal(std::span<const Index> markers, Index rows, std::span<double> out) {
  own_slots_ = markers;
  own_values_ = out.data();
  if (shard_.is_whole()) return;

  const Index rank = shard_.team().rank();
  rows_ = rows;
  out_ = out;
  runs_.clear();
  slots_.resize(markers.size());
  counts_.assign(shard_.team().size(), 0);
  Index* slot = slots_.data();
  shard_.for_each_run(markers, [&](const Shard::Run& run) {
    runs_.push_back(run);
    counts_[run.owner] += static_cast<int>(run.count * rows);
    if (run.owner != rank) return;
    for (const Index marker : markers.subspan(run.first, run.count))
      *slot++ = marker - run.slot_offset;
  });
  offsets_.resize(counts_.size());
  std::exclusive_scan(counts_.begin(), counts_.end(), offsets_.begin(), 0);
  by_rank_.resize(out.size());
  own_slots_ = {slots_.data(), slot};
  own_values_ = by_rank_.data() + offsets_[rank];
}

void DealtMarkers::exchange() {
  if (shard_.is_whole()) return;
  shard_.team().all_gather(by_rank_, counts_, offsets_);
  double* next = out_.data();
  for (Index row = 0; row < rows_; ++row) {
    for (const Shard::Run& run : runs_) {
      next = std::copy_n(&by_rank_[offsets_[run.owner]], run.count, next);
      offsets_[run.owner] += static_cast<int>(run.count);
    }
  }
}

}  // namespace winnow
