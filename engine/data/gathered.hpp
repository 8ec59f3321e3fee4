#pragma once

#include "engine/data/design.hpp"

namespace winnow {

/// A few markers of a Design, copied so that every rank of the team holds them all. They keep their
/// means and scales, and are numbered from 0.
class Gathered {
 public:
  enum class Rows { fitted, also_candidates };

  /// Collective over the team. `markers` are usable, and ascend.
  Gathered(const Design& from, std::span<const Index> markers, Rows rows, Index threads);

  const Design& design() const { return design_; }

 private:
  Genotypes genotypes_;
  Design design_;
};

}  // namespace winnow
