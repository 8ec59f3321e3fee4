#include "engine/priors/model.hpp"

namespace winnow {

/// Pairs that a search has picked all look large, so a scale learnt from them would fit noise. It
/// is held where all pairs together would get their share of the variance.
PriorOptions Model::priors_of(const PriorOptions& options, Analyses& analyses, Index part) const {
  PriorOptions own = options.of_part(part, analyses.size());
  const Design& design = analyses[part].design();
  if (part == 0 || scale_for == nullptr || design.genotypes().screened_out == 0) return own;
  const auto [setting, value] = scale_for(own.ratio_before_screening(design));
  if (!own.priors.contains(setting)) own.fixed.insert({setting, {value}});
  return own;
}

Model varying_coefficient_model() {
  return {.name = "varying-coefficient",
          .parameter_names = {},
          .settings = {{"curve_variance"}, {"autocorrelation", 0, 1, Setting::Value::probability}},
          .has_curves = true};
}

const std::vector<Model>& models() {
#define WINNOW_MAKE(function) function(),
  static const std::vector<Model> all{WINNOW_MODELS(WINNOW_MAKE)};
#undef WINNOW_MAKE
  return all;
}

const Model* find_model(std::string_view name) {
  const auto found = std::ranges::find(models(), name, &Model::name);
  return found == models().end() ? nullptr : &*found;
}

}  // namespace winnow
