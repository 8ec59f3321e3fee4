#pragma once

#include "engine/data/rows.hpp"
#include "engine/parallel/job.hpp"

namespace winnow {

/// A vector r with the covariates projected out, kept as u = r + Q h so that a change of effect
/// never touches the covariates.
struct Residual {
  RowVector unprojected;            ///< u
  std::vector<double> coordinates;  ///< h, those of u along Q

  /// Adds `factor` times the other.
  void add(double factor, const Residual& other);
  void set_difference(const Residual& first, const Residual& second);
};

/// A marker's effect, or a change in it, on the scale of the Design.
struct Effect {
  Index marker = 0;
  double value = 0;
};

/// Those that are not zero.
std::vector<Effect> list_effects(std::span<const double> by_marker);

void save_residual(const std::string& name, const Residual& residual, Snapshot& snapshot);
Residual load_residual(const std::string& name, const Snapshot& snapshot);
void save_effects(std::span<const Effect> effects, Snapshot& snapshot);
std::vector<Effect> load_effects(const Snapshot& snapshot);

}  // namespace winnow
