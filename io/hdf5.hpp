#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// An open HDF5 file, group or dataset. A failed call throws std::runtime_error.
/// Numbers are stored with checksums, and text as UTF-8 of variable length: the netCDF library
/// crashes on text of fixed length.
class Hdf5 {
 public:
  /// Without file locks, which fail on Lustre and some NFS mounts.
  static Hdf5 create(const std::string& path);
  static Hdf5 open(const std::string& path);
  /// Whether the file starts as HDF5 does.
  static bool is_hdf5(const std::string& path);
  Hdf5(const Hdf5& other);
  Hdf5& operator=(const Hdf5&) = delete;
  ~Hdf5();

  /// Writes out all that is buffered. Closing still rewrites the file's end, so it must come before
  /// the file takes its final name.
  void flush() const;

  Hdf5 add_group(const std::string& name) const;
  Hdf5 child(const std::string& name) const;
  std::vector<std::string> children() const;
  bool has_child(const std::string& name) const;
  bool has_attribute(const std::string& name) const;

  void set(const std::string& attribute, const std::string& text) const;
  void set(const std::string& attribute, std::int64_t number) const;
  std::string text(const std::string& attribute) const;
  std::int64_t number(const std::string& attribute) const;

  /// A dataset whose first axis grows by append(), in chunks of about `chunk_rows`.
  /// T is double, std::int64_t, char or const char*.
  template <class T>
  Hdf5 add_dataset(const std::string& name, Index chunk_rows,
                   std::span<const Index> other_axes = {}) const;
  template <class T>
  void append(std::span<const T> values) const;
  /// Over all axes.
  Index size() const;
  bool holds_text() const;
  /// Of a dataset with any axes, the last one fastest.
  std::vector<double> all_numbers() const;
  /// Of a dataset with one axis. T is double, char or std::string.
  template <class T>
  std::vector<T> read(Index first, Index count) const;
  template <class T>
  std::vector<T> read() const {
    return read<T>(0, size());
  }

  /// Both steps at once, for one axis.
  template <class T>
  Hdf5 add_array(const std::string& name, const std::vector<T>& values) const {
    Hdf5 dataset = add_dataset<T>(name, values.size());
    dataset.append(std::span(values));
    return dataset;
  }

  /// netCDF readers such as ArviZ need a dimension scale, in the same group, on every axis.
  void make_scale(const std::string& name) const;
  void attach_scale(const Hdf5& scale, unsigned axis) const;

 private:
  Hdf5(std::int64_t id, std::string path);
  /// Takes over an identifier that the library just returned.
  Hdf5 own(std::int64_t id) const { return {id, path_}; }
  std::int64_t id() const { return id_; }
  Hdf5 transfer_of(Index count) const;
  void check(std::int64_t status) const;
  template <class T>
  Hdf5 type() const;
  template <class T>
  void set_value(const std::string& attribute, T value) const;
  template <class T>
  T value(const std::string& attribute) const;

  std::string path_;
  std::int64_t id_;
};

}  // namespace winnow
