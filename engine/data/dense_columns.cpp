#include "engine/data/dense_columns.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/dense.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {

class DenseColumns::Algebra final : public ColumnAlgebra {
 public:
  Algebra(const DenseColumns& columns, const RowSet& rows, std::span<const double> means)
      : columns_(columns),
        means_(means),
        mask_(rows.spread(std::vector<double>(rows.size(), 1)).values),
        scratch_(mask_.size()) {}

  void aim_at(const RowVector& vector, Precision /*precision*/) override { aim(vector.values); }

  void aim_at(CentredColumn column) override {
    centre(column, scratch_);
    aim(scratch_);
  }

  void products(std::span<const Index> slots, double* out) const override {
    kernels::AlignedVector<double> imputed;
    for (const Index slot : slots) {
      if (columns_.complete_[slot]) {
        *out++ = kernels::dot(operand_, columns_.values(slot)) - means_[slot] * operand_total_;
      } else {
        imputed.resize(mask_.size());
        centre({columns_.column(slot), means_[slot]}, imputed);
        *out++ = kernels::dot(operand_, imputed.data());
      }
    }
  }

  void subtract(std::span<const ColumnStep> steps, RowVector& vector) override {
    const std::span values = std::span(vector.values).first(columns_.rows_);
    for (const auto& [column, step] : steps) {
      centre(column, scratch_);
      kernels::add_scaled(-step, scratch_.data(), values);
    }
    vector.largest = kernels::largest_magnitude(values);
  }

 private:
  void aim(std::span<const double> values) {
    operand_ = values.first(columns_.rows_);
    operand_total_ = kernels::dot(operand_, mask_.data());
  }

  void centre(CentredColumn column, std::span<double> out) const {
    const auto* values = reinterpret_cast<const double*>(column.bytes);
    kernels::vectorised([&, rows = columns_.rows_, mean = column.mean] {
      for (Index row = 0; row < rows; ++row) {
        const double deviation = (values[row] - mean) * mask_[row];
        out[row] = std::isnan(deviation) ? 0 : deviation;
      }
    });
  }

  const DenseColumns& columns_;
  std::span<const double> means_;
  kernels::AlignedVector<double> mask_;
  kernels::AlignedVector<double> scratch_;
  std::span<const double> operand_;
  double operand_total_ = 0;
};

DenseColumns::DenseColumns(Index rows, kernels::AlignedVector<double> values)
    : rows_(rows), values_(std::move(values)), complete_(values_.size() / padded_rows(rows)) {
  for (Index slot = 0; slot < complete_.size(); ++slot) {
    complete_[slot] = std::ranges::none_of(std::span(this->values(slot), rows_),
                                           [](double value) { return std::isnan(value); });
  }
}

ColumnMoments DenseColumns::moments(Index slot, const RowSet& rows) const {
  ColumnMoments moments;  // Welford's recurrence leaves a constant column exactly constant
  for (const Index row : rows.rows()) {
    const double value = values(slot)[row];
    if (std::isnan(value)) continue;
    const double deviation = value - moments.mean;
    moments.mean += deviation / static_cast<double>(++moments.called);
    moments.squared_deviations += deviation * (value - moments.mean);
  }
  return moments;
}

std::unique_ptr<ColumnAlgebra> DenseColumns::algebra(const RowSet& rows,
                                                     std::span<const double> means) const {
  return std::make_unique<Algebra>(*this, rows, means);
}

}  // namespace winnow
