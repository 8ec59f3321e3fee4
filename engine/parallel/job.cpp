#include "engine/parallel/job.hpp"

namespace winnow {

void nest(const std::string& prefix, const Snapshot& part, Snapshot& whole) {
  for (const auto& [name, values] : part) whole[prefix + name] = values;
}

Snapshot nested(const std::string& prefix, const Snapshot& whole) {
  Snapshot part;
  for (const auto& [name, values] : whole) {
    if (name.starts_with(prefix)) part[name.substr(prefix.size())] = values;
  }
  return part;
}

}  // namespace winnow
