#include "engine/data/design_algebra.hpp"

#include <numeric>
#include <utility>

#include "engine/parallel/ledger.hpp"
#include "engine/parallel/threads.hpp"
#include "kernels/indexing.hpp"
#include "kernels/short_dots.hpp"

namespace winnow {
namespace {

constexpr Index lent_bytes = Index{8} << 20;
constexpr Index markers_at_once = 2048;

}  // namespace

DesignAlgebra::DesignAlgebra(const Design& design, Index threads)
    : design_(design),
      threads_(threads),
      columns_(design.genotypes().columns->algebra(design.rows(), design.means(), threads)),
      lent_(design, lent_bytes),
      shared_(design, *columns_, design.genotypes().columns->samples()),
      dealt_(design.shard()) {}

void DesignAlgebra::reunite(Residual& residual) const {
  if (std::exchange(residual.unprojected.is_divided, false))
    design_.genotypes().columns->samples().share(residual.unprojected.values);
}

void DesignAlgebra::gram(std::span<const Index> rows, std::span<const Index> markers,
                         std::span<double> out) {
  const Timed timed(Phase::scoring);
  dealt_.deal(markers, rows.size(), out);
  const std::span columns = lent_.fetch(rows);
  for (Index row = 0; row < rows.size(); ++row) {
    if (design_.is_weighted()) {
      weighted_products(columns[row], dealt_.own_values(row));
    } else {
      columns_->gram(columns[row].centred, dealt_.own_slots(), dealt_.own_values(row));
    }
    scale_and_project(columns[row].scale, columns[row].loadings, dealt_.own_values(row));
  }
  dealt_.exchange();
}

void DesignAlgebra::gram(std::span<const Index> markers, std::span<double> out) {
  for (Index first = 0; first < markers.size(); first += LentColumns::most_at_once) {
    const Index count = std::min(LentColumns::most_at_once, markers.size() - first);
    gram(markers.subspan(first, count), markers,
         out.subspan(first * markers.size(), count * markers.size()));
  }
}

void DesignAlgebra::weighted_squares(const RowVector& weights, std::span<const Index> markers,
                                     std::span<double> out) {
  const Timed timed(Phase::scoring);
  dealt_.deal(markers, 1, out);
  double* values = dealt_.own_values(0);
  columns_->squares(weights, Precision::sampling, design_.means(), dealt_.own_slots(), values);
  for (const Index slot : dealt_.own_slots())
    *values++ *= design_.scales()[slot] * design_.scales()[slot];
  dealt_.exchange();
}

void DesignAlgebra::weighted_products(const DesignColumn& column, double* out) {
  scratch_.values.assign(padded_rows(design_.genotypes().columns->rows()), 0);
  const ColumnStep step{column.centred, -1};
  columns_->subtract({&step, 1}, scratch_);
  design_.weigh(scratch_, scratch_);
  // A heavy record would leave the others few of the 24 bits, and the projection cancels its own.
  const Precision precision = design_.largest_weight() > 16 ? Precision::full : Precision::sampling;
  columns_->score(scratch_, precision, dealt_.own_slots(), out);
}

void DesignAlgebra::subtract(std::span<const Effect> changes, Residual& residual) {
  if (changes.empty()) return;
  if (changes.size() > steps_.size()) return shared_.subtract(changes, residual);
  const Timed timed(Phase::updating);
  columns_->subtract(begin_update(changes, residual), residual.unprojected);
}

void DesignAlgebra::subtract_and_score(std::span<const Effect> changes, Residual& residual,
                                       std::span<const Index> markers, std::span<double> out) {
  const Timed timed(Phase::scoring);
  dealt_.deal(markers, 1, out);
  subtract_and_score_own(changes, residual, 0);
  dealt_.exchange();
}

void DesignAlgebra::subtract_and_score(std::span<const std::vector<Effect>> changes,
                                       std::span<Residual> residuals,
                                       std::span<const Index> markers, std::span<double> out) {
  const Timed timed(Phase::scoring);
  dealt_.deal(markers, residuals.size(), out);
  for (Index row = 0; row < residuals.size(); ++row)
    subtract_and_score_own(changes[row], residuals[row], row);
  dealt_.exchange();
}

void DesignAlgebra::subtract_and_score_own(std::span<const Effect> changes, Residual& residual,
                                           Index row) {
  if (changes.size() > steps_.size() || design_.is_weighted()) {
    subtract(std::exchange(changes, {}), residual);
  }
  if (design_.is_weighted()) design_.weigh(residual.unprojected, scratch_);
  columns_->subtract_and_score(begin_update(changes, residual),
                               design_.is_weighted() ? scratch_ : residual.unprojected,
                               dealt_.own_slots(), dealt_.own_values(row));
  scale_and_project(1, residual.coordinates.data(), dealt_.own_values(row));
}

void DesignAlgebra::score(const Residual& residual, std::span<const Index> markers,
                          Precision precision, std::span<double> out) {
  const Timed timed(Phase::scoring);
  if (design_.is_weighted()) design_.weigh(residual.unprojected, scratch_);
  for (Index first = 0; first < markers.size(); first += markers_at_once) {
    const Index count = std::min(markers_at_once, markers.size() - first);
    dealt_.deal(markers.subspan(first, count), 1, out.subspan(first, count));
    columns_->score(design_.is_weighted() ? scratch_ : residual.unprojected, precision,
                    dealt_.own_slots(), dealt_.own_values(0));
    scale_and_project(1, residual.coordinates.data(), dealt_.own_values(0));
    dealt_.exchange();
  }
}

std::vector<double> DesignAlgebra::score_all(const Residual& residual, Precision precision) {
  std::vector<double> scores(design_.shard().markers());
  std::vector<Index> markers;
  for (Index first = 0; first < scores.size(); first += markers_at_once) {
    markers.resize(std::min(markers_at_once, scores.size() - first));
    std::ranges::iota(markers, first);
    score(residual, markers, precision, {&scores[first], markers.size()});
  }
  return scores;
}

std::span<const ColumnStep> DesignAlgebra::begin_update(std::span<const Effect> changes,
                                                        Residual& residual) {
  std::array<Index, LentColumns::most_at_once> markers{};
  std::ranges::transform(changes, markers.begin(), &Effect::marker);
  const auto columns = lent_.fetch({markers.data(), changes.size()});
  for (Index at = 0; at < changes.size(); ++at) {
    steps_[at] = {columns[at].centred, changes[at].value * columns[at].scale};
    for (Index covariate = 0; covariate < residual.coordinates.size(); ++covariate) {
      residual.coordinates[covariate] -= changes[at].value * columns[at].loadings[covariate];
    }
  }
  return {steps_.data(), changes.size()};
}

void DesignAlgebra::scale_and_project(double scale, const double* coordinates,
                                      double* values) const {
  const std::span slots = dealt_.own_slots();
  kernels::for_each_indexed(slots, [=, scales = design_.scales().data()](Index at, Index slot) {
    values[at] *= scale * scales[slot];
  });
  const Index covariates = design_.covariates().size();
  if (covariates == 0) return;
  const Index threads = threads_worth(slots.size() * covariates * sizeof(double), threads_);
  split_over_threads(slots.size(), threads, [&](Index first, Index last) {
    kernels::subtract_short_dots(design_.loadings(0), {coordinates, covariates},
                                 slots.subspan(first, last - first), values + first);
  });
}

}  // namespace winnow
