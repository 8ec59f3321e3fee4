#pragma once

#include <armadillo>
#include <functional>

namespace winnow {

/// Newton's method on differences, for a smooth function of a few numbers near 1 in size. It never
/// rises, and ends when a step gains less than `tolerance`. Returns the least value.
double minimise(const std::function<double(const arma::vec&)>& function, arma::vec& point,
                double tolerance, int most_steps = 200);

}  // namespace winnow
