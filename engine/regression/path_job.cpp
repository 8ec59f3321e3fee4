#include "engine/regression/path_job.hpp"

#include <algorithm>
#include <set>

namespace winnow {
namespace {

constexpr Index patience = 20;

/// A penalised path may end some points after its best, once it has enough effects to be slow; and
/// sooner, if they have multiplied since.
bool is_well_past_its_best(Index points_since, double effects, double effects_at_best) {
  return effects > 500 && points_since >= (effects > 4 * effects_at_best ? 12 : patience);
}

class FoldJob final : public PathJob {
 public:
  FoldJob(const PathTask& task, std::vector<double> lambdas, Index fold)
      : PathJob(task, std::move(lambdas)), fold_(fold) {}

 private:
  std::span<const Trait> prepare_traits() override {
    for (Index k = 0; k < task().traits.size(); ++k) {
      validations_.emplace_back(task().traits[k], task().folds[k], fold_, training_);
      if (k == 0 || are_studies(task().traits)) weight_ += validations_[k].weight();
    }
    return training_;
  }

  bool visit(Work& work, Index point, Snapshot& findings) override {
    const std::vector<Estimate> estimates = work.path->estimates();
    double loss = 0;
    for (Index k = 0; k < estimates.size(); ++k) {
      const double unit = task().options.scales_traits ? task().traits[k].response.scale : 1;
      loss +=
          validations_[k].loss(estimates[k], work.genetic_values.of_stored(estimates[k].effects),
                               task().is_logistic) /
          (unit * unit * weight_);
    }
    std::vector<double>& losses = findings["losses"];
    losses.push_back(loss);
    const Index since_least = point - (std::ranges::min_element(losses) - losses.begin());
    std::vector<double>& sizes = findings["sizes"];
    sizes.push_back(static_cast<double>(estimates[0].effects.size()));
    const RegressionOptions& options = task().options;
    const bool is_cut =
        options.model->is_penalised()
            ? options.may_end_early() &&
                  is_well_past_its_best(since_least, sizes.back(), sizes[point - since_least])
            : options.direction != Direction::backward && since_least >= patience + point / 3;
    if (!is_cut || point < task().least_points) return true;
    findings["was_cut"] = {1};
    return false;
  }

  void conclude(Work& /*work*/, Snapshot& findings) override { findings["share"] = {weight_}; }

  Index fold_;
  std::vector<Validation> validations_;
  std::vector<Trait> training_;
  double weight_ = 0;  ///< of the individuals that are held out
};

class WholeJob final : public PathJob {
 public:
  explicit WholeJob(const PathTask& task) : PathJob(task, task.options.lambdas) {}

 private:
  std::span<const Trait> prepare_traits() override { return task().traits; }

  bool visit(Work& work, Index at, Snapshot& findings) override {
    const RegressionOptions& options = task().options;
    if (options.model->is_penalised() && !task().is_for_prediction)
      track(work.path->estimates(), at, findings);
    const ValidationCurve& curve = task().curve;
    const bool by_folds = !curve.means.empty();
    const PathPoint& point =
        points_.emplace_back(work.path->point(!by_folds || !task().is_for_prediction));
    const Index best = by_folds ? curve.best(options.tuning == Tuning::cv_1se) : at;
    bool is_better = at <= best;
    if (!by_folds && at > 0 && options.model->is_penalised()) {
      is_better = !point.size.is_too_large() && point.size.criterion(work.criterion) <
                                                    points_[chosen_].size.criterion(work.criterion);
    }
    if (is_better && point.with_effects <= static_cast<double>(options.most_effects)) {
      chosen_ = at;
      work.path->mark();
    }
    if (by_folds) return at < (task().is_for_prediction ? best : curve.means.size() - 1);
    return !options.model->is_penalised() || !options.may_end_early() ||
           !is_well_past_its_best(point.size.is_too_large() ? patience : at - chosen_,
                                  point.with_effects, points_[chosen_].with_effects);
  }

