#pragma once

#include <map>

#include "engine/features/features.hpp"
#include "engine/fitting/analysis.hpp"
#include "engine/groups/group_layout.hpp"
#include "engine/priors/model.hpp"

namespace winnow {

/// What the jobs of a Bayesian fit share, and those of later fits if their features are the same.
/// Collective over the team.
struct Workspace {
  Workspace(const Genotypes& genotypes, std::span<const Trait> traits,
            const FeatureOptions& of_features, const AnalysisOptions& options);

  bool has_sample_of(std::span<const Trait> traits) const;
  /// Made on the first call, which must precede the farm's threads.
  const GroupLayout& layout(const Model& model, std::span<const Trait> traits, bool is_logistic);

  Features features;
  Analyses analyses;
  std::vector<double> region_starts;  ///< among all markers, if some were screened out

 private:
  std::map<std::pair<bool, bool>, GroupLayout> layouts_;
};

}  // namespace winnow
