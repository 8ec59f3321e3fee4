#pragma once

#include <limits>
#include <map>

#include "engine/summaries/posterior.hpp"
#include "io/hdf5.hpp"

namespace winnow {

/// The group /posterior, as ArviZ reads it. Traits share the axis "draw", so one that ran longer
/// than another is thinned evenly to the same length.
class PosteriorDraws {
 public:
  void add(const std::string& trait, const Posterior& posterior);
  void write(const Hdf5& file) const;

 private:
  /// Null for a trait that lacks it, as may happen to a factor's level.
  const Parameter* find(Index trait, const std::string& name, Parameter::Role role) const;

  std::vector<std::string> traits_;
  std::vector<std::vector<Parameter>> parameters_;
  std::map<Parameter::Role, std::vector<std::string>> names_;  ///< over all traits
  Index chains_ = 0;
  Index draws_ = std::numeric_limits<Index>::max();
};

}  // namespace winnow
