#include "io/output/archive.hpp"

#include <utility>

#include <fmt/ranges.h>

namespace winnow {

Archive::Archive(Kind kind, std::string earlier_path, std::function<Provenance()> provenance,
                 const ResultFiles& files, Log& log)
    : kind_(kind),
      earlier_path_(std::move(earlier_path)),
      provenance_(std::move(provenance)),
      files_(files),
      log_(log) {}

std::string Archive::identity() const {
  std::map<std::string, std::string> all = provenance_().identity();
  for (const char* name : {"permutations", "replicates", "level", "fdr"}) all.erase(name);
  if (kind_ == Kind::chains) all.erase("iterations");
  // Work of another build or processor may differ in its last bits, but not in its meaning.
  all["version"] = WINNOW_VERSION;
  return fmt::format("{}", all);
}

void Archive::store(const std::string& job, const Snapshot& state, Index steps) {
  if (!std::exchange(has_stored_, true))
    files_.file().add_group(name()).set("identity", identity());
  const Hdf5 group = files_.file().child(name()).add_group(job);
  if (steps > 0) group.set("sweeps", static_cast<std::int64_t>(steps));
  for (const auto& [name, values] : state) group.add_array(name, values).make_scale(name);
}

Snapshot Archive::recall(const std::string& job, Index most_steps) try {
  if (earlier_path_.empty()) return {};
  const Hdf5 all = Hdf5::open(earlier_path_).child(name());
  if (all.text("identity") != identity()) {
    log_.line("The {} of {} are of other inputs or options{}, and will be replaced", name(),
              std::exchange(earlier_path_, ""),
              kind_ == Kind::chains ? " (such as --burn-in)" : "");
    return {};
  }
  Snapshot state;
  const Hdf5 group = all.child(job);
  if (most_steps > 0 && std::cmp_greater(group.number("sweeps"), most_steps)) return {};
  for (const std::string& name : group.children()) state[name] = group.child(name).read<double>();
  if (!std::exchange(has_recalled_, true))
    log_.line("Taking over the {} of {}; --restart would repeat them", name(), earlier_path_);
  return state;
} catch (const std::runtime_error&) {
  return {};
}

}  // namespace winnow
