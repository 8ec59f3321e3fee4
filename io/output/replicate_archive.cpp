#include "io/output/replicate_archive.hpp"

#include <utility>

#include <fmt/ranges.h>

namespace winnow {

ReplicateArchive::ReplicateArchive(const std::string& prefix,
                                   std::function<Provenance()> provenance, bool ignores_earlier,
                                   const ResultFiles& files, Log& log)
    : earlier_path_(ignores_earlier ? "" : prefix + ".h5"),
      provenance_(std::move(provenance)),
      files_(files),
      log_(log) {}

std::string ReplicateArchive::identity() const {
  std::map<std::string, std::string> all = provenance_().identity();
  for (const char* name : {"permutations", "replicates", "level", "fdr"}) all.erase(name);
  // Outcomes from another build or processor may differ in their last bits, but not in their
  // meaning.
  all["version"] = WINNOW_VERSION;
  return fmt::format("{}", all);
}

void ReplicateArchive::store(const std::string& job, const Snapshot& outcomes) {
  if (!std::exchange(has_stored_, true))
    files_.file().add_group("replicates").set("identity", identity());
  const Hdf5 group = files_.file().child("replicates").add_group(job);
  for (const auto& [name, values] : outcomes) group.add_array(name, values).make_scale(name);
}

Snapshot ReplicateArchive::recall(const std::string& job) try {
  if (earlier_path_.empty()) return {};
  const Hdf5 all = Hdf5::open(earlier_path_).child("replicates");
  if (all.text("identity") != identity()) {
    log_.line("The replicates of {} are of other inputs or options, and will be replaced",
              std::exchange(earlier_path_, ""));
    return {};
  }
  Snapshot outcomes;
  const Hdf5 group = all.child(job);
  for (const std::string& name : group.children())
    outcomes[name] = group.child(name).read<double>();
  if (!std::exchange(has_recalled_, true))
    log_.line("Taking over the replicates of {}; --restart would repeat them", earlier_path_);
  return outcomes;
} catch (const std::runtime_error&) {
  return {};
}

}  // namespace winnow
