#include "engine/data/packed_columns.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "engine/data/packed_products.hpp"
#include "engine/parallel/ledger.hpp"
#include "engine/parallel/threads.hpp"
#include "kernels/dense.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

using kernels::Tile;

/// Threads divide the panels, and then the columns. A thread keeps the same rows in scores and in
/// updates, so that they stay in its cache.
class PackedAlgebra final : public ColumnAlgebra {
 public:
  PackedAlgebra(const PackedColumns& columns, const RowSet& rows, std::span<const double> means,
                Index threads)
      : columns_(columns),
        rows_(rows),
        means_(means),
        row_parts_(std::min(threads, columns.matrix().panels())),
        shares_(threads, Share{PackedProducts(columns), 0, 0, {}}) {}

  void score(const RowVector& vector, Precision precision, std::span<const Index> slots,
             double* out) override {
    to_precision(vector, precision, {out, slots.size()},
                 [&](auto values, double largest, double* to) {
                   return score_rounded(values, largest, slots, to);
                 });
  }

  void gram(CentredColumn column, std::span<const Index> slots, double* out) override {
    const Split split =
        multiply(kernels::Part::codes, slots, std::min(row_parts_, threads_for(slots)),
                 [=, mask = rows_.mask().data()](Share& share) {
                   share.total = 0;
                   share.products.aim_at(column, mask);
                 });
    const double mean = column.mean;
    centre(split, slots, {1, mean, 0}, mean * static_cast<double>(rows_.size()), out,
           [=](std::int64_t sum) {
             const auto both_missing = static_cast<std::int32_t>(sum >> kernels::missing_shift);
             const auto calls =
                 static_cast<std::int32_t>(sum & ((1 << kernels::missing_shift) - 1));
             return calls + mean * both_missing;
           });
  }

  void squares(const RowVector& weights, Precision precision, std::span<const double> /*means*/,
               std::span<const Index> slots, double* out) override {
    to_precision(weights, precision, {out, slots.size()},
                 [&](auto values, double largest, double* to) {
                   return squares_rounded(values, largest, slots, to);
                 });
  }

  void subtract(std::span<const ColumnStep> steps, RowVector& vector) override {
    update_panels(subtraction(steps, vector));
    settle(vector);
  }

  void subtract_rounded(std::span<const ColumnStep> steps, double unit,
                        RowVector& vector) override {
    update_panels([=, this, values = vector.values.data()](Index panel, Share& share) {
      const TileMatrix& matrix = columns_.matrix();
      const Index tiles = matrix.panel_tiles(panel);
      std::array<kernels::RoundedUpdate, most_rounded_steps> updates;
      kernels::vectorised([&, start = matrix.part(0, panel).data(), per_unit = 1 / unit] {
        using Reals [[gnu::vector_size(32)]] = double;
        using Words [[gnu::vector_size(32)]] = std::int64_t;
        using Units [[gnu::vector_size(16)]] = std::int32_t;
        for (Index at = 0; at < steps.size(); ++at) {
          const double mean = steps[at].column.mean;
          const Reals shifted =
              (Reals{0, 1, 2, mean} - mean) * (steps[at].step * per_unit) + 0x1.8p52;
          const Units units = __builtin_convertvector(reinterpret_cast<Words>(shifted), Units);
          updates[at].column = start + steps[at].column.slot * tiles;
          std::memcpy(updates[at].units_of_code.data(), &units, sizeof units);
        }
      });
      const Index first = matrix.place(panel);
      const double largest = kernels::packed_kernels().subtract_rounded(
          updates.data(), steps.size(), unit, &rows_.mask()[first], tiles,
          values + first * kernels::tile_rows);
      share.largest = std::max(share.largest, largest);
    });
    settle(vector);
  }

  /// Each panel is rounded straight after its update, so the unit must come from a bound.
  void subtract_and_score(std::span<const ColumnStep> steps, RowVector& vector,
                          std::span<const Index> slots, double* out) override {
    if (steps.empty()) return score(vector, Precision::sampling, slots, out);
    double bound = vector.largest;
    for (const ColumnStep& one : steps) bound += 2 * std::abs(one.step);
    if (threads_for(slots) >= 2 * row_parts_) {  // several threads would update each panel
      update_panels(subtraction(steps, vector));
      score_rounded(vector.values, bound, slots, out);
    } else {
      score_rounded(vector.values, bound, slots, out, subtraction(steps, vector));
    }
    vector.largest = take_largest();
    if (!vector.is_divided) columns_.samples().share(vector.values);
  }

