#include "engine/scan/marker_scan.hpp"

#include "engine/data/design_algebra.hpp"
#include "engine/parallel/threads.hpp"
#include "engine/scan/logistic_test.hpp"

namespace winnow {
namespace {

/// Calls `make()` once on each thread, and what it returns with the marker and the slot of each of
/// this rank's usable markers in the range.
template <class Make>
void for_own_markers(const ScanTask& task, MarkerRange range, const Make& make) {
  const Shard& shard = task.design.shard();
  std::vector<Index> markers = task.design.usable_in(range);
  std::erase_if(markers, [&](Index marker) { return !shard.owns(marker); });
  split_over_threads(markers.size(), task.threads, [&](Index first, Index last) {
    auto visit = make();
    for (Index at = first; at < last; ++at) visit(markers[at], shard.slot(markers[at]));
  });
}

class LinearScan final : public MarkerScan {
 public:
  explicit LinearScan(const ScanTask& task) : task_(task) {}

  Index test_from(Index first, const Sink& sink) override {
    const Design& design = task_.design;
    const Index freedom = design.covariates().degrees_of_freedom();
    DesignAlgebra algebra(design, task_.threads);
    for (Index trait = 0; trait < task_.traits.size(); ++trait) {
      const Response& response = task_.traits[trait].response;
      const std::vector<double> scores =
          algebra.score_all(design.residual_of(response.values), Precision::full);
      for_own_markers(task_, {first, scores.size()}, [&] {
        return [&](Index marker, Index slot) {
          sink(trait, marker,
               Test::by_least_squares(scores[marker], design.norms()[marker],
                                      static_cast<double>(freedom), design.rows().size(),
                                      freedom - 1)
                   .in_units(design.scales()[slot] * response.scale));
        };
      });
    }
    return design.shard().markers();
  }

 private:
  ScanTask task_;
};

class LogisticScan final : public MarkerScan {
 public:
  explicit LogisticScan(const ScanTask& task) : task_(task) {
    for (const Trait& trait : task.traits) testers_.emplace_back(trait, task.design, 1);
  }

  Index test_from(Index first, const Sink& sink) override {
    const Design& design = task_.design;
    const Index count = task_.threads * design.shard().team().size() *
                        round_up(divide_up(2'000'000, design.rows().size()), Shard::block_size);
    const MarkerRange range{first, std::min(first + count, design.shard().markers())};
    for (Index trait = 0; trait < testers_.size(); ++trait) {
      for_own_markers(task_, range, [&] {
        return [&, tester = testers_[trait]](Index marker, Index slot) mutable {
          tester.set_marker(0, design, slot);
          sink(trait, marker, tester.test_last().in_units(design.scales()[slot]));
        };
      });
    }
    return range.last;
  }

 private:
  ScanTask task_;
  std::vector<LogisticTester> testers_;
};

}  // namespace

std::unique_ptr<MarkerScan> linear_scan(const ScanTask& task) {
  return std::make_unique<LinearScan>(task);
}

std::unique_ptr<MarkerScan> logistic_scan(const ScanTask& task) {
  return std::make_unique<LogisticScan>(task);
}

}  // namespace winnow
