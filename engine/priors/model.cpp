#include "engine/priors/model.hpp"

namespace winnow {

const std::vector<Model>& models() {
  static const std::vector<Model> all{
      spike_slab_model(),         ridge_model(),  lasso_model(), extended_lasso_model(),
      adaptive_shrinkage_model(), bayes_r_model()};
  return all;
}

}  // namespace winnow
