#pragma once

#include "engine/data/packed_columns.hpp"

namespace winnow {

/// One thread's share of some products: consecutive panels of some packed columns, times an
/// operand that it prepares for itself. The sums are integers, so shares add up exactly.
class PackedProducts {
 public:
  explicit PackedProducts(const PackedColumns& columns) : columns_(columns) {}

  void take_panels(Index first, Index last);
  Index first_panel() const { return first_panel_; }
  Index last_panel() const { return last_panel_; }

  /// The operand is `values * scale`, rounded. Call for each panel; returns its sum there.
  std::int64_t aim_at(Index panel, const double* values, double scale);
  /// The operand is a masked column: a plane of calls and, where needed, one of missing calls.
  void aim_at(const CentredColumn& column, const kernels::Tile* mask);

  /// Only codes bring the sums over missing calls.
  void multiply(kernels::Part part, std::span<const Index> slots);
  /// Adds another share's sums to this one's.
  void absorb(const PackedProducts& other);

  /// To add other ranks' sums: they leave as doubles, and come back. Returns their end.
  void append_sums(std::vector<double>& message, bool with_missing) const;
  const double* take_sums(const double* message, bool with_missing);

  /// For each slot, its codes times each plane of the operand.
  const kernels::PlaneSums* sums() const { return sums_.data(); }
  /// For each slot, the operand's sum over its missing calls, as the kernels store it in `whole`.
  const std::int64_t* missing_sums() const { return missing_sums_.data(); }

 private:
  kernels::Tile* planes(Index panel);
  std::int32_t* whole(Index panel);
  /// Adds to the arrays, which have room for the kernel's overrun.
  void run_kernel(kernels::Part part, std::span<const Index> slots, kernels::PlaneSums* sums);

  const PackedColumns& columns_;
  const kernels::PackedKernels& kernels_ = kernels::packed_kernels();
  Index first_panel_ = 0;
  Index last_panel_ = 0;
  Index plane_count_ = 0;
  kernels::AlignedVector<kernels::Tile> planes_;
  kernels::AlignedVector<std::int32_t> whole_;

  kernels::AlignedVector<kernels::PlaneSums> sums_;
  kernels::AlignedVector<std::int64_t> missing_sums_;
  std::vector<Index> overflowing_slots_;
  std::vector<kernels::PlaneSums> overflowing_sums_;
};

}  // namespace winnow
