#include "engine/fitting/workspace.hpp"

#include <algorithm>

namespace winnow {

Workspace::Workspace(const Genotypes& genotypes, std::span<const Trait> traits,
                     const FeatureOptions& of_features, const AnalysisOptions& options)
    : features(genotypes, traits, of_features, options.workers * options.threads_per_worker),
      analyses(features.designs(), options) {
  analyses[0].take_groups(features.group_of());
  if (features.kept().empty()) return;
  // Regions must not depend on the trait, as screening does.
  const Partition regions = Analysis(features.all_markers(), options).regions();
  region_starts.assign_range(regions.starts());
  analyses[0].take_regions(regions.restricted(features.kept()));
}

bool Workspace::has_sample_of(std::span<const Trait> traits) const {
  const Sample sample = Sample::of(traits);
  return std::ranges::equal(features.all_markers().rows().rows(), sample.rows) &&
         features.all_markers().covariates() == sample.covariates;
}

const GroupLayout& Workspace::layout(const Model& model, std::span<const Trait> traits,
                                     bool is_logistic) {
  const bool is_complete =
      std::ranges::all_of(traits, [](const Trait& trait) { return trait.missing.empty(); });
  const bool of_groups = model.groups.selects_groups;
  const GroupLayout::Options options{
      .group_of = of_groups ? features.group_of() : std::span<const Index>{},
      .regions = of_groups ? nullptr : &analyses[0].regions(),
      .with_eigenvectors = model.groups.has_equal_scales && !is_logistic,
      .may_be_a_panel = is_complete && !is_logistic,
      .has_long_windows = is_logistic && analyses[0].sampler() == Sampler::informed,
      .studies = is_logistic ? traits.size() : 1};
  return layouts_.try_emplace({is_logistic, is_complete}, analyses[0].design(), options)
      .first->second;
}

}  // namespace winnow
