#include "engine/data/dense_columns.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/parallel/threads.hpp"
#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"
#include "kernels/limb_vector.hpp"

namespace winnow {
namespace {

bool is_missing(double stored) { return std::isnan(stored); }
bool is_missing(ShortDecimal stored) { return stored == missing_decimal; }

template <class Stored>
class DenseColumns final : public Columns {
 public:
  DenseColumns(Index rows, SharedArray<Stored> stored)
      : rows_(rows), values_(std::move(stored)), complete_(values_.size() / padded_rows(rows)) {
    for (Index slot = 0; slot < complete_.size(); ++slot) {
      complete_[slot] = std::ranges::none_of(std::span(values(slot), rows_),
                                             [](Stored value) { return is_missing(value); });
    }
  }

  Index rows() const override { return rows_; }
  Index column_bytes() const override { return padded_rows(rows_) * sizeof(Stored); }
  void copy_column(Index slot, std::byte* out) const override {
    std::memcpy(out, values(slot), column_bytes());
  }

  std::unique_ptr<Columns> from_copies(std::span<const kernels::Tile> copies,
                                       ColumnUse /*use*/) const override {
    SharedArray<Stored> stored(copies.size_bytes() / sizeof(Stored), {});
    std::copy_n(reinterpret_cast<const Stored*>(copies.data()), stored.size(), stored.data());
    return dense_columns(rows_, std::move(stored));
  }

  void expand(Index slot, double* out) const override {
    kernels::for_each(padded_rows(rows_),
                      [out, from = values(slot)](Index row) { out[row] = value_of(from[row]); });
  }

  ColumnMoments moments(Index slot, const RowSet& rows) const override {
    if constexpr (std::is_same_v<Stored, double>) {
      return moments_of(values(slot), rows);
    } else {
      std::vector<double> column(padded_rows(rows_));
      expand(slot, column.data());
      return moments_of(column.data(), rows);
    }
  }

  std::unique_ptr<ColumnAlgebra> algebra(const RowSet& rows, std::span<const double> means,
                                         Index threads) const override {
    return std::make_unique<Algebra>(*this, rows, means, threads);
  }

 private:
  class Algebra;
  const Stored* values(Index slot) const { return values_.data() + slot * padded_rows(rows_); }

  Index rows_;
  SharedArray<Stored> values_;
  std::vector<bool> complete_;
};

template <class Stored>
class DenseColumns<Stored>::Algebra final : public ColumnAlgebra {
 public:
  Algebra(const DenseColumns& columns, const RowSet& rows, std::span<const double> means,
          Index threads)
      : columns_(columns),
        means_(means),
        threads_(threads),
        mask_(rows.ones().values),
        scratch_(mask_.size()),
        ones_(mask_.size(), 1) {}

  void score(const RowVector& vector, Precision precision, std::span<const Index> slots,
             double* out) override {
    multiply(vector.values, precision, slots, out);
  }

  void gram(CentredColumn column, std::span<const Index> slots, double* out) override {
    centre(column, scratch_);
    multiply(scratch_, Precision::full, slots, out);
  }