  void conclude(Work& work, Snapshot& findings) override {
    findings["converged"] = {1};
    work.path->conclude(findings);
    points_[chosen_] = work.path->point(!task().is_for_prediction);
    findings["chosen"] = {static_cast<double>(chosen_)};
    findings["criterion"] = {static_cast<double>(work.criterion)};
    for (const PathPoint& point : points_) point.flatten(findings["path"]);
    findings.merge(work.features.describe());

    std::vector<Estimate> estimates = work.path->estimates();
    for (Index k = 0; k < estimates.size(); ++k) {
      const std::string prefix = std::to_string(k) + '_';
      std::vector<double>& effects = findings[prefix + "effects"] =
          std::vector<double>(work.regressors.size());
      for (auto& [column, effect] : estimates[k].effects)
        effects[column] = effect /= task().traits[k].response.scale;
      findings[prefix + "genetic_values"] = work.genetic_values.of(estimates[k].effects);
      findings[prefix + "deviance"] = {estimates[k].deviance};
      findings[prefix + "coefficients"] = estimates[k].coefficients;
    }
  }

  void track(const std::vector<Estimate>& estimates, Index point, Snapshot& findings) {
    constexpr Index most_tracked = 30;
    for (Index k = 0; k < estimates.size(); ++k) {
      std::vector<Effect> largest(
          tracked_.size() < most_tracked ? std::min(most_tracked, estimates[k].effects.size()) : 0);
      std::ranges::partial_sort_copy(estimates[k].effects, largest,
                                     [](const Effect& first, const Effect& second) {
                                       return std::abs(first.value) > std::abs(second.value);
                                     });
      for (const Effect& one : largest) {
        if (tracked_.size() < most_tracked) tracked_.insert(one.marker);
      }
      std::vector<double>& tracks = findings[std::to_string(k) + "_tracks"];
      for (const auto& [column, effect] : estimates[k].effects) {
        if (tracked_.contains(column))
          tracks.insert(tracks.end(),
                        {static_cast<double>(column), static_cast<double>(point), effect});
      }
    }
  }

  std::set<Index> tracked_;
  std::vector<PathPoint> points_;
  Index chosen_ = 0;
};

}  // namespace

PathJob::Work::Work(const PathTask& task, std::span<const Trait> traits,
                    std::vector<double>& lambdas)
    : features(*task.genotypes, traits, task.features, task.threads),
      regressors(features.designs(), task.threads),
      genetic_values(features.designs(), task.threads),
      criterion(task.options.tuning.value_or(regressors.is_wide() ? Tuning::ebic : Tuning::bic)) {
  const RegressionOptions& options = task.options;
  if (!options.model->is_penalised()) {
    // Tests would not allow for the choice of what is tested.
    const bool with_tests =
        !options.is_tuned() && regressors.contenders() == regressors.usable().size();
    path =
        stepwise_path(regressors, traits[0], options,
                      options.uses_folds() ? std::nullopt : std::optional(criterion), with_tests);
    return;
  }
  path = penalised_path(
      regressors, traits, options,
      {task.is_logistic, task.is_for_prediction || traits.data() != task.traits.data(),
       features.group_of(), task.first_lambda, lambdas});
}

bool PathJob::step(Index number, Index /*worker*/, Snapshot& findings) {
  if (number == 0) {
    work_ = std::make_unique<Work>(task_, prepare_traits(), findings["lambdas"]);
    return true;
  }
  if (work_->path->advance() && visit(*work_, number - 1, findings)) return true;
  conclude(*work_, findings);
  work_.reset();
  return false;
}

std::unique_ptr<PathJob> fold_job(const PathTask& task, std::vector<double> lambdas, Index fold) {
  return std::make_unique<FoldJob>(task, std::move(lambdas), fold);
}

std::unique_ptr<PathJob> whole_job(const PathTask& task) {
  return std::make_unique<WholeJob>(task);
}

}  // namespace winnow
