#include "io/output/checkpoints.hpp"

#include "engine/error.hpp"

namespace winnow {
namespace {

constexpr std::int64_t format_version = 1;
constexpr std::string_view remedy = "add --restart to discard it, or choose another --out";

}  // namespace

Checkpoints::Checkpoints(const std::string& prefix, std::function<Provenance()> provenance,
                         bool discard_earlier)
    : folder_(prefix + ".checkpoint"), provenance_(std::move(provenance)) {
  if (std::filesystem::exists(folder_) && !std::filesystem::is_directory(folder_)) {
    throw InputError("cannot keep checkpoints in {}: it is a file; choose another --out", folder());
  }
  if (discard_earlier) discard();
  for (const auto& path : files(".h5")) resuming_ = !read(path).empty();
}

std::vector<std::filesystem::path> Checkpoints::files(std::string_view ending) const {
  std::vector<std::filesystem::path> paths;
  if (!std::filesystem::exists(folder_)) return paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (entry.path().string().ends_with(ending)) paths.push_back(entry.path());
  }
  return paths;
}

void Checkpoints::store(const std::string& job, const Snapshot& state) const {
  std::filesystem::create_directory(folder_);
  PendingFile pending((folder_ / (job + ".h5")).string());
  write(Hdf5::create(pending.temporary_path()), state);
  pending.commit();
}

void Checkpoints::write(const Hdf5& file, const Snapshot& state) const {
  file.set("format", "winnow-checkpoint");
  file.set("format_version", format_version);
  const Hdf5 group = file.add_group("identity");
  for (const auto& [name, value] : provenance_().identity()) group.set(name, value);
  const Hdf5 arrays = file.add_group("state");
  for (const auto& [name, values] : state) arrays.add_array(name, values);
  file.flush();
}

Snapshot Checkpoints::restore(const std::string& job) const {
  const auto path = folder_ / (job + ".h5");
  return std::filesystem::exists(path) ? read(path) : Snapshot{};
}

Snapshot Checkpoints::read(const std::filesystem::path& path) const try {
  const Hdf5 file = Hdf5::open(path.string());
  if (file.text("format") != "winnow-checkpoint" ||
      file.number("format_version") > format_version) {
    throw InputError("{} is not a checkpoint that this version can read; use a newer winnow, or {}",
                     path.string(), remedy);
  }
  const Hdf5 stored = file.child("identity");
  const auto now = provenance_().identity();
  const auto require_same = [&](const std::string& name) {
    if (stored.text(name) == now.at(name)) return;
    throw InputError(
        "{} holds a checkpoint of another run: its {} was '{}', and is now '{}'; repeat that "
        "command to resume it, {}",
        folder(), name, stored.text(name), now.at(name), remedy);
  };
  for (const char* name : {"command", "inputs"}) require_same(name);  // then all names are in both
  for (const auto& entry : now) require_same(entry.first);

  Snapshot state;
  const Hdf5 arrays = file.child("state");
  for (const std::string& name : arrays.children()) state[name] = arrays.child(name).read<double>();
  return state;
} catch (const InputError&) {
  throw;
} catch (const std::runtime_error& error) {
  throw InputError("damaged checkpoint {}; delete that file to repeat only its job, or {}",
                   error.what(), remedy);
}

void Checkpoints::discard() const {
  for (const std::string_view ending : {".h5", ".h5.partial"}) {
    for (const auto& path : files(ending)) std::filesystem::remove(path);
  }
  std::error_code holds_other_files;
  std::filesystem::remove(folder_, holds_other_files);
}

}  // namespace winnow
