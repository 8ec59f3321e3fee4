#pragma once

#include "engine/sampling/analysis.hpp"
#include "engine/sampling/gibbs_rule.hpp"

namespace winnow {

/// A prior that `--model` can name.
struct Model {
  std::string name;
  std::vector<std::string> parameter_names;
  std::function<std::unique_ptr<GibbsRule>(const Analysis&)> make_rule;
};

/// The default comes first.
const std::vector<Model>& models();

}  // namespace winnow
