#include "io/input/stored_result.hpp"

#include <algorithm>

#include "io/disk_file.hpp"
#include "io/result_format.hpp"

namespace winnow {

Hdf5 open_result(const std::string& path) {
  readable_path(path);
  if (!Hdf5::is_hdf5(path)) {
    throw InputError(
        "{} is not a winnow result: it is not an HDF5 file; name the PREFIX.h5 that winnow wrote",
        path);
  }
  Hdf5 file = Hdf5::open(path);
  if (!file.has_attribute("format") || file.text("format") != result_format) {
    throw InputError(
        "{} is an HDF5 file, but not a winnow result; name the PREFIX.h5 that winnow wrote", path);
  }
  if (file.number("format_version") > result_format_version) {
    throw InputError(
        "{} has format version {}, from a newer winnow, and this one reads up to {}; upgrade "
        "winnow",
        path, file.number("format_version"), result_format_version);
  }
  return file;
}

MarkerTable stored_markers(const Hdf5& result) {
  MarkerTable markers;
  if (!result.has_child("markers")) return markers;
  const std::vector<char> text = result.child("marker_text/bytes").read<char>();
  const char* next = text.data();
  const auto word = [&] {
    const std::string_view taken = next;
    next += taken.size() + 1;
    return taken;
  };
  for (const double position :
       result.child("markers/pos").read<double>(0, std::ranges::count(text, '\0') / 4))
    markers.add({word(), word(), position, word(), word()});
  return markers;
}

void refuse_to_replace_other_results(const std::string& prefix, std::string_view command) {
  std::string earlier;
  try {
    earlier = open_result(prefix + ".h5").child("settings").text("command");
  } catch (const std::runtime_error&) {
    return;
  }
  if (earlier == command) return;
  throw InputError(
      "{0}.h5 is the result of winnow {1}, whose files this would replace; choose another --out "
      "than {0}",
      prefix, earlier);
}

}  // namespace winnow
