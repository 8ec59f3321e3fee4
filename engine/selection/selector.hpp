#pragma once

#include "engine/parallel/replicates.hpp"
#include "engine/selection/selection.hpp"

namespace winnow {

/// What every method starts from.
struct SelectionProblem {
  const SelectContext& context;
  const Trait& trait;
  const Design& design;
  const Partition& regions;
  Index usable_regions;
  std::string job_stem;

  const SelectOptions& options() const { return context.options; }
  /// Those of a model that cross-validation tunes.
  FitOptions tuned(std::string_view model) const;
  /// The trait on each half of its individuals. A replicate halves every stratum as evenly as it
  /// can, and leaves one individual out if their number is odd.
  Trait half(Index replicate, Index which) const;
};

/// One method. Its constructor is collective over the world, and throws an InputError on all ranks
/// or none.
class Selector {
 public:
  virtual ~Selector() = default;

  virtual ReplicateTask::Work hire(const Crew& crew) const = 0;
  /// On the world's root. The Verdicts' frequencies are all zero at first.
  virtual void conclude(std::span<const Outcome> outcomes, Selection& selection) const = 0;
};

std::unique_ptr<Selector> splitting(const SelectionProblem& problem);
std::unique_ptr<Selector> stability_selection(const SelectionProblem& problem);
std::unique_ptr<Selector> perturbation(const SelectionProblem& problem);

}  // namespace winnow
