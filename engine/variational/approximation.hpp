#pragma once

#include "engine/data/trait.hpp"
#include "engine/priors/model.hpp"
#include "engine/variational/ascent.hpp"
#include "engine/variational/ridge_evidence.hpp"

namespace winnow {

/// A whole variational fit, as its Model asks: ridge regression's evidence, an ascent, and another
/// from the spike-and-slab fit. The ascent with the larger lower bound counts.
class Approximation final : public Job {
 public:
  /// `most_sweeps` limits each ascent.
  Approximation(Analyses& analyses, const Trait& trait, const Model& model, PriorOptions priors,
                Index most_sweeps);

  Index steps_done() const override { return steps_; }
  bool is_finished() const override { return !findings_.empty(); }
  void advance(Index worker) override;
  Snapshot save() const override;
  void load(const Snapshot& snapshot) override;

  /// "effects", "statistics" and perhaps "inclusions" by marker and then by pair, "region_pips" and
  /// "group_pips"; "estimates" of the rules' parameters and then the likelihood's; "bounds" after
  /// each sweep; and whether it "converged".
  const Snapshot& findings() const { return findings_; }

 private:
  enum Start : Index { plain, spike_slab, from_spike_slab };

  Index ascents_wanted() const;
  /// Adds the next one, at no effects.
  Ascent& add_ascent();
  Snapshot conclude(Index worker) const;
  InverseGammaPrior noise_prior() const;

  Analyses& analyses_;
  Response response_;
  const Model& model_;
  PriorOptions priors_;
  Index most_sweeps_;
  Index steps_ = 0;
  std::vector<RidgeEvidence> evidences_;  ///< by part, if the Model starts from ridge
  std::vector<Ascent> ascents_;           ///< by Start
  Snapshot findings_;                     ///< not saved, as one step finds them again
};

}  // namespace winnow
