#include "engine/epistasis/pair_moments.hpp"

#include <algorithm>

#include "kernels/dense.hpp"
#include "kernels/indexing.hpp"

namespace winnow {

using kernels::bit_planes;

void standardised(const Design& design, ColumnAlgebra& algebra, Index slot, RowVector& out) {
  out.values.assign(padded_rows(design.genotypes().columns->rows()), 0);
  const ColumnStep step{{slot, nullptr, design.means()[slot]}, -design.scales()[slot]};
  algebra.subtract({&step, 1}, out);
}

PairMoments::PairMoments(const Design& design, ColumnAlgebra& algebra)
    : design_(design),
      algebra_(algebra),
      counts_(design.genotypes().columns->holds_calls() && !design.is_weighted()),
      words_(kernels::plane_words(design.rows().mask().size())),
      tiles_(design.rows().mask().size()),
      own_planes_(bit_planes * words_) {}

Index PairMoments::best_count() const {
  const Index bytes = counts_ ? 5 * words_ * 8 : 2 * words_ * 64 * sizeof(double);
  return std::clamp<Index>((Index{768} << 10) / bytes, counts_ ? 256 : 32, 2048);
}

PairMoments::Coding PairMoments::split(const Design& design, Index slot, std::uint64_t* planes) {
  design.genotypes().columns->copy_column(slot, reinterpret_cast<std::byte*>(tiles_.data()));
  const double scale = design.scales()[slot];
  Coding coding{.base = -design.means()[slot] * scale,
                .counts = kernels::split_into_planes(tiles_, design.rows().mask().data(), planes)};
  coding.values = {scale, 2 * scale, -coding.base};
  std::ranges::transform(coding.values, coding.squares.begin(),
                         [&](double more) { return more * (2 * coding.base + more); });
  return coding;
}

void PairMoments::aim_at(std::span<const Index> slots) {
  slots_ = slots;
  if (counts_) {
    planes_.resize(slots.size() * own_planes_.size());
    codings_.clear();
    for (const Index slot : slots) {
      codings_.push_back(split(design_, slot, &planes_[codings_.size() * own_planes_.size()]));
    }
    has_missing_ =
        std::ranges::any_of(codings_, [](const Coding& one) { return one.counts[2] > 0; });
    return;
  }
  squares_.resize(slots.size());
  for (Index at = 0; at < slots.size(); ++at) {
    standardised(design_, algebra_, slots[at], squares_[at]);
    squares_[at].multiply(squares_[at], squares_[at]);
  }
}

void PairMoments::compute(const Design& of_u, Index slot, const RowVector& u, Index first,
                          Precision precision) {
  for (auto* sums : {&uv, &uuv, &uvv, &uuvv}) sums->resize(slots_.size() - first);
  if (counts_) return count(of_u, slot, first);
  multiply(u, first, precision);
}

/// A standardised marker sums to 0, and its square to n, which settles the terms with its base.
void PairMoments::count(const Design& of_u, Index slot, Index first) {
  const Coding u = split(of_u, slot, own_planes_.data());
  const Index others = uv.size();
  const bool with_missing = has_missing_ || u.counts[2] > 0;
  shared_.resize(bit_planes * bit_planes * others);
  kernels::count_shared_rows(own_planes_.data(), &planes_[first * own_planes_.size()], others,
                             words_, with_missing, shared_.data());
  const auto sum_up = [&]<Index planes>() {
    kernels::vectorised([&, individuals = static_cast<double>(design_.rows().size())] {
      for (Index at = 0; at < others; ++at) {
        const Coding& v = codings_[first + at];
        std::array<double, 4> sums{0, individuals * v.base, 0, individuals * v.base * v.base};
        for (Index b = 0; b < planes; ++b) {
          double values = u.base * v.counts[b];  // of u, over this plane of v
          double squares = u.base * values;
          for (Index a = 0; a < planes; ++a) {
            values += u.values[a] * shared_[(bit_planes * a + b) * others + at];
            squares += u.squares[a] * shared_[(bit_planes * a + b) * others + at];
          }
          sums = {sums[0] + values * v.values[b], sums[1] + squares * v.values[b],
                  sums[2] + values * v.squares[b], sums[3] + squares * v.squares[b]};
        }
        std::tie(uv[at], uuv[at], uvv[at], uuvv[at]) = std::tuple_cat(sums);
      }
    });
  };
  if (with_missing) return sum_up.operator()<3>();
  sum_up.operator()<2>();
}

void PairMoments::multiply(const RowVector& u, Index first, Precision precision) {
  const std::span slots = slots_.subspan(first);
  weighted_ = u;
  if (design_.is_weighted()) design_.weigh(u, weighted_);
  for (const auto& [with_v, with_square] : {std::pair{&uv, &uvv}, {&uuv, &uuvv}}) {
    algebra_.score(weighted_, precision, slots, with_v->data());
    for (Index at = 0; at < slots.size(); ++at) {
      (*with_v)[at] *= design_.scales()[slots[at]];
      (*with_square)[at] = kernels::dot(weighted_.values, squares_[first + at].values.data());
    }
    weighted_.multiply(weighted_, u);
  }
}

}  // namespace winnow
