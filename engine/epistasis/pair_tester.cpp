#include "engine/epistasis/pair_tester.hpp"

#include "kernels/indexing.hpp"

namespace winnow {

PairTester::PairTester(const Design& design, const Residual& target, std::span<const double> scores)
    : design_(design),
      all_scores_(scores),
      algebra_(design.genotypes().columns->algebra(design.rows(), design.means(), 1)),
      moments_(design, *algebra_),
      target_(target),
      squares_(design.dot(target, target)) {
  if (design.is_weighted()) design.weigh(target.unprojected, target_.unprojected);
  for (Index at = 0; at < design.covariates().size(); ++at) {
    functionals_.push_back(design.rows().spread(design.covariates().functional(at)));
  }
}

void PairTester::aim_at(std::span<const Index> slots) {
  slots_ = slots;
  moments_.aim_at(slots);
  for (auto* values : {&norms_, &scores_, &scales_}) values->clear();
  for (const Index slot : slots) {
    norms_.push_back(design_.norms()[design_.shard().marker(slot)]);
    scores_.push_back(all_scores_[design_.shard().marker(slot)]);
    scales_.push_back(design_.scales()[slot]);
  }
}

void PairTester::score_products(const RowVector& vector, Index first, Precision precision,
                                std::vector<double>& out) {
  out.resize(slots_.size() - first);
  product_.multiply(marker_, vector);
  algebra_->score(product_, precision, slots_.subspan(first), out.data());
  kernels::for_each(
      out.size(), [to = out.data(), scales = &scales_[first]](Index at) { to[at] *= scales[at]; });
}

/// Takes the covariates out of the moments, and out of the products' scores, which are in
/// `effects`.
void PairTester::project(const double* loadings, Index first, Precision precision) {
  for (Index covariate = 0; covariate < functionals_.size(); ++covariate) {
    score_products(functionals_[covariate], first, precision, coordinates_);
    for (Index at = 0; at < coordinates_.size(); ++at) {
      const double own = coordinates_[at];
      const double other = design_.loadings(slots_[first + at])[covariate];
      moments_.uv[at] -= loadings[covariate] * other;
      moments_.uuv[at] -= own * loadings[covariate];
      moments_.uvv[at] -= own * other;
      moments_.uuvv[at] -= own * own;
      results_.effects[at] -= own * target_.coordinates[covariate];
    }
  }
}

const PairTester::Results& PairTester::test(const Design& whole, ColumnAlgebra& of_whole,
                                            Index marker, double score, Index first,
                                            Precision precision) {
  const auto individuals = static_cast<double>(design_.rows().size());
  standardised(whole, of_whole, marker, marker_);
  moments_.compute(whole, marker, marker_, first, precision);
  score_products(target_.unprojected, first, precision, results_.effects);
  const Index count = results_.effects.size();
  results_.shares.resize(count);
  results_.linkages.resize(count);
  // Without weights the intercept has no coordinate. `shares` keeps the least norm that is more
  // than rounding.
  kernels::for_each(
      count, [uv = moments_.uv.data(), uuvv = moments_.uuvv.data(), least = results_.shares.data(),
              per_individual = design_.is_weighted() ? 0 : 1 / individuals](Index at) {
        least[at] = 1e-6 * uuvv[at];
        uuvv[at] -= uv[at] * uv[at] * per_individual;
      });
  project(whole.loadings(marker), first, precision);

  kernels::for_each(
      count, [=, inverse = 1 / whole.norms()[marker], squares = squares_, uv = moments_.uv.data(),
              uz = moments_.uuv.data(), vz = moments_.uvv.data(), zz = moments_.uuvv.data(),
              vv = &norms_[first], vy = &scores_[first], shares = results_.shares.data(),
              effects = results_.effects.data(), linkages = results_.linkages.data()](Index at) {
        // First u is taken out of v, z and the target; then v out of the other two.
        const double v_on_u = uv[at] * inverse;
        const double v_norm = vv[at] - v_on_u * uv[at];
        const double v_score = vy[at] - v_on_u * score;
        const double v_with_z = vz[at] - v_on_u * uz[at];
        const double per_v = 1 / v_norm;
        const double z_norm = zz[at] - uz[at] * uz[at] * inverse - v_with_z * v_with_z * per_v;
        const double z_score = effects[at] - uz[at] * score * inverse - v_with_z * v_score * per_v;
        const double left = squares - score * score * inverse - v_score * v_score * per_v;
        const double effect = z_score / z_norm;
        const double margin = std::min(v_norm - 1e-6 * vv[at], z_norm - shares[at]);
        const double share = std::max(effect * z_score / left, 1e-300);
        shares[at] = std::min(margin, left - 1e-12 * squares) > 0 ? std::min(share, 1 - 1e-15) : 0;
        effects[at] = margin > 0 ? effect : 0;
        linkages[at] = 1 - v_norm / vv[at];
      });
  return results_;
}

}  // namespace winnow
