#include "engine/prediction/genetic_values.hpp"

#include <algorithm>

namespace winnow {

GeneticValues::Individuals::Individuals(std::span<const Design* const> designs,
                                        std::unique_ptr<Columns> Genotypes::* which, Index threads)
    : rows_(RowSet::all(designs[0]->genotypes().*which ? (designs[0]->genotypes().*which)->rows()
                                                       : 0)) {
  for (const Design* design : designs.first(rows() > 0 ? designs.size() : 0)) {
    const Columns& columns = *(design->genotypes().*which);
    auto algebra = columns.algebra(rows_, design->means(), threads);
    const SharedUpdate update(*design, *algebra, columns.samples());
    parts_.push_back({design->shard().markers(), std::move(algebra), update});
  }
}

void GeneticValues::Individuals::append(std::span<const Effect> effects,
                                        std::vector<double>& values) {
  Residual negated{rows_.zeros(), {}};
  std::vector<Effect> later;
  for (Part& part : parts_) {
    const auto end = std::ranges::lower_bound(effects, part.markers, {}, &Effect::marker);
    part.update.subtract({effects.begin(), end}, negated);
    later = std::vector(end, effects.end());
    for (Effect& effect : later) effect.marker -= part.markers;
    effects = later;
  }
  for (Index row = 0; row < rows(); ++row) values.push_back(-negated.unprojected.values[row]);
}

GeneticValues::GeneticValues(std::span<const Design* const> designs, Index threads)
    : stored_(designs, &Genotypes::columns, threads),
      candidates_(designs, &Genotypes::candidates, threads),
      fits_all_stored_(designs[0]->rows().size() == stored_.rows()) {}

std::vector<double> GeneticValues::of_stored(std::span<const Effect> effects) {
  std::vector<double> values;
  stored_.append(effects, values);
  return values;
}

std::vector<double> GeneticValues::of(std::span<const Effect> effects) {
  std::vector<double> values = of_stored(effects);
  candidates_.append(effects, values);
  return values;
}

std::span<const double> GeneticValues::of(std::span<const Effect> effects,
                                          const RowVector& fitted) {
  if (!fits_all_stored_) return latest_ = of(effects);
  const std::span own = std::span(fitted.values).first(stored_.rows());
  if (computed() == 0) return own;
  latest_.assign_range(own);
  candidates_.append(effects, latest_);
  return latest_;
}

}  // namespace winnow
