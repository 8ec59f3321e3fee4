#pragma once

#include "drivers/commands.hpp"
#include "drivers/machine.hpp"
#include "drivers/memory_needs.hpp"
#include "drivers/run_supervisor.hpp"
#include "engine/scan/scan.hpp"
#include "engine/selection/selection.hpp"
#include "io/input/dataset.hpp"
#include "io/output/checkpoints.hpp"
#include "io/output/progress.hpp"

namespace winnow {

/// What `fit`, `cv`, `scan` and `select` do around their work: read, form teams, keep checkpoints,
/// show progress and commit. All calls are collective, and come in the order in which they are
/// declared.
class FittingRun {
 public:
  using Report = std::function<void(const Trait&, const Posterior&)>;

  /// Opens the result files, and reads all but the genotypes.
  FittingRun(const Invocation& invocation, const RunOptions& options, const InputOptions& input,
             std::span<const std::string_view> tables, bool with_candidates);

  const Dataset& data() const { return *data_; }
  Index threads() const { return machine_.threads(); }
  /// On the world's root.
  ResultFiles& files() { return *files_; }

  /// Loads the genotypes for `traits` fits with each of the options, and finds any checkpoint.
  /// `provenance` needs only its settings, and any files beyond the dataset's.
  void start(std::span<const FitOptions> fits, Index traits, Provenance provenance);
  /// The same for any work, whose bytes `needs` gives. Unless it `holds_genotypes`, a scan reads
  /// them a slice at a time.
  void start(Workload work, MemoryNeeds needs, bool holds_genotypes, Provenance provenance);
  /// If it holds them.
  const Genotypes& genotypes() const { return *genotypes_; }

  /// The reports are called on the world's root, as a FitObserver's are.
  void fit(const TraitSource& traits, const FitOptions& options, const Report& examined,
           const Report& finished);
  void scan(const TraitSource& traits, const ScanOptions& options, const ScanReport& report);
  void select(const TraitSource& traits, const SelectOptions& options,
              const std::function<void(const Trait&, const Selection&)>& report);
  /// `write_rest` is called on the world's root.
  void commit(const std::function<void()>& write_rest);

 private:
  class Observer;

  RunSupervisor supervisor() {
    return {checkpoints_.get(),          replicates_.get(), chains_.get(),
            options_.checkpoint_seconds, progress_,         stopwatch_};
  }
  /// With the dataset's files.
  Provenance provenance() const;

  const Invocation& invocation_;
  const RunOptions& options_;
  bool has_weights_;
  Stopwatch stopwatch_;
  Machine machine_;
  std::unique_ptr<ResultFiles> files_;
  std::unique_ptr<Dataset> data_;
  std::unique_ptr<Teams> teams_;
  std::shared_ptr<Genotypes> genotypes_;
  Provenance provenance_;
  std::unique_ptr<Checkpoints> checkpoints_;
  std::unique_ptr<Archive> replicates_;
  std::unique_ptr<Archive> chains_;
  Progress progress_;
  double fitting_seconds_ = 0;
  std::vector<std::string> unconverged_;
};

}  // namespace winnow
