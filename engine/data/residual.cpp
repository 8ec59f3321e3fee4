#include "engine/data/residual.hpp"

#include <algorithm>

#include "kernels/dense.hpp"

namespace winnow {

void Residual::add(double factor, const Residual& other) {
  kernels::add_scaled(factor, other.unprojected.values.data(), unprojected.values);
  kernels::add_scaled(factor, other.coordinates.data(), coordinates);
  unprojected.largest = kernels::largest_magnitude(unprojected.values);
}

void Residual::set_difference(const Residual& first, const Residual& second) {
  coordinates = first.coordinates;
  kernels::add_scaled(-1, second.coordinates.data(), coordinates);
  unprojected.values.resize(first.unprojected.values.size());
  unprojected.largest = kernels::subtract(first.unprojected.values.data(),
                                          second.unprojected.values.data(), unprojected.values);
}

std::vector<Effect> list_effects(std::span<const double> by_marker) {
  std::vector<Effect> effects;
  effects.reserve(by_marker.size() - std::ranges::count(by_marker, 0.0));
  for (Index marker = 0; marker < by_marker.size(); ++marker) {
    if (by_marker[marker] != 0) effects.push_back({marker, by_marker[marker]});
  }
  return effects;
}

void save_residual(const std::string& name, const Residual& residual, Snapshot& snapshot) {
  snapshot[name].assign_range(residual.unprojected.values);
  snapshot[name + "_coordinates"] = residual.coordinates;
}

Residual load_residual(const std::string& name, const Snapshot& snapshot) {
  const auto& values = snapshot.at(name);
  return {{{values.begin(), values.end()}, kernels::largest_magnitude(values)},
          snapshot.at(name + "_coordinates")};
}

void save_effects(std::span<const Effect> effects, Snapshot& snapshot) {
  auto& markers = snapshot["effect_markers"];
  auto& values = snapshot["effect_values"];
  for (const Effect& effect : effects) {
    markers.push_back(static_cast<double>(effect.marker));
    values.push_back(effect.value);
  }
}

std::vector<Effect> load_effects(const Snapshot& snapshot) {
  std::vector<Effect> effects;
  const auto& values = snapshot.at("effect_values");
  for (const double marker : snapshot.at("effect_markers")) {
    effects.push_back({static_cast<Index>(marker), values.at(effects.size())});
  }
  return effects;
}

}  // namespace winnow
