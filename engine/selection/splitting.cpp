#include <map>
#include <set>

#include "engine/data/proxies.hpp"
#include "engine/resampling/replicate_fitter.hpp"
#include "engine/selection/p_value_rules.hpp"
#include "engine/selection/second_half.hpp"
#include "engine/selection/selector.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

/// An outcome is the number of markers' SplitTests, those, and then the regions'.
constexpr Index width = sizeof(SplitTest) / sizeof(double);

/// The lasso often takes a QTL's neighbour in its place, which would then pass its test. So the
/// chosen markers are tested beside their best proxy on each side, the closest first, up to `most`
/// markers in all.
std::vector<Index> with_rivals(DesignAlgebra& algebra, std::span<const Index> chosen, Index most) {
  const std::span norms = algebra.design().norms();
  std::vector<std::pair<double, Index>> rivals;
  for (Index at = 0; const MarkerSet& proxies : find_proxies(algebra, chosen)) {
    const Index lead = chosen[at++];
    std::vector<double> products(proxies.size());
    algebra.gram({&lead, 1}, proxies, products);
    std::array<std::pair<double, Index>, 2> best{};
    for (Index other = 0; other < proxies.size(); ++other) {
      const Index marker = proxies[other];
      const double r2 = products[other] * products[other] / (norms[lead] * norms[marker]);
      std::pair<double, Index>& own = best[marker < lead ? 0 : 1];
      if (marker != lead) own = std::min(own, {-std::round(1e6 * r2), marker});
    }
    std::ranges::copy_if(best, std::back_inserter(rivals),
                         [](const auto& rival) { return rival.first < 0; });
  }
  std::ranges::sort(rivals);
  std::set<Index> all(chosen.begin(), chosen.end());
  for (Index at = 0; at < rivals.size() && all.size() < most; ++at) all.insert(rivals[at].second);
  return {all.begin(), all.end()};
}

class Splitting final : public Selector {
 public:
  explicit Splitting(const SelectionProblem& problem)
      : problem_(problem), lasso_(problem.tuned("lasso")) {
    const Index to_spare = problem.trait.rows.size() / 2 - problem.trait.covariates.columns();
    lasso_.regression.most_effects = std::min(to_spare, LeastSquares::most_columns) / 2;
  }

  ReplicateTask::Work hire(const Crew& crew) const override {
    return singly([this, &crew, fitter = ReplicateFitter(problem_.context.genotypes, lasso_, crew)](
                      Index replicate) mutable {
      const std::vector<Posterior> fits = fitter.fit(std::array{problem_.half(replicate, 0)});
      std::vector<Index> chosen;
      for (const Posterior& fit : fits) {
        std::ranges::transform(list_effects(fit.markers.effect), std::back_inserter(chosen),
                               &Effect::marker);
      }
      crew.teams.world().broadcast(chosen, 0);
      return test(chosen, replicate, crew);
    });
  }

  void conclude(std::span<const Outcome> outcomes, Selection& selection) const override {
    TestsByUnit of_markers;
    TestsByUnit of_regions;
    for (const Outcome& outcome : outcomes) {
      if (outcome.empty()) continue;
      const std::span tests(reinterpret_cast<const SplitTest*>(outcome.data() + 1),
                            outcome.size() / width);
      add(tests.first(static_cast<Index>(outcome[0])), of_markers);
      add(tests.subspan(static_cast<Index>(outcome[0])), of_regions);
    }
    combine(of_markers, outcomes.size(), selection.markers);
    combine(of_regions, outcomes.size(), selection.regions);

    selection.effect.resize(selection.means.size(), NAN);
    selection.sd.resize(outcomes.size() == 1 ? selection.means.size() : 0, NAN);
    for (const auto& [marker, tests] : of_markers) {
      std::vector<double> effects;
      for (const auto& [test, adjusted] : tests) {
        if (!std::isnan(test.effect)) effects.push_back(test.effect);
      }
      if (!effects.empty())
        selection.effect[marker] = kernels::sum(effects) / static_cast<double>(effects.size());
      if (outcomes.size() == 1) selection.sd[marker] = tests[0].first.sd;
    }
  }

 private:
  /// Each with its p-value after Bonferroni's adjustment.
  using TestsByUnit = std::map<Index, std::vector<std::pair<SplitTest, double>>>;

  Outcome test(std::span<const Index> chosen, Index replicate, const Crew& crew) const {
    Outcome outcome{static_cast<double>(chosen.size())};
    if (chosen.empty()) return outcome;
    const Trait half = problem_.half(replicate, 1);
    DesignAlgebra algebra(problem_.design, crew.threads);
    const Genotypes& genotypes = problem_.context.genotypes;
    const SecondHalf of_markers(
        genotypes, with_rivals(algebra, chosen, lasso_.regression.most_effects * 3 / 2), half);
    const SecondHalf of_regions(genotypes, {chosen.begin(), chosen.end()}, half);
    for (const auto& tests :
         {of_markers.test_markers(chosen), of_regions.test_regions(problem_.regions)}) {
      for (const SplitTest& one : tests)
        outcome.insert(outcome.end(), {one.unit, one.log10_p, one.effect, one.sd});
    }
    return outcome;
  }

  static void add(std::span<const SplitTest> tests, TestsByUnit& all) {
    for (const SplitTest& test : tests) {
      all[static_cast<Index>(test.unit)].emplace_back(
          test, std::min(0.0, test.log10_p + std::log10(tests.size())));
    }
  }

  void combine(const TestsByUnit& all, Index splits, Verdicts& verdicts) const {
    verdicts.log10_p_adjusted.resize(verdicts.frequency.size());
    verdicts.log10_p.resize(splits == 1 ? verdicts.frequency.size() : 0, NAN);
    for (const auto& [unit, tests] : all) {
      std::vector<double> adjusted;
      for (const auto& test : tests) adjusted.push_back(test.second);
      verdicts.frequency[unit] = static_cast<double>(tests.size()) / static_cast<double>(splits);
      verdicts.log10_p_adjusted[unit] = log10_p_of_splits(std::move(adjusted), splits);
      if (splits == 1) verdicts.log10_p[unit] = tests[0].first.log10_p;
    }
    verdicts.selected = at_most(problem_.options().level, verdicts.log10_p_adjusted);
  }

  const SelectionProblem& problem_;
  FitOptions lasso_;
};

}  // namespace

std::unique_ptr<Selector> splitting(const SelectionProblem& problem) {
  return std::make_unique<Splitting>(problem);
}

}  // namespace winnow
