#include "engine/data/rough_products.hpp"

#include <armadillo>
#include <numeric>

#include "engine/data/packed_columns.hpp"
#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

using kernels::max_planes;

/// In single precision.
constexpr double unit_roundoff = 0x1p-24;

double length_of(std::span<const double> values) {
  return std::sqrt(kernels::dot(values, values.data()));
}

class PackedRoughProducts final : public RoughProducts {
 public:
  PackedRoughProducts(const PackedColumns& columns, std::span<const double> means)
      : columns_(columns), matrix_(columns.matrix()), means_(means) {}

  std::vector<double> aim_at(std::span<const RowVector> vectors) override {
    const Index tiles = matrix_.column_tiles();
    planes_.resize(divide_up(vectors.size(), max_planes) * tiles * planes_per_tile);
    units_.clear();
    totals_.clear();
    std::vector<double> errors;
    kernels::AlignedVector<double> bytes(tiles * kernels::tile_rows);
    kernels::AlignedVector<double> rest(bytes.size());
    kernels::AlignedVector<double> joined;
    for (Index at = 0; at < vectors.size(); ++at) {
      const double unit = units_.emplace_back(std::max(vectors[at].largest, 1e-100) / 127);
      if (at % max_planes == 0) joined.assign(bytes.size(), 0);
      kernels::for_each(bytes.size(), [per_unit = 1 / unit, from = vectors[at].values.data(),
                                       to = bytes.data(), left = rest.data()](Index row) {
        to[row] = kernels::round_to(from[row] * per_unit, 1);
        left[row] = from[row] * per_unit - to[row];
      });
      totals_.push_back(kernels::sum(bytes));
      errors.push_back(unit * (length_of(rest) + 4 * unit_roundoff * length_of(bytes)));
      // The three signed bytes of this number become three planes.
      kernels::add_scaled(1 << (at % max_planes * 8), bytes.data(), joined);
      if (at % max_planes + 1 < max_planes && at + 1 < vectors.size()) continue;
      kernels_.quantise(joined.data(), 1, tiles, planes(at / max_planes, 0), nullptr);
    }
    return errors;
  }

  void multiply(MarkerRange range, float* out, Index stride) override {
    slots_.resize(range.size());
    std::ranges::iota(slots_, range.first);
    incomplete_.clear();
    if (columns_.missing().any()) {
      std::ranges::copy_if(slots_, std::back_inserter(incomplete_),
                           [this](Index slot) { return has_missing(slot); });
    }
    for (Index first = 0; first < units_.size(); first += max_planes) {
      const Index count = std::min(max_planes, units_.size() - first);
      run_kernel(kernels::Part::codes, slots_, first / max_planes);
      for (Index plane = 0, vector = first; plane < count; ++plane, ++vector) {
        kernels::for_each(range.size(),
                          [to = out + vector * stride, sums = sums_.data()->data() + plane,
                           means = &means_[range.first], total = totals_[vector],
                           unit = units_[vector]](Index at) {
                            to[at] = static_cast<float>(unit * (sums[4 * at] - means[at] * total));
                          });
      }
      if (!incomplete_.empty()) redo_incomplete(range, first, count, out, stride);
    }
  }

 private:
  static constexpr Index planes_per_tile = kernels::byte_fields * max_planes;

  kernels::Tile* planes(Index triple, Index panel) {
    return &planes_[(triple * matrix_.column_tiles() + matrix_.first_tile(panel)) *
                    planes_per_tile];
  }

  bool has_missing(Index slot) const {
    bool found = false;
    for (Index panel = 0; panel < matrix_.panels(); ++panel)
      found = found || kernels::has_missing(matrix_.part(slot, panel));
    return found;
  }

  void run_kernel(kernels::Part part, std::span<const Index> slots, Index triple) {
    sums_.assign(slots.size() + kernels::dot_overrun, {});
    for (Index panel = 0; panel < matrix_.panels(); ++panel) {
      kernels_.dot({.columns = matrix_.part(0, panel).data(),
                    .tiles = matrix_.panel_tiles(panel),
                    .slots = slots.data(),
                    .count = slots.size(),
                    .part = part,
                    .planes = planes(triple, panel),
                    .plane_count = max_planes,
                    .sums = sums_.data()});
    }
  }

  /// A missing call has counted as its code, and should count as the mean.
  void redo_incomplete(MarkerRange range, Index first, Index count, float* out, Index stride) {
    of_codes_.swap(sums_);
    run_kernel(kernels::Part::missing, incomplete_, first / max_planes);
    for (Index at = 0; at < incomplete_.size(); ++at) {
      const Index place = incomplete_[at] - range.first;
      const double mean = means_[incomplete_[at]];
      for (Index plane = 0, vector = first; plane < count; ++plane, ++vector) {
        const double sum =
            of_codes_[place][plane] + (mean - kernels::missing_code) * sums_[at][plane];
        out[vector * stride + place] =
            static_cast<float>(units_[vector] * (sum - mean * totals_[vector]));
      }
    }
  }

  const PackedColumns& columns_;
  const TileMatrix& matrix_;
  std::span<const double> means_;
  const kernels::PackedKernels& kernels_ = kernels::packed_kernels();
  kernels::AlignedVector<kernels::Tile> planes_;
  std::vector<double> units_;
  std::vector<double> totals_;
  std::vector<Index> slots_;
  std::vector<Index> incomplete_;
  kernels::AlignedVector<kernels::PlaneSums> sums_;
  kernels::AlignedVector<kernels::PlaneSums> of_codes_;
};

class DenseRoughProducts final : public RoughProducts {
 public:
  explicit DenseRoughProducts(const Design& design)
      : design_(design), mask_(design.rows().ones()), column_(mask_.values.size()) {}

  std::vector<double> aim_at(std::span<const RowVector> vectors) override {
    vectors_.set_size(column_.size(), vectors.size());
    std::vector<double> errors;
    for (const RowVector& vector : vectors) {
      std::ranges::copy(vector.values, vectors_.colptr(errors.size()));
      errors.push_back(static_cast<double>(column_.size() + 8) * unit_roundoff *
                       length_of(vector.values));
    }
    return errors;
  }

  void multiply(MarkerRange slots, float* out, Index stride) override {
    columns_.set_size(column_.size(), slots.size());
    for (Index at = 0; at < slots.size(); ++at) {
      design_.genotypes().columns->expand(slots.first + at, column_.data());
      kernels::for_each(column_.size(), [to = columns_.colptr(at), from = column_.data(),
                                         mask = mask_.values.data(),
                                         mean = design_.means()[slots.first + at]](Index row) {
        to[row] = static_cast<float>(std::isnan(from[row]) ? 0 : (from[row] - mean) * mask[row]);
      });
    }
    const arma::fmat products = columns_.t() * vectors_;
    for (Index vector = 0; vector < products.n_cols; ++vector) {
      std::copy_n(products.colptr(vector), slots.size(), out + vector * stride);
    }
  }

 private:
  const Design& design_;
  RowVector mask_;
  kernels::AlignedVector<double> column_;
  arma::fmat vectors_;
  arma::fmat columns_;
};

}  // namespace

std::unique_ptr<RoughProducts> RoughProducts::of(const Design& design) {
  const auto* packed = dynamic_cast<const PackedColumns*>(design.genotypes().columns.get());
  if (packed == nullptr) return std::make_unique<DenseRoughProducts>(design);
  return std::make_unique<PackedRoughProducts>(*packed, design.means());
}

}  // namespace winnow
