#include "engine/prediction/genetic_values.hpp"

namespace winnow {

void GeneticValues::Part::append(std::span<const Effect> effects, std::vector<double>& values) {
  Residual negated{rows_.zeros(), {}};
  update_.subtract(effects, negated);
  for (Index row = 0; row < size(); ++row) values.push_back(-negated.unprojected.values[row]);
}

GeneticValues::GeneticValues(const Design& design, Index threads)
    : stored_(design, *design.genotypes().columns, threads),
      fits_all_stored_(design.rows().size() == stored_.size()) {
  if (const auto& candidates = design.genotypes().candidates) {
    candidates_ = std::make_unique<Part>(design, *candidates, threads);
  }
}

Index GeneticValues::size() const {
  return stored_.size() + (candidates_ ? candidates_->size() : 0);
}

Index GeneticValues::computed() const { return size() - (fits_all_stored_ ? stored_.size() : 0); }

std::vector<double> GeneticValues::of(std::span<const Effect> effects) {
  std::vector<double> values;
  stored_.append(effects, values);
  if (candidates_) candidates_->append(effects, values);
  return values;
}

std::vector<double> GeneticValues::of(std::span<const Effect> effects, const RowVector& fitted) {
  if (!fits_all_stored_) return of(effects);
  std::vector<double> values(fitted.values.data(), fitted.values.data() + stored_.size());
  if (candidates_) candidates_->append(effects, values);
  return values;
}

}  // namespace winnow
