#pragma once

#include "engine/error.hpp"
#include "io/hdf5.hpp"
#include "io/input/marker_table.hpp"

namespace winnow {

/// Calls `read`, and turns a failure into an InputError about a damaged file.
template <class Read>
auto reading(const std::string& path, Read read) {
  try {
    return read();
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    const std::string_view cause = error.what();
    throw InputError("{} is truncated or damaged ({}); copy it again, or repeat the run", path,
                     cause.substr(cause.starts_with(path + ": ") ? path.size() + 2 : 0));
  }
}

/// Throws an InputError unless it is a result that this version can read.
Hdf5 open_result(const std::string& path);
/// None if it has no table of markers.
MarkerTable stored_markers(const Hdf5& result);

/// Throws an InputError if the prefix holds the results of another command than this one.
void refuse_to_replace_other_results(const std::string& prefix, std::string_view command);

}  // namespace winnow