  void squares(const RowVector& weights, Precision /*precision*/, std::span<const double> means,
               std::span<const Index> slots, double* out) override {
    for (const Index slot : slots) {
      centre({slot, nullptr, means[slot]}, scratch_);
      kernels::multiply(scratch_.data(), scratch_.data(), scratch_);
      *out++ = kernels::dot(scratch_, weights.values.data());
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

  void subtract_rounded(std::span<const ColumnStep> steps, double unit,
                        RowVector& vector) override {
    const std::span values = std::span(vector.values).first(columns_.rows_);
    const Index threads = threads_worth(steps.size() * columns_.column_bytes(), threads_);
    split_over_threads(values.size(), threads, [&](Index first, Index last) {
      const std::span sums = std::span(scratch_).subspan(first, last - first);
      std::ranges::fill(sums, 0);
      double shared = 0;
      for (const ColumnStep& step : steps) shared += add_rounded(step, unit, first, sums);
      for (Index row = first; row < last; ++row)
        values[row] -= (scratch_[row] + shared) * mask_[row];
    });
    vector.largest = kernels::largest_magnitude(values);
  }

 private:
  /// For the rows from `first` on. Returns a term that is still to be added to each.
  double add_rounded(const ColumnStep& step, double unit, Index first,
                     std::span<double> sums) const {
    const Stored* from = columns_.values(step.column.slot) + first;
    const double mean = step.column.mean * one;
    if constexpr (is_decimal) {
      if (columns_.complete_[step.column.slot] && !means_.empty()) {
        // About its own mean a column is whole numbers of 16 bits, whose products with a factor
        // that is rounded so much finer are exact.
        const double fine = unit * 0x1p-16;
        const double factor = kernels::round_to(step.step / one, fine);
        const auto centre = static_cast<std::int32_t>(std::lround(mean));
        kernels::for_each(sums.size(), [=, to = sums.data()](Index at) {
          to[at] += (from[at] - centre) * factor;
        });
        return kernels::round_to((centre - mean) * factor, fine);
      }
    }
    kernels::for_each(sums.size(), [=, to = sums.data(), factor = step.step / one](Index at) {
      to[at] += is_missing(from[at]) ? 0 : kernels::round_to((from[at] - mean) * factor, unit);
    });
    return 0;
  }

  void multiply(std::span<const double> values, Precision precision, std::span<const Index> slots,
                double* out) {
    const std::span operand = values.first(columns_.rows_);
    if (is_decimal) limbs_.assign(values, precision == Precision::full);
    const auto dot = [&](const Stored* column) {
      if constexpr (is_decimal) {
        return limbs_.dot(column);
      } else {
        return kernels::dot(operand, column);
      }
    };
    const double total = dot(ones_.data());
    const Index threads = threads_worth(slots.size() * columns_.column_bytes(), threads_);
    split_over_threads(slots.size(), threads, [&](Index first, Index last) {
      kernels::AlignedVector<double> imputed;
      for (Index at = first; at < last; ++at) {
        const Index slot = slots[at];
        if (columns_.complete_[slot]) {
          out[at] = dot(columns_.values(slot)) / one - means_[slot] * total;
        } else {
          imputed.resize(mask_.size());
          centre({slot, nullptr, means_[slot]}, imputed);
          out[at] = kernels::dot(operand, imputed.data());
        }
      }
    });
  }

  void centre(CentredColumn column, std::span<double> out) const {
    const Stored* values = column.copy == nullptr ? columns_.values(column.slot)
                                                  : reinterpret_cast<const Stored*>(column.copy);
    kernels::for_each(columns_.rows_, [values, to = out.data(), mask = mask_.data(),
                                       mean = column.mean * one](Index row) {
      to[row] = is_missing(values[row]) ? 0 : (values[row] - mean) * (1 / one) * mask[row];
    });
  }

  static constexpr bool is_decimal = std::is_same_v<Stored, ShortDecimal>;
  static constexpr double one = stored_one<Stored>;

  const DenseColumns& columns_;
  std::span<const double> means_;
  Index threads_;
  kernels::AlignedVector<double> mask_;
  kernels::AlignedVector<double> scratch_;
  kernels::AlignedVector<Stored> ones_;
  kernels::LimbVector limbs_;
};

}  // namespace

template <class Stored>
std::unique_ptr<Columns> dense_columns(Index rows, SharedArray<Stored> values) {
  return std::make_unique<DenseColumns<Stored>>(rows, std::move(values));
}

template std::unique_ptr<Columns> dense_columns(Index, SharedArray<double>);
template std::unique_ptr<Columns> dense_columns(Index, SharedArray<ShortDecimal>);

}  // namespace winnow
