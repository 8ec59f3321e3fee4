#pragma once

#include <span>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// The values at these places; none if there are no values.
template <class Values>
auto among(const Values& values, std::span<const Index> chosen) {
  std::vector<typename Values::value_type> some(values.empty() ? 0 : chosen.size());
  for (Index at = 0; at < some.size(); ++at) some[at] = values[chosen[at]];
  return some;
}

}  // namespace winnow
