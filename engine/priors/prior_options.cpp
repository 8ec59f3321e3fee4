#include "engine/priors/prior_options.hpp"

namespace winnow {

PriorOptions PriorOptions::of_part(Index part, Index parts) const {
  if (parts == 1) return *this;
  PriorOptions own = *this;
  const double odds = heritability / (1 - heritability) * (part == 0 ? 0.8 : 0.2);
  own.heritability = odds / (1 + odds);
  if (part == 0) return own;
  own.qtl = qtl / 4;
  own.priors = nested(std::string(pair_prefix), priors);
  own.fixed = nested(std::string(pair_prefix), fixed);
  return own;
}

std::vector<double> PriorOptions::prior_of(const std::string& name,
                                           const std::vector<double>& otherwise) const {
  return priors.contains(name) ? priors.at(name) : otherwise;
}

std::vector<double> PriorOptions::value_of(const std::string& name) const {
  return fixed.contains(name) ? fixed.at(name) : std::vector<double>{};
}

BetaPrior PriorOptions::beta(const std::string& name, double included, double excluded) const {
  const std::vector<double> counts = prior_of(name, {included, excluded});
  BetaPrior prior{counts[0], counts[1]};
  for (const double value : value_of(name)) prior.fixed = value;
  return prior;
}

InverseGammaPrior PriorOptions::inverse_gamma(const std::string& name, double shape, double scale,
                                              double unit) const {
  InverseGammaPrior prior{shape, scale};
  if (priors.contains(name)) prior = {priors.at(name)[0], priors.at(name)[1] / unit};
  if (fixed.contains(name)) prior.fixed = fixed.at(name)[0] / unit;
  return prior;
}

InverseGammaPrior PriorOptions::inverse_of_gamma(const std::string& name, double shape,
                                                 double rate) const {
  InverseGammaPrior prior = inverse_gamma(name, shape, rate);
  if (prior.fixed) prior.fixed = 1 / *prior.fixed;
  return prior;
}

}  // namespace winnow
