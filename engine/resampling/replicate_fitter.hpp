#pragma once

#include "engine/fitting/fit.hpp"
#include "engine/parallel/replicates.hpp"

namespace winnow {

/// Lets a crew fit its replicates by the very code that fits the observed traits.
class ReplicateFitter {
 public:
  ReplicateFitter(const Genotypes& genotypes, FitOptions options, const Crew& crew)
      : genotypes_(genotypes), options_(std::move(options)), crew_(crew) {
    options_.threads = crew.threads;
  }

  /// For traits that form one fit. Collective over the crew, whose root gets the results.
  std::vector<Posterior> fit(std::span<const Trait> traits) {
    FitObserver nobody;
    return fit_and_keep(traits, "",
                        {genotypes_, options_, crew_.teams, crew_.supervisor, nobody, workspace_});
  }

 private:
  const Genotypes& genotypes_;
  FitOptions options_;
  const Crew& crew_;
  std::shared_ptr<Workspace> workspace_;
};

}  // namespace winnow
