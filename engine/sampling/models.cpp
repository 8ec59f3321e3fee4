#include "engine/sampling/models.hpp"

#include "engine/priors/spike_slab.hpp"

namespace winnow {

const std::vector<Model>& models() {
  static const std::vector<Model> all{
      {"spike-slab", spike_slab_parameter_names(), [](const Analysis& analysis) {
         return make_spike_slab(SpikeSlabPrior::default_for(analysis.design()), analysis);
       }}};
  return all;
}

}  // namespace winnow
