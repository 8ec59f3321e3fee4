#pragma once

#include "engine/prediction/accuracy.hpp"
#include "engine/summaries/posterior.hpp"
#include "io/input/fold_plan.hpp"
#include "io/output/result_files.hpp"

namespace winnow {

/// What `winnow cv` writes: each model's held-out predictions, and their accuracy.
class CvResults {
 public:
  static constexpr std::array<std::string_view, 2> tables{"cv", "predictions"};

  CvResults(const Dataset& data, const FoldPlan& plan, std::vector<std::string> models);

  /// Predicts a split's fold from the fit that left it out.
  void add(Index model, const FoldPlan::Split& split, const Posterior& posterior);
  /// Also ranks the models in the log.
  void write(ResultFiles& files, Log& log);

 private:
  void add_curves(const CurvePosterior& curves, const FoldPlan::Split& split,
                  std::span<const Index> individuals, std::span<const Index> rows,
                  std::vector<HeldOut>& held_out) const;
  /// Returns each fold's accuracy, and then the pooled one.
  std::vector<Accuracy> write(Index trait, Index model, ResultFiles& files);

  const Dataset& data_;
  const FoldPlan& plan_;
  std::vector<std::string> models_;
  std::vector<std::vector<std::vector<HeldOut>>>
      held_out_;  ///< by trait, then model; fold after fold
  std::vector<std::map<std::string, Index>>
      averaged_;  ///< by trait: how many lacked each column's effect
};

}  // namespace winnow
