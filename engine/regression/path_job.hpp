#pragma once

#include "engine/features/features.hpp"
#include "engine/parallel/short_job.hpp"
#include "engine/prediction/genetic_values.hpp"
#include "engine/regression/validation.hpp"

namespace winnow {

/// What all the jobs of one fit share.
struct PathTask {
  const Genotypes* genotypes = nullptr;
  std::span<const Trait> traits;
  FeatureOptions features;
  RegressionOptions options;
  bool is_logistic = false;
  bool is_for_prediction = false;
  Index threads = 1;                     ///< of one job
  std::optional<double> first_lambda{};  ///< of an adaptive lasso
  std::vector<Variable> folds{};         ///< by trait
  Index least_points = 0;                ///< before which no fold is cut short
  ValidationCurve curve{};               ///< once the folds are done
};

/// Walks along one path, from screening on.
class PathJob : public ShortJob {
 public:
  /// The first step finds them, unless they were given.
  const std::vector<double>& lambdas() const { return findings().at("lambdas"); }

 protected:
  struct Work {
    Work(const PathTask& task, std::span<const Trait> traits, std::vector<double>& lambdas);

    Features features;
    Regressors regressors;
    GeneticValues genetic_values;
    Tuning criterion;
    std::unique_ptr<Path> path;
  };

  PathJob(const PathTask& task, std::vector<double> lambdas)
      : ShortJob(Snapshot{{"lambdas", std::move(lambdas)}}), task_(task) {}

  const PathTask& task() const { return task_; }
  virtual std::span<const Trait> prepare_traits() = 0;
  /// Says whether to go on.
  virtual bool visit(Work& work, Index point, Snapshot& findings) = 0;
  virtual void conclude(Work& /*work*/, Snapshot& /*findings*/) {}

 private:
  bool step(Index number, Index worker, Snapshot& findings) final;

  const PathTask& task_;
  std::unique_ptr<Work> work_;
};

/// Finds the fold's "losses" along the path, its "share" of the records as a weight, and whether it
/// "was_cut".
std::unique_ptr<PathJob> fold_job(const PathTask& task, std::vector<double> lambdas, Index fold);

/// The path on all individuals. Finds Features::describe(), the "path" as PathPoint::flatten() has
/// it, the point "chosen", and whether it "converged"; for each trait k, nested as "k_", "effects"
/// by column and "genetic_values" on the Design's scale, "coefficients", "deviance" and "tracks" of
/// column, point and effect; and where the path knows them, "sds", "coefficient_sds", "statistics",
/// "penalty_weights" and the largest "violation".
std::unique_ptr<PathJob> whole_job(const PathTask& task);

}  // namespace winnow
