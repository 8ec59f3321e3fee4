#include <deque>
#include <utility>

#include <fmt/format.h>

#include "engine/fitting/posterior_steps.hpp"
#include "engine/indices.hpp"

namespace winnow {
namespace {

/// A trait, or several that form one response, whose paths are in the farm.
struct LiveFit {
  Index number = 0;
  std::vector<Trait> traits;
  PathTask task{};
  Index folds = 0;
  std::vector<Farm::Ticket> tickets{};  ///< the whole path's, and then the folds'
  std::vector<const PathJob*> jobs{};   ///< null on other teams
  std::vector<Index> job_of_fold{};
  std::vector<Index> short_folds{};  ///< that must go further than they have
};

class PathFit : FitContext {
 public:
  PathFit(const TraitSource& source, const FitContext& context)
      : FitContext(context),
        traits_(source),
        world_(teams.world()),
        fits_(traits_.count / options.joint_traits),
        batch_size_(std::min(fits_, teams.count() * options.threads)),
        farm_(teams, options.threads,
              divide_up(batch_size_ * options.jobs_per_trait(), teams.count()), supervisor) {}

  void run() {
    for (Index first = 0; first < fits_; first += batch_size_) {
      const Index last = std::min(first + batch_size_, fits_);
      std::deque<LiveFit> batch;
      for (Index fit = first; fit < last; ++fit) open(batch.emplace_back(LiveFit{fit + 1, {}}));
      if (options.regression.model->is_adaptive) find_first_lambdas(batch);
      follow_paths(batch, options.regression, "path");
      for (LiveFit& live : batch) {
        const Snapshot findings = findings_of(live, 0);
        retire(live, last < fits_ || traits_.more_follow);
        world_.on_root([&] {
          for (Index k = 0; k < live.traits.size(); ++k) {
            observer.finished(live.traits[k], posterior_of_path(findings, k, live.task, options));
          }
        });
      }
    }
  }

 private:
  void open(LiveFit& live) const {
    live.traits = traits_.of_fit(live.number - 1, options.joint_traits);
    const Trait& first = live.traits[0];
    live.task = {
        .genotypes = &genotypes,
        .traits = live.traits,
        .features = options.features,
        .options = {},
        .is_logistic = options.is_logistic(first),
        .is_for_prediction = options.is_for_prediction,
        .threads = std::min(farm_.threads_per_job(), options.useful_parts(first.rows.size()))};
    for (const Trait& trait : live.traits) {
      live.task.folds.push_back(tuning_folds(options.has_studies ? trait : first,
                                             options.regression.folds, options.seed));
      live.folds = std::max(live.folds, live.task.folds.back().levels.size());
    }
  }

  /// An adaptive lasso weighs its penalty by a tuned lasso. Its folds fit that lasso for
  /// themselves, or the weights would have seen what is held out.
  void find_first_lambdas(std::deque<LiveFit>& batch) {
    RegressionOptions lasso = options.regression;
    lasso.lambdas.clear();
    follow_paths(batch, lasso, "first");
    for (LiveFit& live : batch) {
      const Snapshot findings = findings_of(live, 0);
      std::vector<double> lambda;
      if (world_.is_root())
        lambda = {findings.at("lambdas")[static_cast<Index>(findings.at("chosen")[0])]};
      world_.broadcast(lambda, 0);
      retire(live, true);
      live.task.first_lambda = lambda[0];
    }
  }

  /// The folds need the whole path's lambdas, and the whole path needs their choice.
  void follow_paths(std::deque<LiveFit>& batch, const RegressionOptions& regression,
                    std::string_view stage) {
    for (LiveFit& live : batch) {
      live.task.options = regression;
      live.task.options.with_statistics = options.needs_statistics();
      live.task.least_points = 0;
      live.task.curve = {};
      live.job_of_fold = live.short_folds = indices_below(live.folds);
      add(live, fmt::format("{}-whole", stage), [&] { return whole_job(live.task); });
    }
    if (regression.is_tuned() && regression.uses_folds()) cross_validate(batch, stage);
    for (LiveFit& live : batch) farm_.set_target(live.tickets[0], Farm::open_ended);
    work_on(batch);
  }

