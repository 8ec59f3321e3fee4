#include "engine/parallel/job.hpp"

#include <algorithm>

namespace winnow {

void nest(const std::string& prefix, Snapshot part, Snapshot& whole) {
  for (auto& [name, values] : part) whole[prefix + name] = std::move(values);
}

void append(Snapshot more, Snapshot& whole) {
  whole.merge(more);
  for (const auto& [name, values] : more)
    std::ranges::copy(values, std::back_inserter(whole[name]));
}

Snapshot nested(const std::string& prefix, const Snapshot& whole) {
  Snapshot part;
  for (const auto& [name, values] : whole) {
    if (name.starts_with(prefix)) part[name.substr(prefix.size())] = values;
  }
  return part;
}

}  // namespace winnow
