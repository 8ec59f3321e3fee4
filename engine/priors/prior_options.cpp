#include "engine/priors/prior_options.hpp"

namespace winnow {

std::vector<double> PriorOptions::prior_of(const std::string& name,
                                           const std::vector<double>& otherwise) const {
  return priors.contains(name) ? priors.at(name) : otherwise;
}

std::vector<double> PriorOptions::value_of(const std::string& name) const {
  return fixed.contains(name) ? fixed.at(name) : std::vector<double>{};
}

InverseGammaPrior PriorOptions::inverse_gamma(const std::string& name, double shape, double scale,
                                              double unit) const {
  InverseGammaPrior prior{shape, scale};
  if (priors.contains(name)) prior = {priors.at(name)[0], priors.at(name)[1] / unit};
  if (fixed.contains(name)) prior.fixed = fixed.at(name)[0] / unit;
  return prior;
}

}  // namespace winnow
