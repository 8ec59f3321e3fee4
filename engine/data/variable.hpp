#pragma once

#include <string>
#include <vector>

namespace winnow {

/// A column of a trait or covariate table, with one value for each genotyped individual. NaN is
/// missing.
struct Variable {
  std::string name;
  std::vector<double> values;
  std::vector<std::string> levels;  ///< of a factor, sorted; `values` then index them
};

}  // namespace winnow
