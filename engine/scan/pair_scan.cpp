#include "engine/scan/pair_scan.hpp"

#include "engine/data/gathered.hpp"
#include "engine/error.hpp"
#include "engine/parallel/threads.hpp"
#include "engine/scan/logistic_test.hpp"
#include "engine/summaries/p_values.hpp"

namespace winnow {
namespace {

Index freedom_of_tests(const Design& design) {
  return design.covariates().degrees_of_freedom() - 3;
}

double bonferroni_share(const Design& design, const Trait& trait) {
  if (design.usable_markers() < 2 || design.covariates().degrees_of_freedom() < 4) {
    throw InputError(
        "trait '{}': a pair needs 2 markers that vary and 4 individuals more than covariates, but "
        "there "
        "are {} and {}; leave out --epistasis",
        trait.name, design.usable_markers(), design.covariates().degrees_of_freedom());
  }
  const auto markers = static_cast<double>(design.usable_markers());
  return share_at(0.05 / (markers * (markers - 1) / 2),
                  static_cast<double>(freedom_of_tests(design)));
}

}  // namespace

PairScan::PairScan(const Design& design, const Trait& trait, bool is_logistic, Index listed,
                   Index threads)
    : design_(design),
      trait_(trait),
      is_logistic_(is_logistic),
      threads_(threads),
      search_(design, design.residual_of(trait.response.values),
              {listed, false, bonferroni_share(design, trait), threads}) {}

Snapshot PairScan::save() const {
  Snapshot snapshot = search_.save();
  snapshot["done"] = {static_cast<double>(done_)};
  return snapshot;
}

void PairScan::load(const Snapshot& snapshot) {
  search_.load(snapshot);
  done_ = static_cast<Index>(snapshot.at("done").at(0));
}

Snapshot PairScan::findings() {
  const std::vector<PairTest> pairs = search_.best_tests();
  Snapshot findings{{"counts", {search_.tested(), search_.notable()}}};
  const std::span tests =
      as_tests(findings["tests"] = std::vector<double>(pairs.size() * test_width));
  for (Index at = 0; at < pairs.size(); ++at) {
    const auto& [pair, share, effect, linkage] = pairs[at];
    findings["firsts"].push_back(static_cast<double>(pair.first));
    findings["seconds"].push_back(static_cast<double>(pair.second));
    findings["linkages"].push_back(linkage);
    // The sums that a product with an effect of 1 would have.
    tests[at] =
        Test::by_least_squares(share, share, 1, design_.rows().size(), freedom_of_tests(design_))
            .in_units(effect * trait_.response.scale);
    tests[at].standard_error = std::abs(tests[at].standard_error);
  }
  if (is_logistic_ && !pairs.empty()) test_by_logistic_regression(pairs, tests);
  return findings;
}

void PairScan::test_by_logistic_regression(std::span<const PairTest> pairs,
                                           std::span<Test> tests) const {
  std::vector<MarkerPair> slots(pairs.size());
  std::ranges::transform(pairs, slots.begin(), &PairTest::pair);
  const Gathered gathered(design_, renumber(slots), Gathered::Rows::fitted, threads_);
  const Design& design = gathered.design();
  split_over_threads(slots.size(), threads_, [&](Index first, Index last) {
    LogisticTester tester(trait_, design, 3);
    for (Index at = first; at < last; ++at) {
      tester.set_marker(0, design, slots[at].first);
      tester.set_marker(1, design, slots[at].second);
      tester.set_product();
      const double linear_lod = tests[at].linear_lod;
      tests[at] = tester.test_last().in_units(design.scales()[slots[at].first] *
                                              design.scales()[slots[at].second]);
      tests[at].linear_lod = linear_lod;
    }
  });
}

}  // namespace winnow
