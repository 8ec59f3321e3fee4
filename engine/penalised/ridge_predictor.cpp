#include "engine/penalised/ridge_predictor.hpp"

#include "engine/algebra/cholesky.hpp"
#include "kernels/dense.hpp"

namespace winnow {

void RidgePredictor::remember(std::span<const double> effects, const Residual& residual,
                              bool is_new) {
  if (is_new && !last_.effects.empty()) {
    if (differences_.size() == memory) differences_.pop_back();
    kernels::add_scaled(-1, effects.data(), last_.effects);
    last_.residual.add(-1, residual);
    differences_.push_front(std::move(last_));
  }
  last_ = {{effects.begin(), effects.end()}, residual};
}

void RidgePredictor::predict(const Design& design, Loss& loss, double ridge,
                             std::span<double> effects) const {
  Cholesky hessian;
  std::vector<double> products;
  std::vector<double> steps;
  for (const Point& one : differences_) {
    steps.push_back(-design.dot(one.residual, loss.gradient(0)) -
                    ridge * kernels::dot(effects, one.effects.data()));
    const Residual& curved = loss.curved(one.residual, 0);
    products.resize(steps.size());
    for (Index at = 0; at < products.size(); ++at) {
      const Point& other = differences_[at];
      products[at] = design.dot(other.residual, curved) +
                     ridge * kernels::dot(other.effects, one.effects.data());
    }
    hessian.append(products, 1e-9);
  }
  hessian.solve(steps);
  for (Index at = 0; at < steps.size(); ++at)
    kernels::add_scaled(steps[at], differences_[at].effects.data(), effects);
}

}  // namespace winnow