  void cross_validate(std::deque<LiveFit>& batch, std::string_view stage) {
    for (LiveFit& live : batch) farm_.set_target(live.tickets[0], 1);
    work_on(batch);
    std::vector<LiveFit*> unsettled(batch.size());
    std::ranges::transform(batch, unsettled.begin(), [](LiveFit& live) { return &live; });
    while (!unsettled.empty()) {
      for (LiveFit* live : unsettled) add_folds(*live, stage);
      work_on(batch);
      std::erase_if(unsettled, [this](LiveFit* live) { return pool_folds(*live); });
    }
  }

  void add_folds(LiveFit& live, std::string_view stage) {
    std::vector<double> lambdas = farm_.collect(
        live.tickets[0], [&] { return Snapshot{{"lambdas", live.jobs[0]->lambdas()}}; })["lambdas"];
    world_.broadcast(lambdas, 0);
    for (const Index fold : live.short_folds) {
      live.job_of_fold[fold] = live.jobs.size();
      add(live, fmt::format("{}-fold{}", stage, live.jobs.size()),
          [&] { return fold_job(live.task, lambdas, fold); });
      farm_.set_target(live.tickets.back(), Farm::open_ended);
    }
  }

  /// False if the folds must go further.
  bool pool_folds(LiveFit& live) const {
    PathTask& task = live.task;
    std::vector<Snapshot> folds(live.folds);
    std::vector<double> cuts(live.folds, INFINITY);
    for (Index fold = 0; fold < folds.size(); ++fold) {
      folds[fold] = findings_of(live, live.job_of_fold[fold]);
      if (folds[fold].contains("was_cut"))
        cuts[fold] = static_cast<double>(folds[fold].at("losses").size());
    }
    world_.broadcast(cuts, 0);
    if (world_.is_root()) task.curve = ValidationCurve::of(folds);
    world_.broadcast(task.curve.means, 0);
    world_.broadcast(task.curve.standard_errors, 0);
    // A penalised path's cost multiplies every few points.
    const Index reached = task.curve.means.size();
    task.least_points = reached + (task.options.model->is_penalised() ? 8 : reached);
    live.short_folds = indices_below(live.folds);
    std::erase_if(live.short_folds,
                  [&](Index fold) { return cuts[fold] > static_cast<double>(task.least_points); });
    return !world_.any(task.curve.ends_too_soon);
  }

  void add(LiveFit& live, std::string_view name,
           const std::function<std::unique_ptr<PathJob>()>& make) {
    live.jobs.push_back(nullptr);
    live.tickets.push_back(
        farm_.add(fmt::format("{}{}-{}", traits_.job_stem, live.number, name), [&] {
          std::unique_ptr<PathJob> job = make();
          live.jobs.back() = job.get();
          return job;
        }));
  }

  Snapshot findings_of(const LiveFit& live, Index job) const {
    return farm_.collect(live.tickets[job], [&] { return live.jobs[job]->findings(); });
  }

  void retire(LiveFit& live, bool work_follows) {
    for (const Farm::Ticket ticket : std::exchange(live.tickets, {}))
      farm_.retire(ticket, work_follows);
    live.jobs.clear();
  }

  void work_on(const std::deque<LiveFit>& batch) {
    std::vector<std::string> names;
    for (const LiveFit& live : batch) {
      for (const Trait& trait : live.traits) names.push_back(trait.name);
    }
    const ObservedWork work(observer, world_, names, "", true);
    farm_.run();
  }

  const TraitSource& traits_;
  const Communicator& world_;
  Index fits_;
  Index batch_size_;
  Farm farm_;
};

}  // namespace

void fit_along_paths(const TraitSource& traits, const FitContext& context) {
  PathFit(traits, context).run();
}

}  // namespace winnow
