#pragma once

#include <memory>

#include "engine/data/rows.hpp"

namespace winnow {

/// A column over a RowSet, its missing calls left out.
struct ColumnMoments {
  Index called = 0;
  double mean = 0;
  double squared_deviations = 0;
};

/// A stored column, which may be a copy from another rank, and its mean.
struct CentredColumn {
  const std::byte* bytes = nullptr;
  double mean = 0;
};

struct ColumnStep {
  CentredColumn column;
  double step = 0;
};

/// Sampling needs products to 24 bits of the vector's largest entry; set-up needs 48.
enum class Precision { sampling, full };

/// Arithmetic on columns that are centred over a RowSet, with missing calls at the mean.
/// Holds scratch memory, so each job's thread needs its own. A product depends on its two
/// operands alone, never on the other slots in the list.
class ColumnAlgebra {
 public:
  virtual ~ColumnAlgebra() = default;

  /// Sets the other operand of `products`, which must stay unchanged until they are taken.
  virtual void aim_at(const RowVector& vector, Precision precision) = 0;
  virtual void aim_at(CentredColumn column) = 0;
  /// Safe to call from several threads at once.
  virtual void products(std::span<const Index> slots, double* out) const = 0;

  virtual void subtract(std::span<const ColumnStep> steps, RowVector& vector) = 0;
};

/// Some markers of some individuals, as read.
class Columns {
 public:
  virtual ~Columns() = default;

  virtual Index rows() const = 0;
  /// A multiple of 64, as is each column's address.
  virtual Index column_bytes() const = 0;
  virtual const std::byte* column(Index slot) const = 0;

  virtual ColumnMoments moments(Index slot, const RowSet& rows) const = 0;
  /// Keeps references to both arguments.
  virtual std::unique_ptr<ColumnAlgebra> algebra(const RowSet& rows,
                                                 std::span<const double> means) const = 0;
};

}  // namespace winnow
