#include "engine/summaries/p_values.hpp"

#include <algorithm>
#include <numbers>

#include <boost/math/distributions/students_t.hpp>

namespace winnow {
namespace {

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

constexpr double least_direct = 1e-290;

}  // namespace

double log10_p_of_share(double share, double df) {
  if (std::isnan(share)) return NAN;
  share = std::min(share, 1 - 1e-16);
  const double half = df / 2;
  const double p = boost::math::ibetac(0.5, half, share, InDoubles{});
  if (p > least_direct) return std::log10(p);
  // I_x(a, b) = x^a (1 - x)^(b - 1) / (a B(a, b)) * F(1 - b, 1; a + 1; x / (x - 1)), by Pfaff's
  // transformation of DLMF 8.17.8. This far out, each term is below a hundredth of the one before.
  double series = 0;
  double term = 1;
  for (int k = 0; k < 12; ++k) {
    series += term;
    term *= (0.5 + k) / (half + 1 + k) * (share - 1) / share;
  }
  return (half * std::log1p(-share) +
          std::log(series / (std::sqrt(share) * half * boost::math::beta(half, 0.5)))) /
         std::numbers::ln10;
}

double log10_p_of_share(double share, Index columns, double df) {
  if (columns == 1) return log10_p_of_share(share, df);
  const long double p = boost::math::ibetac(static_cast<long double>(columns) / 2, df / 2.0L,
                                            static_cast<long double>(share));
  return std::max(static_cast<double>(std::log10(p)), -4000.0);
}

double log10_p_of_z(double z) {
  const double p = std::erfc(std::abs(z) / std::numbers::sqrt2);
  if (!(p <= least_direct)) return std::log10(p);
  const double x = 1 / (z * z);
  const double series = 1 - x * (1 - 3 * x * (1 - 5 * x * (1 - 7 * x)));
  return (std::log(series * std::sqrt(2 * x / std::numbers::pi)) - z * z / 2) / std::numbers::ln10;
}

double log10_p_of_chi_square(double statistic, Index df) {
  const long double p = boost::math::gamma_q(static_cast<long double>(df) / 2, statistic / 2.0L);
  return std::max(static_cast<double>(std::log10(p)), -4000.0);
}

double genomic_inflation(std::span<double> log10_p) {
  if (log10_p.empty()) return NAN;
  const auto middle = log10_p.begin() + std::ssize(log10_p) / 2;
  std::ranges::nth_element(log10_p, middle);
  return std::pow(
      boost::math::erfc_inv(std::pow(10, std::max(*middle, -300.0))) / boost::math::erfc_inv(0.5),
      2);
}

double share_at(double p, double df) { return boost::math::ibetac_inv(0.5, df / 2, p); }

double t_for_95_percent(double df) { return quantile(boost::math::students_t(df), 0.975); }

}  // namespace winnow
