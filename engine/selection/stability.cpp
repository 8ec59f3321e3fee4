#include <set>

#include "engine/error.hpp"
#include "engine/regression/path.hpp"
#include "engine/selection/selector.hpp"

namespace winnow {
namespace {

/// The first so many markers, or regions, to enter a path.
struct Entrants {
  Index wanted;
  std::set<Index> units{};

  bool is_full() const { return units.size() == wanted; }
  void offer(Index unit) {
    if (!is_full()) units.insert(unit);
  }
};

/// An outcome has, for each half, the number of markers and those, and then the same for regions.
class Stability final : public Selector {
 public:
  explicit Stability(const SelectionProblem& problem)
      : problem_(problem),
        lasso_(problem.tuned("lasso").regression),
        markers_(quota(problem.design.usable_markers())),
        regions_(quota(problem.usable_regions)) {
    if (markers_ > 0) return;
    throw InputError(
        "trait '{}': among {} markers, --expected-false {} at --cutoff {} lets a half choose none; "
        "raise one of "
        "the two, or use --by multi-split",
        problem.trait.name, problem.design.usable_markers(), problem.options().expected_false,
        problem.options().cutoff);
  }

  ReplicateTask::Work hire(const Crew& crew) const override {
    return singly([this, &crew](Index replicate) {
      Outcome outcome;
      for (const Index which : {0, 1}) {
        for (const Entrants& entrants : enter(problem_.half(replicate, which), crew)) {
          outcome.push_back(static_cast<double>(entrants.units.size()));
          outcome.append_range(entrants.units);
        }
      }
      return outcome;
    });
  }

  void conclude(std::span<const Outcome> outcomes, Selection& selection) const override {
    for (std::span<const double> rest : outcomes) {
      while (!rest.empty()) {
        for (Verdicts* verdicts : {&selection.markers, &selection.regions}) {
          const auto count = static_cast<Index>(rest[0]);
          for (const double unit : rest.subspan(1, count))
            ++verdicts->frequency[static_cast<Index>(unit)];
          rest = rest.subspan(1 + count);
        }
      }
    }
    judge(markers_, 2 * outcomes.size(), selection.markers);
    judge(regions_, 2 * outcomes.size(), selection.regions);
  }

 private:
  double margin() const { return 2 * problem_.options().cutoff - 1; }

  Index quota(Index contenders) const {
    const double square =
        problem_.options().expected_false * margin() * static_cast<double>(contenders);
    return std::min(contenders, static_cast<Index>(std::sqrt(square) * (1 + 1e-12)));
  }

  std::array<Entrants, 2> enter(const Trait& half, const Crew& crew) const {
    const Features features(problem_.context.genotypes, {&half, 1},
                            {.least_frequency = problem_.options().least_frequency}, crew.threads);
    Regressors regressors(features.designs(), crew.threads);
    std::vector<double> lambdas;
    const auto path =
        penalised_path(regressors, {&half, 1}, lasso_, {false, true, {}, {}, lambdas});
    Entrants markers{markers_};
    Entrants regions{regions_};
    while (!(markers.is_full() && regions.is_full()) && path->advance()) {
      std::vector<Effect> effects = std::move(path->estimates()[0].effects);
      std::ranges::stable_sort(effects, {},
                               [](const Effect& effect) { return -std::abs(effect.value); });
      for (const Effect& effect : effects) {
        markers.offer(effect.marker);
        regions.offer(problem_.regions.part_of(effect.marker));
      }
      crew.pulse();
    }
    return {markers, regions};
  }

  void judge(Index chosen, Index halves, Verdicts& verdicts) const {
    for (double& frequency : verdicts.frequency) {
      frequency /= static_cast<double>(halves);
      verdicts.selected.push_back(frequency >= problem_.options().cutoff);
    }
    verdicts.chosen_per_half = chosen;
    verdicts.false_bound = static_cast<double>(chosen * chosen) /
                           (margin() * static_cast<double>(verdicts.contenders));
  }

  const SelectionProblem& problem_;
  RegressionOptions lasso_;
  Index markers_;
  Index regions_;
};

}  // namespace

std::unique_ptr<Selector> stability_selection(const SelectionProblem& problem) {
  return std::make_unique<Stability>(problem);
}

}  // namespace winnow
