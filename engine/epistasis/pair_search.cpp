#include "engine/epistasis/pair_search.hpp"

#include <algorithm>

#include "engine/data/design_algebra.hpp"
#include "engine/data/gathered.hpp"
#include "engine/parallel/threads.hpp"

namespace winnow {

PairSearch::PairSearch(const Design& design, Residual target, const Options& options)
    : design_(design),
      target_(std::move(target)),
      options_(options),
      scores_(DesignAlgebra(design, options.threads).score_all(target_, Precision::full)),
      usable_(design.usable_in({0, scores_.size()})) {
  for (const Index marker : usable_) {
    if (design.shard().owns(marker)) own_slots_.push_back(design.shard().slot(marker));
  }
}

void PairSearch::run(Index step) {
  const std::span markers =
      std::span(usable_).subspan(step * block, std::min(block, usable_.size() - step * block));
  const Gathered lent(design_, markers, Gathered::Rows::fitted, 1);
  std::vector<Harvest> harvests(options_.threads, {.candidates = {}, .least_share = least_share_});
  in_parallel(options_.threads,
              [&](Index thread) { test_block(lent.design(), markers, thread, harvests[thread]); });

  const Communicator& team = design_.shard().team();
  for (Harvest& harvest : harvests) {
    std::array counts{harvest.tested, harvest.notable};
    team.sum(counts);
    tested_ += counts[0];
    notable_ += counts[1];
    for (Index rank = 0; rank < team.size(); ++rank) {
      std::vector<Candidate> theirs = harvest.candidates;
      team.broadcast(theirs, rank);
      best_.append_range(theirs);
      if (best_.size() > 2 * options_.kept) thin(best_, least_share_);
    }
  }
}

void PairSearch::test_block(const Design& lent, std::span<const Index> markers, Index thread,
                            Harvest& harvest) const {
  PairTester tester(design_, target_, scores_);
  const auto algebra = lent.genotypes().columns->algebra(lent.rows(), lent.means(), 1);
  const auto marker_of = [&](Index slot) { return design_.shard().marker(slot); };
  std::span<const Index> rest(std::ranges::upper_bound(own_slots_, markers.front(), {}, marker_of),
                              own_slots_.end());
  while (!rest.empty()) {
    const std::span slots =
        rest.first(divide_up(rest.size(), divide_up(rest.size(), tester.best_count())));
    rest = rest.subspan(slots.size());
    tester.aim_at(slots);
    for (Index at = thread; at < markers.size(); at += options_.threads) {
      const Index first =
          std::ranges::upper_bound(slots, markers[at], {}, marker_of) - slots.begin();
      if (first == slots.size() || lent.norms()[at] == 0) continue;
      const auto& shares =
          tester.test(lent, *algebra, at, scores_[markers[at]], first, Precision::sampling).shares;
      harvest.tested += static_cast<double>(
          std::ranges::count_if(shares, [](double share) { return share > 0; }));
      const double least = std::min(harvest.least_share, options_.notable_share);
      for (Index other = 0; other < shares.size(); ++other) {
        if (shares[other] < least) continue;
        harvest.notable += shares[other] >= options_.notable_share ? 1 : 0;
        harvest.candidates.push_back(
            {shares[other], {markers[at], marker_of(slots[first + other])}});
      }
      if (harvest.candidates.size() > 2 * options_.kept)
        thin(harvest.candidates, harvest.least_share);
    }
  }
}

void PairSearch::thin(std::vector<Candidate>& candidates, double& least_share) const {
  if (options_.spreads) {
    constexpr Index close = 16;  // markers
    constexpr Index few = 4;
    const auto cell = [](const Candidate& one) {
      return MarkerPair{one.pair.first / close, one.pair.second / close};
    };
    std::ranges::sort(candidates, {}, [&](const Candidate& one) {
      return std::tuple{cell(one), -one.share, one.pair};
    });
    Index count = 0;
    for (const Candidate& one : candidates) {
      if (count < few || cell(candidates[count - few]) != cell(one)) candidates[count++] = one;
    }
    candidates.resize(count);
  }
  if (candidates.size() <= options_.kept) return;
  const auto last = candidates.begin() + static_cast<std::ptrdiff_t>(options_.kept);
  std::ranges::nth_element(candidates, last, {},
                           [](const Candidate& one) { return std::pair{-one.share, one.pair}; });
  least_share = std::max(least_share, last->share);
  candidates.resize(options_.kept);
}

std::vector<MarkerPair> PairSearch::best_pairs() {
  thin(best_, least_share_);
  std::vector<MarkerPair> pairs(best_.size());
  std::ranges::transform(best_, pairs.begin(), &Candidate::pair);
  std::ranges::sort(pairs);
  return pairs;
}

std::vector<PairTest> PairSearch::best_tests() {
  std::vector<MarkerPair> pairs = best_pairs();
  if (pairs.empty()) return {};
  const std::vector<Index> markers = renumber(pairs);
  const Gathered gathered(design_, markers, Gathered::Rows::fitted, options_.threads);
  const Design& design = gathered.design();
  const std::vector<double> scores =
      DesignAlgebra(design, options_.threads).score_all(target_, Precision::full);
  std::vector<PairTest> tests(pairs.size());
  split_over_threads(pairs.size(), options_.threads, [&](Index first, Index last) {
    PairTester tester(design, target_, scores);
    const auto algebra = design.genotypes().columns->algebra(design.rows(), design.means(), 1);
    std::vector<Index> seconds;
    for (; first < last; first += seconds.size()) {
      const Index marker = pairs[first].first;
      seconds.clear();
      for (Index at = first;
           at < std::min(last, first + tester.best_count()) && pairs[at].first == marker; ++at) {
        seconds.push_back(pairs[at].second);
      }
      tester.aim_at(seconds);
      const auto& [shares, effects, linkages] =
          tester.test(design, *algebra, marker, scores[marker], 0, Precision::full);
      for (Index at = 0; at < seconds.size(); ++at) {
        tests[first + at] = {{markers[marker], markers[seconds[at]]},
                             shares[at],
                             effects[at] * design.scales()[marker] * design.scales()[seconds[at]],
                             linkages[at]};
      }
    }
  });
  std::erase_if(tests, [](const PairTest& test) { return test.share == 0; });
  std::ranges::stable_sort(tests, std::greater{}, &PairTest::share);
  return tests;
}

Snapshot PairSearch::save() const {
  Snapshot snapshot{{"counts", {tested_, notable_}}, {"best", {}}};
  std::vector<double>& best = snapshot["best"];
  for (const auto& [share, pair] : best_) {
    best.insert(best.end(),
                {share, static_cast<double>(pair.first), static_cast<double>(pair.second)});
  }
  return snapshot;
}

void PairSearch::load(const Snapshot& snapshot) {
  tested_ = snapshot.at("counts").at(0);
  notable_ = snapshot.at("counts").at(1);
  const std::vector<double>& best = snapshot.at("best");
  for (Index at = 0; at + 2 < best.size(); at += 3) {
    best_.push_back(
        {best[at], {static_cast<Index>(best[at + 1]), static_cast<Index>(best[at + 2])}});
  }
}

}  // namespace winnow
