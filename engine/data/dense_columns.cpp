#include "engine/data/dense_columns.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/parallel/threads.hpp"
#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {

class DenseColumns::Algebra final : public ColumnAlgebra {
 public:
  Algebra(const DenseColumns& columns, const RowSet& rows, std::span<const double> means,
          Index threads)
      : columns_(columns),
        means_(means),
        threads_(threads),
        mask_(rows.ones().values),
        scratch_(mask_.size()) {}

  void score(const RowVector& vector, Precision /*precision*/, std::span<const Index> slots,
             double* out) override {
    multiply(vector.values.data(), slots, out);
  }

  void gram(CentredColumn column, std::span<const Index> slots, double* out) override {
    centre(column, scratch_);
    multiply(scratch_.data(), slots, out);
  }

  void subtract(std::span<const ColumnStep> steps, RowVector& vector) override {
    const std::span values = std::span(vector.values).first(columns_.rows_);
    for (const auto& [column, step] : steps) {
      centre(column, scratch_);
      kernels::add_scaled(-step, scratch_.data(), values);
    }
    vector.largest = kernels::largest_magnitude(values);
  }

  void subtract_rounded(std::span<const ColumnStep> steps, double unit,
                        RowVector& vector) override {
    const std::span values = std::span(vector.values).first(columns_.rows_);
    const Index threads = threads_worth(steps.size() * columns_.column_bytes(), threads_);
    split_over_threads(values.size(), threads, [&](Index first, Index last) {
      double* sums = &scratch_[first];
      std::fill_n(sums, last - first, 0);
      for (const ColumnStep& one : steps) {
        kernels::for_each(
            last - first, [=, from = columns_.values(one.column.slot) + first](Index at) {
              const double term = kernels::round_to((from[at] - one.column.mean) * one.step, unit);
              sums[at] += std::isnan(term) ? 0 : term;
            });
      }
      for (Index row = first; row < last; ++row) values[row] -= scratch_[row] * mask_[row];
    });
    vector.largest = kernels::largest_magnitude(values);
  }

 private:
  void multiply(const double* values, std::span<const Index> slots, double* out) const {
    const std::span operand(values, columns_.rows_);
    const double total = kernels::dot(operand, mask_.data());
    const Index threads = threads_worth(slots.size() * columns_.column_bytes(), threads_);
    split_over_threads(slots.size(), threads, [&](Index first, Index last) {
      kernels::AlignedVector<double> imputed;
      for (Index at = first; at < last; ++at) {
        const Index slot = slots[at];
        if (columns_.complete_[slot]) {
          out[at] = kernels::dot(operand, columns_.values(slot)) - means_[slot] * total;
        } else {
          imputed.resize(mask_.size());
          centre({slot, nullptr, means_[slot]}, imputed);
          out[at] = kernels::dot(operand, imputed.data());
        }
      }
    });
  }

  void centre(CentredColumn column, std::span<double> out) const {
    const double* values = column.copy == nullptr ? columns_.values(column.slot)
                                                  : reinterpret_cast<const double*>(column.copy);
    kernels::vectorised([&, rows = columns_.rows_, mean = column.mean] {
      for (Index row = 0; row < rows; ++row) {
        const double deviation = (values[row] - mean) * mask_[row];
        out[row] = std::isnan(deviation) ? 0 : deviation;
      }
    });
  }

  const DenseColumns& columns_;
  std::span<const double> means_;
  Index threads_;
  kernels::AlignedVector<double> mask_;
  kernels::AlignedVector<double> scratch_;
};

DenseColumns::DenseColumns(Index rows, SharedArray<double> values)
    : rows_(rows), values_(std::move(values)), complete_(values_.size() / padded_rows(rows)) {
  for (Index slot = 0; slot < complete_.size(); ++slot) {
    complete_[slot] = std::ranges::none_of(std::span(this->values(slot), rows_),
                                           [](double value) { return std::isnan(value); });
  }
}

void DenseColumns::copy_column(Index slot, std::byte* out) const {
  std::memcpy(out, values(slot), column_bytes());
}

std::unique_ptr<Columns> DenseColumns::from_copies(std::span<const kernels::Tile> copies,
                                                   ColumnUse /*use*/) const {
  SharedArray<double> values(copies.size_bytes() / sizeof(double), {});
  std::copy_n(reinterpret_cast<const double*>(copies.data()), values.size(), values.data());
  return std::make_unique<DenseColumns>(rows_, std::move(values));
}

void DenseColumns::expand(Index slot, double* out) const {
  std::copy_n(values(slot), padded_rows(rows_), out);
}

std::unique_ptr<ColumnAlgebra> DenseColumns::algebra(const RowSet& rows,
                                                     std::span<const double> means,
                                                     Index threads) const {
  return std::make_unique<Algebra>(*this, rows, means, threads);
}

}  // namespace winnow
