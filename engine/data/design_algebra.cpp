#include "engine/data/design_algebra.hpp"

#include "engine/parallel/threads.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

constexpr Index lent_bytes = Index{8} << 20;

/// Less than this many bytes of columns is not worth waking a thread for.
constexpr Index bytes_per_thread = Index{48} << 10;

/// An inner product too short for BLAS, in four lanes so that it vectorises.
double short_dot(const double* first, const double* second, Index count) {
  std::array<double, 4> lanes{};
  Index at = 0;
  for (; at + lanes.size() <= count; at += lanes.size()) {
    for (Index lane = 0; lane < lanes.size(); ++lane) {
      lanes[lane] += first[at + lane] * second[at + lane];
    }
  }
  double sum = (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
  for (; at < count; ++at) sum += first[at] * second[at];
  return sum;
}

}  // namespace

DesignAlgebra::DesignAlgebra(const Design& design, Index threads)
    : design_(design),
      threads_(threads),
      columns_(design.genotypes().columns->algebra(design.rows(), design.means())),
      lent_(design, lent_bytes) {}

void DesignAlgebra::score(const Residual& residual, std::span<const Index> markers,
                          std::span<double> out) {
  find_own(markers);
  columns_->aim_at(residual.unprojected, Precision::sampling);
  own_products(1, residual.coordinates.data(), out);
  design_.shard().team().sum(out);
}

void DesignAlgebra::gram(std::span<const Index> rows, std::span<const Index> markers,
                         std::span<double> out) {
  find_own(markers);
  std::span<double> left = out;
  for (const DesignColumn& column : lent_.fetch(rows)) {
    columns_->aim_at(column.centred);
    own_products(column.scale, column.loadings, left.first(markers.size()));
    left = left.subspan(markers.size());
  }
  design_.shard().team().sum(out);
}

void DesignAlgebra::subtract(std::span<const Effect> changes, Residual& residual) {
  constexpr Index batch = LentColumns::most_at_once;
  std::array<Index, batch> markers{};
  std::array<ColumnStep, batch> steps;
  for (Index first = 0; first < changes.size(); first += batch) {
    const Index count = std::min(batch, changes.size() - first);
    for (Index at = 0; at < count; ++at) markers[at] = changes[first + at].marker;
    const auto columns = lent_.fetch({markers.data(), count});
    for (Index at = 0; at < count; ++at) {
      const double change = changes[first + at].value;
      steps[at] = {columns[at].centred, change * columns[at].scale};
      for (Index covariate = 0; covariate < residual.coordinates.size(); ++covariate) {
        residual.coordinates[covariate] -= change * columns[at].loadings[covariate];
      }
    }
    columns_->subtract({steps.data(), count}, residual.unprojected);
  }
}

void DesignAlgebra::find_own(std::span<const Index> markers) {
  const Shard& shard = design_.shard();
  slots_ = markers;
  if (shard.is_whole()) return;
  own_slots_.clear();
  own_positions_.clear();
  for (Index at = 0; at < markers.size(); ++at) {
    if (!shard.owns(markers[at])) continue;
    own_slots_.push_back(shard.slot(markers[at]));
    own_positions_.push_back(at);
  }
  own_values_.resize(own_slots_.size());
  slots_ = own_slots_;
}

void DesignAlgebra::own_products(double scale, const double* coordinates, std::span<double> out) {
  const bool whole = design_.shard().is_whole();
  double* values = whole ? out.data() : own_values_.data();
  const Index bytes = slots_.size() * design_.genotypes().columns->column_bytes();
  const Index parts = std::clamp<Index>(bytes / bytes_per_thread, 1, threads_);
  split_over_threads(slots_.size(), parts, [&](Index first, Index last) {
    columns_->products(slots_.subspan(first, last - first), values + first);
    kernels::vectorised([&, scale, covariates = design_.covariates().size()] {
      const double* scales = design_.scales().data();
      for (Index at = first; at < last; ++at) values[at] *= scale * scales[slots_[at]];
      if (covariates == 0) return;
      for (Index at = first; at < last; ++at) {
        values[at] -= short_dot(design_.loadings(slots_[at]), coordinates, covariates);
      }
    });
  });
  if (whole) return;
  std::ranges::fill(out, 0);
  for (Index at = 0; at < slots_.size(); ++at) out[own_positions_[at]] = values[at];
}

}  // namespace winnow
