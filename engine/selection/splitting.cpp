#include <map>

#include "engine/algebra/cholesky.hpp"
#include "engine/data/gathered.hpp"
#include "engine/regression/least_squares.hpp"
#include "engine/resampling/replicate_fitter.hpp"
#include "engine/selection/p_value_rules.hpp"
#include "engine/selection/selector.hpp"
#include "engine/summaries/p_values.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

/// A test on the second half. An outcome is the number of markers' tests, those, and then the
/// regions'.
struct SplitTest {
  double unit;  ///< the marker or the region
  double log10_p = 0;
  double effect = NAN;
  double sd = NAN;
};

constexpr Index width = sizeof(SplitTest) / sizeof(double);

/// Least squares on the markers that the first half has chosen.
class SecondHalf {
 public:
  SecondHalf(const Design& all, std::span<const Index> markers, const Trait& half)
      : markers_(markers),
        gathered_(all.genotypes(), markers, half),
        scale_(half.response.scale),
        regressors_(std::array{&gathered_.design()}, 1),
        fit_(regressors_, half.response) {
    fit_.include_all();
    effects_ = fit_.effects();
    const FitSize size = fit_.size();
    df_ = size.observations - size.df;
    squares_ = size.deviance / (scale_ * scale_);
  }

  /// A marker that is aliased on this half keeps a p of 1.
  std::vector<SplitTest> of_markers() const {
    std::vector<SplitTest> tests;
    for (const Index marker : markers_) tests.push_back({static_cast<double>(marker)});
    for (Index at = 0; at < effects_.size(); ++at) {
      const auto [column, effect] = effects_[at];
      const double unit = gathered_.design().scales()[column] * scale_;
      tests[column] = {tests[column].unit, log10_p_of({at, at + 1}), effect * unit,
                       std::sqrt(squares_ / df_ * fit_.variance_of(at)) * unit};
    }
    return tests;
  }

  std::vector<SplitTest> of_regions(const Partition& regions) const {
    std::vector<SplitTest> tests;
    MarkerRange positions;
    for (const Index marker : markers_) {
      const Index region = regions.part_of(marker);
      if (!tests.empty() && tests.back().unit == static_cast<double>(region)) continue;
      positions.first = positions.last;
      while (positions.last < effects_.size() &&
             markers_[effects_[positions.last].marker] < regions[region].last)
        ++positions.last;
      tests.push_back(
          {static_cast<double>(region), positions.size() == 0 ? 0 : log10_p_of(positions)});
    }
    return tests;
  }

 private:
  /// That these effects of the model are all zero.
  double log10_p_of(MarkerRange positions) const {
    Cholesky covariance;
    std::vector<double> effects;
    for (Index at = positions.first; at < positions.last; ++at) {
      std::vector<double> row;
      for (Index other = positions.first; other <= at; ++other)
        row.push_back(fit_.covariance_of(at, other));
      covariance.append(row, 0);
      effects.push_back(effects_[at].value);
    }
    std::vector<double> solved = effects;
    covariance.solve(solved);
    const double explained = kernels::dot(effects, solved.data());
    return log10_p_of_share(std::min(explained / (explained + squares_), 1 - 1e-16),
                            positions.size(), df_);
  }

  std::span<const Index> markers_;
  Gathered gathered_;
  double scale_;
  Regressors regressors_;
  LeastSquares fit_;
  std::vector<Effect> effects_;
  double df_;
  double squares_;
};

class Splitting final : public Selector {
 public:
  explicit Splitting(const SelectionProblem& problem)
      : problem_(problem), lasso_(problem.tuned("lasso")) {
    const Index to_spare = problem.trait.rows.size() / 2 - problem.trait.covariates.columns();
    lasso_.regression.most_effects = std::min(to_spare / 2, LeastSquares::most_columns);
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
      return test(chosen, replicate);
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

  Outcome test(std::span<const Index> chosen, Index replicate) const {
    Outcome outcome{static_cast<double>(chosen.size())};
    if (chosen.empty()) return outcome;
    const Trait half = problem_.half(replicate, 1);
    const SecondHalf second(problem_.design, chosen, half);
    for (const auto& tests : {second.of_markers(), second.of_regions(problem_.regions)}) {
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
