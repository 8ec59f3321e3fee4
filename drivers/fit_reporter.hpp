#pragma once

#include "io/input/dataset.hpp"
#include "io/output/fit_results.hpp"
#include "io/output/progress.hpp"

namespace winnow {

/// Passes a fit's course on to the progress bar, the log and the result files.
class FitReporter final : public FitObserver {
 public:
  /// `results` is null except on the world's root, where alone an observer is called.
  FitReporter(const Dataset& data, double fdr, FitResults* results, Progress& progress, Log& log)
      : data_(data), fdr_(fdr), results_(results), progress_(progress), log_(log) {}

  void begin_sampling(std::span<const std::string> traits, Index length) override;
  void end_sampling() override { sampling_seconds_ += stopwatch_.seconds(); }
  void examined(const Trait& trait, const Posterior& posterior) override;
  void finished(const Trait& trait, const Posterior& posterior) override;

  double sampling_seconds() const { return sampling_seconds_; }
  const std::vector<std::string>& unconverged_traits() const { return unconverged_; }

 private:
  const Dataset& data_;
  double fdr_;
  FitResults* results_;
  Progress& progress_;
  Log& log_;
  Stopwatch stopwatch_;
  double sampling_seconds_ = 0;
  std::vector<std::string> unconverged_;
};

}  // namespace winnow
