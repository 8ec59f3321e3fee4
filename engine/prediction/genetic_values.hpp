#pragma once

#include "engine/data/shared_update.hpp"

namespace winnow {

/// X b for individuals inside and outside a Design: the stored rows, and then the candidates.
/// Effects are numbered through one Design after another. Holds scratch memory, so each job's
/// thread needs its own. Its sums are collective over the team.
class GeneticValues {
 public:
  GeneticValues(std::span<const Design* const> designs, Index threads);

  /// How many individuals `of(effects, fitted)` must compute.
  Index computed() const { return candidates_.rows() + (fits_all_stored_ ? 0 : stored_.rows()); }

  std::vector<double> of(std::span<const Effect> effects);
  /// The same, but takes the Designs' own values where those are all of the stored rows. Valid
  /// until the next call, while `fitted` lasts.
  std::span<const double> of(std::span<const Effect> effects, const RowVector& fitted);
  /// Without the candidates.
  std::vector<double> of_stored(std::span<const Effect> effects);

 private:
  class Individuals {
   public:
    Individuals(std::span<const Design* const> designs, std::unique_ptr<Columns> Genotypes::* which,
                Index threads);
    Individuals(const Individuals&) = delete;
    Individuals& operator=(const Individuals&) = delete;

    Index rows() const { return rows_.size(); }
    void append(std::span<const Effect> effects, std::vector<double>& values);

   private:
    struct Part {
      Index markers;
      std::unique_ptr<ColumnAlgebra> algebra;
      SharedUpdate update;
    };

    RowSet rows_;
    std::vector<Part> parts_;
  };

  Individuals stored_;
  Individuals candidates_;
  bool fits_all_stored_;
  std::vector<double> latest_;
};

}  // namespace winnow
