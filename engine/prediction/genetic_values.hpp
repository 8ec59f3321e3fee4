#pragma once

#include "engine/data/shared_update.hpp"

namespace winnow {

/// X b for individuals inside and outside a Design: the stored rows, and then the candidates.
/// Holds scratch memory, so each job's thread needs its own.
class GeneticValues {
 public:
  GeneticValues(const Design& design, Index threads);

  Index size() const;
  /// How many individuals `of(effects, fitted)` must compute.
  Index computed() const;

  /// Collective over the team.
  std::vector<double> of(std::span<const Effect> effects);
  /// The same, but copies the Design's own values where those are all of the stored rows.
  std::vector<double> of(std::span<const Effect> effects, const RowVector& fitted);

 private:
  class Part {
   public:
    Part(const Design& design, const Columns& columns, Index threads)
        : rows_(RowSet::all(columns.rows())),
          algebra_(columns.algebra(rows_, design.means(), threads)),
          update_(design, *algebra_) {}
    Index size() const { return rows_.size(); }
    void append(std::span<const Effect> effects, std::vector<double>& values);

   private:
    RowSet rows_;
    std::unique_ptr<ColumnAlgebra> algebra_;
    SharedUpdate update_;
  };

  Part stored_;
  std::unique_ptr<Part> candidates_;
  bool fits_all_stored_;
};

}  // namespace winnow
