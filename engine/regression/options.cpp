#include "engine/regression/options.hpp"

namespace winnow {

const std::vector<RegressionModel>& regression_models() {
  using enum RegressionModel::Kind;
  constexpr auto groups = RegressionModel::Rest::groups;
  static const std::vector<RegressionModel> all{
      {.name = "ols", .kind = least_squares},
      {.name = "stepwise", .kind = stepwise},
      {.name = "ridge", .alpha = 0},
      {.name = "lasso", .fits_jointly = true},
      {.name = "elastic-net", .alpha = 0.5, .takes_alpha = true},
      {.name = "adaptive-lasso", .is_adaptive = true},
      {.name = "group-lasso", .rest = groups, .alpha = 0, .fits_jointly = true},
      {.name = "sparse-group-lasso",
       .rest = groups,
       .alpha = 0.5,
       .takes_alpha = true,
       .fits_jointly = true}};
  return all;
}

}  // namespace winnow
