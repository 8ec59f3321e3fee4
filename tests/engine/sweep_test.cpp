#include <boost/test/unit_test.hpp>

#include "engine/data/regions.hpp"
#include "engine/sweep/sweeper.hpp"
#include "tests/support/problem.hpp"

using namespace winnow;
using namespace winnow::test;

namespace sweep_tests {

constexpr double penalty = 15;

static double lasso_step(double score, double norm, double effect) {
  const double fit = score + norm * effect;
  return std::copysign(std::max(std::abs(fit) - penalty, 0.0), fit) / norm;
}

/// Coordinate descent, which is deterministic. Optionally it skips every third excluded marker.
struct Lasso final : Rule {
  bool skips = false;
  bool in_order = false;

  void choose_visits(MarkerRange range, std::span<const Effect> effects,
                     std::vector<Index>& visits) override {
    Rule::choose_visits(range, effects, visits);
    std::erase_if(visits, [&](Index marker) {
      return skips && marker % 3 == 0 && !std::ranges::contains(effects, marker, &Effect::marker);
    });
  }

  void decide(Window& window) override {
    if (in_order) {
      return window.decide_in_order([&](Index at, double fit) {
        return window.norms()[at] > 0 ? lasso_step(fit, window.norms()[at], 0) : 0;
      });
    }
    for (Positions part = window.next_neighbourhood(); part.size() > 0;
         part = window.next_neighbourhood()) {
      for (Index at = part.first; at < part.last; ++at) {
        const double effect =
            lasso_step(window.scores()[at], window.norms()[at], window.effects()[at]);
        if (effect != window.effects()[at]) window.set_effect(at, effect);
      }
    }
  }
};

struct Problem {
  static constexpr Index rows = 150;
  static constexpr Index markers = 203;
  static constexpr Index sweeps = 6;

  arma::vec by_windows(Index window_size, Index cache_bytes) const {
    const Genotypes genotypes = store(calls);
    const Design design(genotypes, RowSet::all(rows), basis_of(covariates), 0, 1);
    const Partition neighbourhoods = Partition::regular(markers, 7);
    const WindowGram gram(design, false, 2);
    const std::vector grids{in_order ? Grid{gram.windows(), gram.windows(), &gram}
                                     : Grid{neighbourhoods, neighbourhoods.joined(window_size)}};
    Sweeper sweeper(design, 1);
    sweeper.add(grids[0], cache_bytes);
    Residual residual{design.rows().spread({trait.begin(), trait.end()}), {0, 0}};
    std::vector<Effect> effects;
    Lasso lasso;
    for (Index sweep = 0; sweep < sweeps; ++sweep) {
      lasso.in_order = in_order;
      lasso.skips = sweep % 2 == 0 && !in_order;
      sweeper.sweep(grids[0], lasso, effects, residual);
    }
    arma::vec all(markers, arma::fill::zeros);
    for (const Effect& effect : effects) all[effect.marker] = effect.value;
    return all;
  }

  arma::vec one_by_one() const {
    const arma::mat columns = without_covariates(standardised(calls), covariates);
    arma::vec effects(markers, arma::fill::zeros);
    for (Index step = 0; step < sweeps * markers; ++step) {
      const Index marker = step % markers;
      if (!in_order && step / markers % 2 == 0 && marker % 3 == 0 && effects[marker] == 0) continue;
      const arma::vec column = columns.col(marker);
      effects[marker] = lasso_step(arma::dot(column, trait - columns * effects),
                                   arma::dot(column, column), effects[marker]);
    }
    return effects;
  }

  bool in_order = false;
  Rng rng{6, Stream::genotypes};
  arma::mat calls = random_calls(rows, markers, 0.8, 0.02, rng);
  arma::mat covariates = normals(rows, 2, rng);
  arma::vec trait =
      without_covariates(normals(rows, 1, rng) + standardised(calls).col(50), covariates);
};

}  // namespace sweep_tests

BOOST_FIXTURE_TEST_SUITE(sweep_tests, Problem)

BOOST_AUTO_TEST_CASE(windows_give_the_result_of_going_marker_by_marker) {
  const arma::vec expected = one_by_one();
  BOOST_TEST(arma::accu(expected != 0) > 10);
  for (const Index window_size : {1, 40, 1000}) {
    BOOST_TEST(arma::abs(by_windows(window_size, 1 << 20) - expected).max() < 1e-6);
  }
}

BOOST_AUTO_TEST_CASE(deciding_in_order_gives_the_result_of_going_marker_by_marker) {
  in_order = true;
  const arma::vec found = by_windows(0, 0);
  BOOST_TEST(arma::abs(found - one_by_one()).max() < 1e-6);
  on_every_instruction_set([&] { BOOST_TEST(arma::abs(by_windows(0, 0) - found).max() == 0); });
}

BOOST_AUTO_TEST_CASE(the_cache_budget_changes_no_bit) {
  for (const Index cache_bytes : {0, 2000, 8000}) {
    BOOST_TEST(arma::abs(by_windows(1000, cache_bytes) - by_windows(1000, 1 << 20)).max() == 0);
  }
}

BOOST_AUTO_TEST_CASE(regions_hold_linked_markers_and_stop_at_chromosome_ends) {
  const arma::mat tags = random_calls(rows, 4, 0, 0, rng);
  Genotypes genotypes =
      store(arma::join_rows(arma::repmat(tags.col(0), 1, 5), tags.col(1),
                            arma::repmat(2 - tags.col(2), 1, 90), arma::repmat(tags.col(3), 1, 6)));
  genotypes.chromosome_starts = {0, 99, 102};
  const Partition regions =
      find_regions(Design(genotypes, RowSet::all(rows), basis_of(covariates), 0, 1), 2);
  const std::vector<Index> expected{0, 5, 6, 96, 99, 102};
  BOOST_TEST(regions.starts() == expected, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(staggered_neighbourhoods_share_no_inner_boundary) {
  const Partition parts = Partition({0, 3, 9, 40, 700, 701, 760}).joined(32).divided(256);
  const Partition staggered = parts.staggered();
  BOOST_TEST(staggered.markers() == 760);
  for (Index part = 1; part < parts.size(); ++part) {
    BOOST_TEST(parts[part].size() <= 256);
    BOOST_TEST(staggered.part_of(parts[part].first - 1) == staggered.part_of(parts[part].first));
  }
}

BOOST_AUTO_TEST_SUITE_END()
