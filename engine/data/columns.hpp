#pragma once

#include <cmath>
#include <memory>

#include "engine/data/sample_shard.hpp"
#include "kernels/packed.hpp"

namespace winnow {

/// A column over a RowSet, its missing calls left out.
struct ColumnMoments {
  Index called = 0;
  double mean = 0;
  double squared_deviations = 0;
  double reach = 0;  ///< a bound on the deviations from the mean
};

/// Of the values in `rows`; NaN is missing.
ColumnMoments moments_of(const double* values, const RowSet& rows);

/// A column and its mean: the one in `slot`, unless `copy` holds another rank's.
struct CentredColumn {
  Index slot = 0;
  const std::byte* copy = nullptr;  ///< from copy_column(), on a 64-byte boundary
  double mean = 0;
};

struct ColumnStep {
  CentredColumn column;
  double step = 0;
};

inline constexpr Index most_rounded_steps = kernels::most_rounded_updates;

/// The power of two that leaves 30 bits for sums of up to `bound`.
inline double rounding_unit(double bound) {
  return std::ldexp(1, std::ilogb(std::max(bound, 1e-250)) - 29);
}

/// Sampling needs products to 24 bits of the vector's largest entry; set-up needs 48.
enum class Precision { sampling, full };

/// Arithmetic on columns that are centred over a RowSet, with missing calls at the mean.
/// Holds scratch memory, so each job's thread needs its own. A product depends on its two
/// operands alone, never on the other slots in the list or on the threads.
class ColumnAlgebra {
 public:
  virtual ~ColumnAlgebra() = default;

  /// `slots` ascend.
  virtual void score(const RowVector& vector, Precision precision, std::span<const Index> slots,
                     double* out) = 0;
  virtual void gram(CentredColumn column, std::span<const Index> slots, double* out) = 0;
  /// The weighted sums of the squares of stored columns, which have these `means`, by slot.
  virtual void squares(const RowVector& weights, Precision precision, std::span<const double> means,
                       std::span<const Index> slots, double* out);
  virtual void subtract(std::span<const ColumnStep> steps, RowVector& vector) = 0;

  /// For at most `most_rounded_steps` stored columns. Each term is rounded to the
  /// `rounding_unit()`, or up to 16 bits finer if the algebra has means, so that parts of a sum add
  /// up to the same bits in any order.
  virtual void subtract_rounded(std::span<const ColumnStep> steps, double unit,
                                RowVector& vector) = 0;

  /// subtract() and score() in turn; a store may do them in one pass.
  virtual void subtract_and_score(std::span<const ColumnStep> steps, RowVector& vector,
                                  std::span<const Index> slots, double* out) {
    subtract(steps, vector);
    score(vector, Precision::sampling, slots, out);
  }
};

/// Columns that are only for prediction can be subtracted, but not scored.
enum class ColumnUse { fitting, prediction };

/// Some markers of some individuals, as read. If ranks divide the rows, a copy holds the own ones,
/// and all else, its algebra too, is collective over them.
class Columns {
 public:
  virtual ~Columns() = default;

  virtual Index rows() const = 0;
  virtual const SampleShard& samples() const;
  /// Of a copy; a multiple of 64.
  virtual Index column_bytes() const = 0;
  virtual void copy_column(Index slot, std::byte* out) const = 0;

  /// Columns of this kind with all rows, from copies that lie one after another.
  virtual std::unique_ptr<Columns> from_copies(std::span<const kernels::Tile> copies,
                                               ColumnUse use) const = 0;
  /// Writes padded_rows() values, with NaN for missing.
  virtual void expand(Index slot, double* out) const = 0;
  /// Whether a column's copy is its Tiles of hard calls.
  virtual bool holds_calls() const { return false; }
  virtual ColumnMoments moments(Index slot, const RowSet& rows) const = 0;
  /// The same for consecutive slots.
  virtual void moments_from(Index first, const RowSet& rows, Index threads,
                            std::span<ColumnMoments> out) const;
  /// Keeps references to `rows` and `means`.
  virtual std::unique_ptr<ColumnAlgebra> algebra(const RowSet& rows, std::span<const double> means,
                                                 Index threads) const = 0;
};

}  // namespace winnow
