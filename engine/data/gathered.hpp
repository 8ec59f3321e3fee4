#pragma once

#include "engine/data/design.hpp"
#include "engine/data/trait.hpp"

namespace winnow {

/// A few markers of a Design, copied so that every rank of the team holds them all. They keep their
/// means and scales, and are numbered from 0.
class Gathered {
 public:
  enum class Rows { fitted, also_candidates };

  /// Collective over the team. `markers` are usable, and ascend.
  Gathered(const Design& from, std::span<const Index> markers, Rows rows, Index threads);
  /// The same for any markers, as a trait sees them.
  Gathered(const Genotypes& from, std::span<const Index> markers, const Trait& trait);

  const Design& design() const { return design_; }

 private:
  Genotypes genotypes_;
  Design design_;
};

}  // namespace winnow