 private:
  struct alignas(sizeof(Tile)) Share {
    PackedProducts products;
    std::int64_t total;
    double largest;
    std::vector<kernels::ColumnUpdate> updates;
  };
  struct Split {
    Index row_parts;
    Index column_parts;
    Index first_slot(Index part, Index slots) const { return slots * part / column_parts; }
  };

  struct Subtraction {
    const PackedAlgebra* algebra;
    std::span<const ColumnStep> steps;
    double* values;
    void operator()(Index panel, Share& share) const {
      algebra->subtract_in(panel, steps, values, share);
    }
  };

  Subtraction subtraction(std::span<const ColumnStep> steps, RowVector& vector) const {
    return {this, steps, vector.values.data()};
  }
  Index first_panel(Index part, Index parts) const {
    return columns_.matrix().panels() * part / parts;
  }
  Index threads_for(std::span<const Index> slots) const {
    return threads_worth(slots.size() * columns_.column_bytes(), shares_.size());
  }

  Split split_of(std::span<const Index> slots, Index row_parts) const {
    return {row_parts, std::max<Index>(1, threads_for(slots) / row_parts)};
  }

  /// After multiply(): visits the share that holds each slot's sums, with the slot's place there
  /// and in the list.
  template <class Visit>
  void for_each_product(Split split, std::span<const Index> slots, Visit visit) const {
    for (Index part = 0; part < split.column_parts; ++part) {
      const Index first = split.first_slot(part, slots.size());
      for (Index place = first; place < split.first_slot(part + 1, slots.size()); ++place)
        visit(shares_[part * split.row_parts].products, place - first, place);
    }
  }

  template <class Update>
  void update_panels(Update update) {
    in_parallel(row_parts_, [=, this](Index part) {
      for (Index panel = first_panel(part, row_parts_); panel < first_panel(part + 1, row_parts_);
           ++panel) {
        update(panel, shares_[part]);
      }
    });
  }

  void settle(RowVector& vector) {
    vector.largest = take_largest();
    columns_.samples().settle(vector);
  }

  void subtract_in(Index panel, std::span<const ColumnStep> steps, double* values,
                   Share& share) const {
    const Timed timed(Phase::updating);
    share.updates.resize(steps.size());
    std::ranges::transform(steps, share.updates.begin(), [&](const ColumnStep& one) {
      const double mean = one.column.mean;
      return kernels::ColumnUpdate{
          columns_.part(one.column, panel).data(),
          {-mean * one.step, (1 - mean) * one.step, (2 - mean) * one.step, 0}};
    });
    const Index first = columns_.matrix().place(panel);
    const double largest = kernels::packed_kernels().subtract(
        share.updates.data(), steps.size(), &rows_.mask()[first],
        columns_.matrix().panel_tiles(panel), values + first * kernels::tile_rows);
    share.largest = std::max(share.largest, largest);
  }

  double take_largest() {
    double largest = 0;
    for (Index part = 0; part < row_parts_; ++part) {
      largest = std::max(largest, std::exchange(shares_[part].largest, 0));
    }
    return largest;
  }

  /// Leaves the sums of each part of the columns in the first of its shares, and the operand's
  /// total in the first of all.
  template <class Aim>
  Split multiply(kernels::Part part, std::span<const Index> slots, Index row_parts, Aim aim) {
    const Split split = split_of(slots, row_parts);
    in_parallel(row_parts * split.column_parts, [=, this](Index index) {
      const Index row_part = index % row_parts;
      const Index first = split.first_slot(index / row_parts, slots.size());
      const Index last = split.first_slot(index / row_parts + 1, slots.size());
      Share& share = shares_[index];
      share.products.take_panels(first_panel(row_part, row_parts),
                                 first_panel(row_part + 1, row_parts));
      aim(share);
      share.products.multiply(part, slots.subspan(first, last - first));
    });
    for (Index index = 0; index < row_parts * split.column_parts; ++index) {
      if (index % row_parts == 0) continue;
      shares_[index - index % row_parts].products.absorb(shares_[index].products);
      if (index < row_parts) shares_[0].total += shares_[index].total;
    }
    if (!columns_.samples().is_whole()) add_other_ranks(split);
    return split;
  }

