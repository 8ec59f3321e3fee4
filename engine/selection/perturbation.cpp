#include <armadillo>
#include <map>

#include "engine/data/regressors.hpp"
#include "engine/error.hpp"
#include "engine/random.hpp"
#include "engine/selection/p_value_rules.hpp"
#include "engine/selection/reweighted_lasso.hpp"
#include "engine/selection/selector.hpp"

namespace winnow {
namespace {

/// Linked markers take turns, so a region is tested by its net effect: what the markers' effects
/// together add to the covariance with its middle marker. Returns each one's part in that.
std::vector<double> contrasts_of(const Design& design, const Partition& regions) {
  Regressors regressors(std::array{&design}, 1);
  const std::vector<double> scales = regressors.scales();
  std::vector<double> contrasts(scales.size());
  for (Index region = 0; region < regions.size(); ++region) {
    const std::vector<Index> markers = design.usable_in(regions[region]);
    std::vector<double> products(markers.size());
    if (!markers.empty())
      regressors.gram(markers[markers.size() / 2], markers, Precision::sampling, products);
    for (Index at = 0; at < markers.size(); ++at)
      contrasts[markers[at]] = products[at] / scales[markers[at]];
  }
  return contrasts;
}

/// An outcome is the number of effects, and then each one's marker and value.
class Perturbation final : public Selector {
 public:
  explicit Perturbation(const SelectionProblem& problem)
      : problem_(problem), contrasts_(contrasts_of(problem.design, problem.regions)) {
    const std::optional<double> given = problem.options().lambda;
    if (given == 0 &&
        problem.design.usable_markers() >= problem.trait.covariates.degrees_of_freedom()) {
      throw InputError(
          "trait '{}': --lambda 0 has no unique fit with {} markers and {} individuals; raise it",
          problem.trait.name, problem.design.usable_markers(), problem.trait.rows.size());
    }
    lasso_.first_lambda = given == 0 ? 0 : tune("lasso");
    lasso_.lambda = given ? *given : tune("adaptive-lasso");
    original_ =
        fit(lasso_, std::vector<double>(problem.trait.rows.size(), 1), problem.options().threads);
  }

  ReplicateTask::Work hire(const Crew& crew) const override {
    return singly([this, &crew, lasso = lasso_](Index replicate) mutable {
      std::vector<double> factors(problem_.trait.rows.size());
      Rng(problem_.options().plan.seed, Stream::perturbation, replicate).fill_gamma(1, factors);
      const std::vector<Effect> effects = fit(lasso, factors, crew.threads);
      Outcome outcome{static_cast<double>(effects.size())};
      for (const auto& [marker, effect] : effects)
        outcome.insert(outcome.end(), {static_cast<double>(marker), effect});
      return outcome;
    });
  }

  void conclude(std::span<const Outcome> outcomes, Selection& selection) const override {
    Draws of_markers;
    Draws of_regions;
    for (const Outcome& outcome : outcomes) {
      std::map<Index, double> net_effects;
      for (Index at = 1; at < outcome.size(); at += 2) {
        const auto marker = static_cast<Index>(outcome[at]);
        of_markers[marker].push_back(outcome[at + 1]);
        net_effects[problem_.regions.part_of(marker)] += outcome[at + 1] * contrasts_[marker];
      }
      for (const auto& [region, effect] : net_effects) of_regions[region].push_back(effect);
    }
    test(of_markers, outcomes.size(), selection.markers);
    test(of_regions, outcomes.size(), selection.regions);

    for (auto* values : {&selection.effect, &selection.sd, &selection.lower, &selection.upper})
      values->resize(selection.means.size());
    for (const auto& [marker, effect] : original_) selection.effect[marker] = effect;
    const double tail = problem_.options().level / 2;
    for (const auto& [marker, draws] : of_markers) {
      const arma::vec effects = arma::resize(arma::vec(draws), outcomes.size(), 1);
      const arma::vec limits = arma::quantile(effects, arma::vec{tail, 1 - tail});
      selection.sd[marker] = arma::stddev(effects);
      selection.lower[marker] = limits[0];
      selection.upper[marker] = limits[1];
    }
    selection.lambda = lasso_.lambda;
  }

 private:
  /// Each unit's effects that are not zero.
  using Draws = std::map<Index, std::vector<double>>;

  double tune(std::string_view model) const {
    const SelectContext& context = problem_.context;
    std::shared_ptr<Workspace> none;
    std::vector<double> lambda;
    for (const Posterior& fit :
         fit_and_keep({&problem_.trait, 1}, problem_.job_stem + std::string(model),
                      {context.genotypes, problem_.tuned(model), context.teams, context.supervisor,
                       context.observer, none})) {
      lambda.push_back(fit.path.fit().lambda);
    }
    context.teams.world().broadcast(lambda, 0);
    return lambda[0];
  }

  std::vector<Effect> fit(ReweightedLasso& lasso, std::span<const double> factors,
                          Index threads) const {
    return lasso.fit(problem_.design, problem_.trait, factors, problem_.options().least_frequency,
                     threads);
  }

  /// Zeros count on both sides, and so do replicates that failed.
  void test(const Draws& all, Index replicates, Verdicts& verdicts) const {
    const auto count = static_cast<double>(replicates);
    verdicts.log10_p.resize(verdicts.frequency.size());
    for (const auto& [unit, draws] : all) {
      const arma::vec effects(draws);
      const auto on_one_side =
          static_cast<double>(std::max(arma::accu(effects < 0), arma::accu(effects > 0)));
      verdicts.frequency[unit] = static_cast<double>(draws.size()) / count;
      verdicts.log10_p[unit] =
          std::min(0.0, std::log10(2 * (1 + count - on_one_side) / (count + 1)));
    }
    verdicts.log10_p_adjusted = log10_holm(verdicts.log10_p, verdicts.contenders);
    verdicts.selected = at_most(problem_.options().level, verdicts.log10_p);
  }

  const SelectionProblem& problem_;
  std::vector<double> contrasts_;
  ReweightedLasso lasso_;
  std::vector<Effect> original_;
};

}  // namespace

std::unique_ptr<Selector> perturbation(const SelectionProblem& problem) {
  return std::make_unique<Perturbation>(problem);
}

}  // namespace winnow
