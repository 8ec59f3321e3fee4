#include "engine/scan/scan_job.hpp"

#include <algorithm>

#include "engine/scan/curve_scan.hpp"

namespace winnow {

ScanJob::ScanJob(const GenotypeSource& source, std::span<const Trait> traits,
                 const ScanOptions& options)
    : source_(source),
      traits_(traits),
      options_(options),
      tests_(traits.size() * source.markers * test_width),
      means_(source.markers) {
  open_slice();
  if (!options.with_pairs) return;
  pairs_ = std::make_unique<PairScan>(*design_, traits[0], options.is_logistic(traits[0]),
                                      options.listed_pairs, options.threads);
}

void ScanJob::open_slice() {
  markers_.reset();
  design_.reset();
  genotypes_.reset();
  slice_ = {done_, std::min(done_ + source_.slice, source_.markers)};
  genotypes_ = source_.load(slice_);
  const Trait& first = traits_[0];
  design_ = std::make_unique<Design>(*genotypes_, RowSet(first.rows, genotypes_->columns->rows()),
                                     Sample::of(traits_.first(1)).covariates,
                                     options_.least_frequency, options_.threads);
  if (slice_.size() == source_.markers && design_->usable_markers() == 0)
    refuse_without_markers(first);
  std::ranges::copy(design_->shard().gather(design_->means()), &means_[slice_.first]);
  const auto without_kinship = options_.is_logistic(first) ? logistic_scan : linear_scan;
  const auto of_one_value = options_.with_kinship ? mixed_scan : without_kinship;
  markers_ =
      (first.visits.empty() ? of_one_value : curve_scan)({*design_, traits_, options_.threads});
}

void ScanJob::advance(Index worker) {
  if (done_ == source_.markers) return pairs_->advance(worker);
  if (done_ >= slice_.last) open_slice();
  test_markers();
  if (done_ == source_.markers && std::ranges::all_of(as_tests(tests_), [](const Test& test) {
        return std::isnan(test.individuals);
      })) {
    refuse_without_markers(traits_[0]);
  }
}

void ScanJob::test_markers() {
  const auto tests_of = [this](Index trait) {
    return std::span(tests_).subspan((trait * source_.markers + slice_.first) * test_width,
                                     slice_.size() * test_width);
  };
  const Index first = done_ - slice_.first;
  const Index last = markers_->test_from(first, [&](Index trait, Index marker, const Test& test) {
    as_tests(tests_of(trait))[marker] = test;
  });
  for (Index trait = 0; trait < traits_.size(); ++trait) {
    design_->shard().team().sum(
        tests_of(trait).subspan(first * test_width, (last - first) * test_width));
    for (Index marker = first; marker < last; ++marker) {
      if (design_->norms()[marker] == 0) as_tests(tests_of(trait))[marker] = {};
    }
  }
  done_ = slice_.first + last;
}

Snapshot ScanJob::save() const {
  Snapshot snapshot{{"done", {static_cast<double>(done_)}}};
  snapshot["tests"] = tests_;
  snapshot["means"] = means_;
  if (pairs_) nest("pairs_", pairs_->save(), snapshot);
  return snapshot;
}

void ScanJob::load(const Snapshot& snapshot) {
  done_ = static_cast<Index>(snapshot.at("done").at(0));
  tests_ = snapshot.at("tests");
  // The slice that is open may reach further than the one that was saved.
  std::copy_n(snapshot.at("means").begin(), done_, means_.begin());
  if (pairs_) pairs_->load(nested("pairs_", snapshot));
}

Snapshot ScanJob::findings() {
  Snapshot found;
  found["tests"] = tests_;
  found["means"] = means_;
  if (pairs_) nest("pairs_", pairs_->findings(), found);
  return found;
}

}  // namespace winnow