  /// In one message, of integers that doubles hold exactly. It also carries each rank's largest
  /// entry after an update.
  void add_other_ranks(Split split) {
    const Communicator& group = columns_.samples().group();
    message_.assign(group.size(), 0);
    message_[group.rank()] = take_largest();
    message_.push_back(static_cast<double>(shares_[0].total));
    message_.push_back(columns_.missing().any() ? 1 : 0);
    for (Index part = 0; part < split.column_parts; ++part)
      shares_[part * split.row_parts].products.append_sums(message_, sends_missing_);
    group.sum(message_);
    shares_[0].largest = std::ranges::max(std::span(message_).first(group.size()));
    const double* next = &message_[group.size()];
    shares_[0].total = static_cast<std::int64_t>(*next++);
    const bool has_missing = std::exchange(sends_missing_, *next++ > 0);
    for (Index part = 0; part < split.column_parts; ++part)
      next = shares_[part * split.row_parts].products.take_sums(next, has_missing);
  }

  /// Turns integer sums of codes into products of centred columns.
  template <class MissingValue>
  void centre(Split split, std::span<const Index> slots, std::array<double, 3> plane_weights,
              double operand_total, double* out, MissingValue missing_value) const {
    for (Index part = 0; part < split.column_parts; ++part) {
      const Index first = split.first_slot(part, slots.size());
      const std::span own = slots.subspan(first, split.first_slot(part + 1, slots.size()) - first);
      const PackedProducts& products = shares_[part * split.row_parts].products;
      const std::int32_t* sums = products.sums()->data();
      const std::int64_t* missing_sums = products.missing_sums();
      const double* means = means_.data();
      double* values = out + first;
      kernels::for_each_indexed(own, [=](Index at, Index slot) {
        values[at] = sums[4 * at] * plane_weights[0] + sums[4 * at + 1] * plane_weights[1] +
                     sums[4 * at + 2] * plane_weights[2] - means[slot] * operand_total;
      });
      if (!columns_.may_lack_calls()) continue;
      kernels::for_each_indexed(own, [=](Index at, Index slot) {
        values[at] += (means[slot] - kernels::missing_code) * missing_value(missing_sums[at]);
      });
    }
  }

  /// Returns the unit to which the values were rounded: a power of two, so that sums stay exact.
  template <class Prepare = decltype([](Index /*panel*/, Share& /*share*/) {})>
  double score_rounded(std::span<const double> values, double largest, std::span<const Index> slots,
                       double* out, Prepare prepare = {}) {
    const double unit =
        largest > 0 ? std::ldexp(1, std::ilogb(largest / kernels::fixed_point_limit) + 1) : 1;
    const Split split = multiply(kernels::Part::codes, slots, row_parts_, [=](Share& share) {
      share.total = 0;
      for (Index panel = share.products.first_panel(); panel < share.products.last_panel();
           ++panel) {
        prepare(panel, share);
        share.total += share.products.aim_at(panel, values.data(), 1 / unit);
      }
    });
    const auto value = [=](std::int64_t units) { return unit * static_cast<double>(units); };
    centre(split, slots, {unit, 0x100 * unit, 0x10000 * unit}, value(shares_[0].total), out, value);
    return unit;
  }

  /// For a call c and the mean m, (c - m)^2 = (1 - 2m)(c - m) + m(1 - m) + 2 [c = 2].
  double squares_rounded(std::span<const double> weights, double largest,
                         std::span<const Index> slots, double* out) {
    const double unit = score_rounded(weights, largest, slots, out);
    const std::int64_t total = shares_[0].total;
    const Split split = split_of(slots, row_parts_);
    for_each_product(split, slots, [&](const PackedProducts& products, Index at, Index place) {
      const double mean = means_[slots[place]];
      const std::int64_t missing = columns_.may_lack_calls() ? products.missing_sums()[at] : 0;
      out[place] = (1 - 2 * mean) * out[place] +
                   unit * (mean * (1 - mean) * static_cast<double>(total - missing) -
                           2 * static_cast<double>(missing));
    });
    multiply(kernels::Part::high_bits, slots, row_parts_, [](Share& /*is_aimed*/) {});
    for_each_product(split, slots, [&](const PackedProducts& products, Index at, Index place) {
      const kernels::PlaneSums& sums = products.sums()[at];
      out[place] += 2 * unit * (sums[0] + 0x1p8 * sums[1] + 0x1p16 * sums[2]);
    });
    return unit;
  }

