#pragma once

#include "engine/data/design.hpp"
#include "kernels/bit_planes.hpp"

namespace winnow {

/// For one marker u and each of a list of others v, on the Design's scale but unprojected: the
/// weighted sums of uv, uuv, uvv and uuvv. For hard calls without weights they follow from counts.
class PairMoments {
 public:
  PairMoments(const Design& design, ColumnAlgebra& algebra);

  /// How many others stay in the processor's cache.
  Index best_count() const;
  /// `slots` ascend, and must outlive the calls of compute().
  void aim_at(std::span<const Index> slots);
  /// For the others from `first` on. u is in another Design on the same rows, and has these values.
  void compute(const Design& of_u, Index slot, const RowVector& u, Index first,
               Precision precision);

  std::vector<double> uv;
  std::vector<double> uuv;
  std::vector<double> uvv;
  std::vector<double> uuvv;

 private:
  using ByPlane = std::array<double, kernels::bit_planes>;

  /// A marker's value at code 0, and what each plane adds to it; the same for its square.
  struct Coding {
    double base = 0;
    ByPlane values{};
    ByPlane squares{};
    ByPlane counts{};
  };

  Coding split(const Design& design, Index slot, std::uint64_t* planes);
  void count(const Design& of_u, Index slot, Index first);
  void multiply(const RowVector& u, Index first, Precision precision);

  const Design& design_;
  ColumnAlgebra& algebra_;
  bool counts_;
  Index words_;
  std::span<const Index> slots_;

  kernels::AlignedVector<kernels::Tile> tiles_;
  std::vector<std::uint64_t> own_planes_;
  std::vector<std::uint64_t> planes_;
  std::vector<Coding> codings_;
  bool has_missing_ = false;
  std::vector<double> shared_;

  std::vector<RowVector> squares_;
  RowVector weighted_;
};

/// A usable marker, centred and scaled.
void standardised(const Design& design, ColumnAlgebra& algebra, Index slot, RowVector& out);

}  // namespace winnow
