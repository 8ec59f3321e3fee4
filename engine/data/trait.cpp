#include "engine/data/trait.hpp"

#include <algorithm>
#include <cmath>

#include "engine/error.hpp"

namespace winnow {

Response Response::standardise(std::vector<double> trait, const CovariateBasis& covariates) {
  const auto [least, most] = std::ranges::minmax(trait);
  if (least == most) {
    throw InputError("the values are constant (all {}); choose another --trait", least);
  }
  Response response{.values = std::move(trait), .coordinates = {}};
  response.coordinates = covariates.project_out(response.values);
  const auto freedom = static_cast<double>(covariates.degrees_of_freedom());
  response.scale = std::sqrt(covariates.squares(response.values) / freedom);
  if (response.scale <= 1e-9 * (most - least)) {
    throw InputError("the covariates determine the values exactly; leave them out of --covar-name");
  }
  for (double& value : response.values) value /= response.scale;
  for (double& value : response.coordinates) value /= response.scale;
  return response;
}

Sample Sample::of(std::span<const Trait> traits) {
  if (!traits[0].visits.empty()) return {traits[0].rows, CovariateBasis(traits[0].rows.size(), {})};
  if (!are_studies(traits)) return {traits[0].rows, traits[0].covariates};
  std::vector<Index> rows;
  for (const Trait& study : traits) rows.append_range(study.rows);
  return {rows, CovariateBasis(rows.size(), {})};
}

}  // namespace winnow