  /// `pass` is linear in the vector that it rounds, so a second one can add what the first lost.
  template <class Pass>
  void to_precision(const RowVector& vector, Precision precision, std::span<double> out,
                    Pass pass) {
    const double unit = pass(std::span(vector.values), vector.largest, out.data());
    if (precision == Precision::sampling) return;
    remainder_.resize(vector.values.size());
    kernels::for_each(remainder_.size(),
                      [=, to = remainder_.data(), from = vector.values.data()](Index row) {
                        to[row] = from[row] - kernels::round_to(from[row], unit);
                      });
    std::vector<double> rest(out.size());
    pass(std::span<const double>(remainder_), unit, rest.data());
    kernels::add_scaled(1, rest.data(), out);
  }

  const PackedColumns& columns_;
  const RowSet& rows_;
  std::span<const double> means_;
  Index row_parts_;
  std::vector<Share> shares_;
  kernels::AlignedVector<double> remainder_;
  std::vector<double> message_;
  bool sends_missing_ = true;  ///< until a message tells that no rank lacks a call
};

constexpr Index code_count = 4;

ColumnMoments moments_of_counts(const double* counts) {
  const auto [zeros, ones, twos] = std::array{
      static_cast<Index>(counts[0]), static_cast<Index>(counts[1]), static_cast<Index>(counts[2])};
  const Index called = zeros + ones + twos;
  if (called == 0) return {};
  const Index sum = ones + 2 * twos;
  const Index squares = ones + 4 * twos;
  const auto per_call = [&](Index total) {
    return static_cast<double>(total) / static_cast<double>(called);
  };
  return {called, per_call(sum), per_call(called * squares - sum * sum),
          1 + std::abs(per_call(sum) - 1)};
}

}  // namespace

std::unique_ptr<Columns> PackedColumns::from_copies(std::span<const Tile> copies,
                                                    ColumnUse use) const {
  TileMatrix matrix(SampleShard(rows()), copies.size() / matrix_.column_tiles());
  kernels::AlignedVector<Tile> column(matrix.column_tiles());
  for (Index slot = 0; slot < matrix.slots(); ++slot) {
    std::copy_n(&copies[slot * matrix_.column_tiles()], matrix_.column_tiles(),
                &column[matrix_.place(0)]);
    samples().share({reinterpret_cast<double*>(column.data()),
                     std::span(column).size_bytes() / sizeof(double)});
    matrix.set_column(slot, column.data());
  }
  return std::make_unique<PackedColumns>(std::move(matrix), use, 1);
}

void PackedColumns::expand(Index slot, double* out) const {
  std::fill_n(out, padded_rows(rows()), 0);
  for (Index panel = 0; panel < matrix_.panels(); ++panel) {
    const kernels::ColumnUpdate update{matrix_.part(slot, panel).data(), {0, -1, -2, NAN}};
    kernels::packed_kernels().subtract(&update, 1, kernels::full_panel.data(),
                                       matrix_.panel_tiles(panel),
                                       out + matrix_.place(panel) * kernels::tile_rows);
  }
  samples().share({out, padded_rows(rows())});
}

void PackedColumns::count_codes(Index slot, const RowSet& rows, double* counts) const {
  for (Index panel = 0; panel < matrix_.panels(); ++panel) {
    const auto more =
        kernels::count_codes(matrix_.part(slot, panel), &rows.mask()[matrix_.place(panel)]);
    for (Index code = 0; code < code_count; ++code) counts[code] += static_cast<double>(more[code]);
  }
}

ColumnMoments PackedColumns::moments(Index slot, const RowSet& rows) const {
  std::array<double, code_count> counts{};
  count_codes(slot, rows, counts.data());
  samples().group().sum(counts);
  return moments_of_counts(counts.data());
}

void PackedColumns::moments_from(Index first, const RowSet& rows, Index threads,
                                 std::span<ColumnMoments> out) const {
  std::vector<double> counts(code_count * out.size());
  split_over_threads(out.size(), threads, [&](Index at, Index last) {
    for (; at < last; ++at) count_codes(first + at, rows, &counts[code_count * at]);
  });
  samples().group().sum(counts);
  for (Index at = 0; at < out.size(); ++at) out[at] = moments_of_counts(&counts[code_count * at]);
}

std::unique_ptr<ColumnAlgebra> PackedColumns::algebra(const RowSet& rows,
                                                      std::span<const double> means,
                                                      Index threads) const {
  return std::make_unique<PackedAlgebra>(*this, rows, means, threads);
}

}  // namespace winnow
