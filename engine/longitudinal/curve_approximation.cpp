#include "engine/longitudinal/curve_approximation.hpp"

namespace winnow {
namespace {

std::array<Evidence, 2> as_if_of(std::array<double, 2> variances, Index size) {
  const auto rough = static_cast<double>(size - 2);
  return {Evidence{2, 2 * variances[0]}, Evidence{rough, rough * variances[1]}};
}

}  // namespace

CurveApproximation::CurveApproximation(const CurveNoise& noise, const arma::mat& covariates,
                                       const PriorOptions& priors)
    : noise_(&noise),
      covariates_(covariates.n_cols),
      prior_(priors.inverse_gamma("curve_variance", 0.5, 0.005)),
      columns_(covariates),
      evidence_(covariates_, as_if_of({0.05, 0.05}, noise.size())) {}

void CurveApproximation::take(std::shared_ptr<const CurveNoise::Reduced> reduced) {
  reduced_ = std::move(reduced);
  scores_ = arma::vectorise(reduced_->scores * columns_);
  information_.set_size(scores_.n_elem, scores_.n_elem);
  for (Index curve = 0; curve < curves(); ++curve) compute_information(curve);
}

void CurveApproximation::compute_information(Index curve) {
  const arma::mat packed = reduced_->information *
                           (columns_.head_cols(curve + 1).eval().each_col() % columns_.col(curve));
  for (Index other = 0; other <= curve; ++other) {
    const arma::mat block = noise_->unpack(packed.colptr(other));
    information_(span_of(curve), span_of(other)) = block;
    information_(span_of(other), span_of(curve)) = block;
  }
}

void CurveApproximation::add(const arma::vec& column, std::array<double, 2> variances) {
  columns_.insert_cols(curves(), column);
  evidence_.push_back(as_if_of(variances, noise_->size()));
  scores_ = arma::join_cols(scores_, reduced_->scores * column);
  information_.resize(scores_.n_elem, scores_.n_elem);
  compute_information(curves() - 1);
}

void CurveApproximation::remove(Index curve) {
  const arma::span own = span_of(curve);
  columns_.shed_col(curve);
  evidence_.erase(evidence_.begin() + static_cast<std::ptrdiff_t>(curve));
  scores_.shed_rows(own.a, own.b);
  information_.shed_rows(own.a, own.b);
  information_.shed_cols(own.a, own.b);
}

arma::vec CurveApproximation::precisions() const {
  arma::mat all(noise_->size(), curves());
  for (Index curve = 0; curve < curves(); ++curve) {
    all.col(curve).fill(prior_of(curve, 1).factor(evidence_[curve][1]).mean_inverse);
    all.col(curve).head(2).fill(prior_of(curve, 0).factor(evidence_[curve][0]).mean_inverse);
  }
  return arma::vectorise(all);
}

/// Straight after the curves' update, their expected squares and their entropy leave only a
/// determinant in the bound.
double CurveApproximation::fit() {
  const Index size = noise_->size();
  for (double before = -arma::datum::inf;; before = bound_) {
    const arma::mat root = arma::chol(information_ + arma::diagmat(precisions()));
    const arma::mat inverse = arma::inv(arma::trimatu(root));
    mean_ = inverse * (inverse.t() * scores_);
    bound_ =
        (arma::dot(mean_, scores_) - reduced_->deviance) / 2 - arma::accu(arma::log(root.diag()));
    for (Index curve = 0; curve < curves(); ++curve) {
      for (const Index block : {0, 1}) {
        const VarianceFactor factor = prior_of(curve, block).factor(evidence_[curve][block]);
        bound_ -= evidence_[curve][block].count * factor.mean_log / 2 + factor.divergence;
      }
    }
    if (!(bound_ > before + 0.01)) {
      covariance_ = inverse * inverse.t();
      return bound_;
    }
    const arma::mat squares =
        arma::reshape(arma::square(mean_) + arma::sum(arma::square(inverse), 1), size, curves());
    for (Index curve = 0; curve < curves(); ++curve) {
      evidence_[curve][0].squares = arma::accu(squares.col(curve).head(2));
      evidence_[curve][1].squares = arma::accu(squares.col(curve).tail(size - 2));
    }
  }
}

double CurveApproximation::wald(Index curve) const {
  const arma::vec own = mean_(span_of(curve));
  return arma::dot(own, arma::solve(covariance(curve), own, arma::solve_opts::fast));
}

std::pair<arma::vec, arma::mat> CurveApproximation::evidence(Index curve) const {
  const arma::mat precision = arma::inv_sympd(arma::symmatu(covariance(curve)));
  return {precision * mean_(span_of(curve)),
          precision - arma::diagmat(precisions()(span_of(curve)))};
}

arma::mat CurveApproximation::packed_covariances() const {
  arma::mat all(noise_->upper().n_elem, columns_.n_rows, arma::fill::zeros);
  for (Index curve = 0; curve < curves(); ++curve) {
    arma::mat packed(all.n_rows, curve + 1);
    for (Index other = 0; other <= curve; ++other) {
      const arma::mat block = covariance_(span_of(curve), span_of(other));
      packed.col(other) =
          (block + block.t()).eval().elem(noise_->upper()) / (other == curve ? 2 : 1);
    }
    all += packed * (columns_.head_cols(curve + 1).eval().each_col() % columns_.col(curve)).t();
  }
  return all;
}

arma::mat CurveApproximation::scores() const {
  const arma::mat fitted = means() * columns_.t();
  arma::mat left = reduced_->scores;
  for (Index individual = 0; individual < left.n_cols; ++individual) {
    const double* packed = reduced_->information.colptr(individual);
    for (Index column = 0; column < left.n_rows; ++column) {
      for (Index row = 0; row < column; ++row, ++packed) {
        left.at(row, individual) -= *packed * fitted.at(column, individual);
        left.at(column, individual) -= *packed * fitted.at(row, individual);
      }
      left.at(column, individual) -= *packed++ * fitted.at(column, individual);
    }
  }
  return left.t();
}

}  // namespace winnow
