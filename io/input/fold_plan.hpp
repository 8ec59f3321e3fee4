#pragma once

#include "io/input/dataset.hpp"

namespace winnow {

/// The folds of every trait, as `--folds` and `--leave-out` ask.
class FoldPlan {
 public:
  struct Split {
    Index trait;
    Index fold;
  };

  /// `folds` is a number or a file's path. Checks that every training set can be fitted.
  FoldPlan(const std::string& folds, const Dataset& data, const InputOptions& options,
           std::uint64_t seed, Log& log);

  /// Empty if `folds` is a file's path.
  static std::optional<Index> count_in(const std::string& folds);

  /// NaN for an individual that is never held out.
  const Variable& folds(Index trait) const { return folds_[trait]; }
  /// Those with somebody to predict, trait by trait; or for a joint fit, fold by fold.
  const std::vector<Split>& splits() const { return splits_; }
  const std::vector<InputFile>& files() const { return files_; }

 private:
  Variable read(const std::string& path, const Dataset& data, const InputOptions& options,
                Log& log);
  void add_trait(Variable folds, const Records& records, Log& log);

  std::vector<Variable> folds_;
  std::vector<Split> splits_;
  std::vector<InputFile> files_;
};

}  // namespace winnow
