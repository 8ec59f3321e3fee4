#include "engine/regression/criteria.hpp"

#include <boost/math/special_functions/gamma.hpp>

namespace winnow {

double FitSize::criterion(Tuning tuning) const {
  const double misfit = is_likelihood ? deviance : observations * std::log(deviance / observations);
  if (tuning == Tuning::aic) return misfit + 2 * df;
  const double bic = misfit + df * std::log(observations);
  if (tuning == Tuning::bic) return bic;
  using boost::math::lgamma;
  return bic +
         2 * (lgamma(contenders + 1) - lgamma(selected + 1) - lgamma(contenders - selected + 1));
}

}  // namespace winnow
