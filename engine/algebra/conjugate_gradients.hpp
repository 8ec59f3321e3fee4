#pragma once

#include <functional>

#include "engine/data/design.hpp"

namespace winnow {

/// With K = X X', right' f(K) right is near the sum of weight * f(eigenvalue) over these nodes.
struct Quadrature {
  Residual solution;
  std::vector<double> eigenvalues;
  std::vector<double> weights;
};

using Score = std::function<std::vector<Effect>(const Residual&)>;         ///< X'r
using Subtract = std::function<void(std::span<const Effect>, Residual&)>;  ///< r -= X b

/// Solves (I + ratio K) x = right, to a relative residual of `tolerance`.
Quadrature conjugate_gradients(const Design& design, const Score& score, const Subtract& subtract,
                               double ratio, const Residual& right, double tolerance);

/// A probe for traces. The signs are the same for every seed: they are a means of integration, not
/// part of a model.
Residual random_signs(const Design& design, Index probe);

}  // namespace winnow
