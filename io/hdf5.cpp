#include "io/hdf5.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <stdexcept>

#include <hdf5.h>
#include <hdf5_hl.h>

namespace winnow {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

hid_t file_access() {
  static const hid_t list = [] {
    H5dont_atexit();  // the library's clean-up crashes after a failed write
    H5Eset_auto(H5E_DEFAULT, nullptr, nullptr);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);  // the first with checksums
    return access;
  }();
  return list;
}

/// The innermost, and so most specific, entry of the library's error stack.
std::string last_error() {
  std::string description;
  const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* out) {
    *static_cast<std::string*>(out) = error->desc;
    return 0;
  };
  H5Ewalk(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &description);
  // A failed system call is described at length; its own message is enough.
  constexpr std::string_view lead = "error message = '";
  const Index found = description.find(lead);
  if (found == std::string::npos) return description;
  description.erase(0, found + lead.size());
  return description.substr(0, description.find('\''));
}

/// Frees text that the library has allocated.
std::string take_text(char* text) {
  const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
  return text == nullptr ? "" : text;
}

}  // namespace

Hdf5::Hdf5(std::int64_t id, std::string path) : path_(std::move(path)), id_(id) { check(id); }

Hdf5::Hdf5(const Hdf5& other) : path_(other.path_), id_(other.id_) { H5Iinc_ref(id_); }

Hdf5::~Hdf5() { H5Idec_ref(id_); }

void Hdf5::check(std::int64_t status) const {
  if (status < 0) throw std::runtime_error(path_ + ": " + last_error());
}

Hdf5 Hdf5::create(const std::string& path) {
  const hid_t access = file_access();
  return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), path};
}

Hdf5 Hdf5::open(const std::string& path) {
  const hid_t access = file_access();
  return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), path};
}

bool Hdf5::is_hdf5(const std::string& path) {
  file_access();
  return H5Fis_hdf5(path.c_str()) > 0;
}

bool Hdf5::has_child(const std::string& name) const {
  return H5Lexists(id(), name.c_str(), H5P_DEFAULT) > 0;
}

bool Hdf5::has_attribute(const std::string& name) const {
  return H5Aexists(id(), name.c_str()) > 0;
}

void Hdf5::flush() const { check(H5Fflush(id(), H5F_SCOPE_LOCAL)); }

Hdf5 Hdf5::add_group(const std::string& name) const {
  return own(H5Gcreate(id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

Hdf5 Hdf5::child(const std::string& name) const {
  return own(H5Oopen(id(), name.c_str(), H5P_DEFAULT));
}

std::vector<std::string> Hdf5::children() const {
  std::vector<std::string> names;
  const auto keep = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* out) {
    static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return 0;
  };
  check(H5Literate(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names));
  return names;
}

template <class T>
Hdf5 Hdf5::type() const {
  if constexpr (std::is_pointer_v<T>) {
    Hdf5 text = own(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(text.id(), H5T_VARIABLE));
    check(H5Tset_cset(text.id(), H5T_CSET_UTF8));
    return text;
  }
  if constexpr (std::is_same_v<T, char>) return own(H5Tcopy(H5T_NATIVE_UINT8));
  return own(H5Tcopy(std::is_integral_v<T> ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE));
}

template <class T>
void Hdf5::set_value(const std::string& attribute, T value) const {
  const Hdf5 space = own(H5Screate(H5S_SCALAR));
  const Hdf5 made =
      own(H5Acreate(id(), attribute.c_str(), type<T>().id(), space.id(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(made.id(), type<T>().id(), static_cast<const void*>(&value)));
}

template <class T>
T Hdf5::value(const std::string& attribute) const {
  const Hdf5 found = own(H5Aopen(id(), attribute.c_str(), H5P_DEFAULT));
  check(H5Sget_simple_extent_npoints(own(H5Aget_space(found.id())).id()) == 1 ? 0 : -1);
  T value{};
  check(H5Aread(found.id(), type<T>().id(), static_cast<void*>(&value)));
  return value;
}

void Hdf5::set(const std::string& attribute, const std::string& text) const {
  set_value(attribute, text.c_str());
}

void Hdf5::set(const std::string& attribute, std::int64_t number) const {
  set_value(attribute, number);
}

std::string Hdf5::text(const std::string& attribute) const {
  return take_text(value<char*>(attribute));
}

std::int64_t Hdf5::number(const std::string& attribute) const {
  return value<std::int64_t>(attribute);
}

template <class T>
Hdf5 Hdf5::add_dataset(const std::string& name, Index chunk_rows,
                       std::span<const Index> other_axes) const {
  std::vector<hsize_t> shape{0};
  shape.append_range(other_axes);
  std::vector<hsize_t> limits = shape;
  limits[0] = H5S_UNLIMITED;
  std::vector<hsize_t> chunk = shape;
  chunk[0] = std::clamp<Index>(chunk_rows, 1, Index{1} << 15);
  const auto rank = static_cast<int>(shape.size());
  const Hdf5 space = own(H5Screate_simple(rank, shape.data(), limits.data()));
  const Hdf5 layout = own(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_chunk(layout.id(), rank, chunk.data()));
  if constexpr (!std::is_pointer_v<T>) check(H5Pset_fletcher32(layout.id()));
  return own(H5Dcreate(id(), name.c_str(), type<T>().id(), space.id(), H5P_DEFAULT, layout.id(),
                       H5P_DEFAULT));
}

/// By default the library clears two megabytes for every transfer that converts, as text does.
Hdf5 Hdf5::transfer_of(Index count) const {
  constexpr Index bytes_of_a_reference = 16;
  Hdf5 transfer = own(H5Pcreate(H5P_DATASET_XFER));
  check(H5Pset_buffer(transfer.id(), bytes_of_a_reference * std::min(count, Index{1} << 16),
                      nullptr, nullptr));
  return transfer;
}

template <class T>
void Hdf5::append(std::span<const T> values) const {
  if (values.empty()) return;
  std::array<hsize_t, H5S_MAX_RANK> shape{};
  const int rank = H5Sget_simple_extent_dims(own(H5Dget_space(id())).id(), shape.data(), nullptr);
  check(rank);
  const std::array<hsize_t, H5S_MAX_RANK> start{shape[0]};
  auto added = shape;
  added[0] =
      values.size() / std::accumulate(&shape[1], &shape[rank], hsize_t{1}, std::multiplies{});
  shape[0] += added[0];
  check(H5Dset_extent(id(), shape.data()));
  const Hdf5 place = own(H5Dget_space(id()));
  check(H5Sselect_hyperslab(place.id(), H5S_SELECT_SET, start.data(), nullptr, added.data(),
                            nullptr));
  const Hdf5 source = own(H5Screate_simple(rank, added.data(), nullptr));
  check(H5Dwrite(id(), type<T>().id(), source.id(), place.id(), transfer_of(values.size()).id(),
                 std::as_bytes(values).data()));
  check(H5Dflush(id()));  // closing a dataset would write too, but could not report a failure
}

Index Hdf5::size() const {
  const hssize_t count = H5Sget_simple_extent_npoints(own(H5Dget_space(id())).id());
  check(count);
  return count;
}

bool Hdf5::holds_text() const { return H5Tget_class(own(H5Dget_type(id())).id()) == H5T_STRING; }

std::vector<double> Hdf5::all_numbers() const {
  std::vector<double> values(size());
  check(H5Dread(id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

template <class T>
std::vector<T> Hdf5::read(Index first, Index count) const {
  const Hdf5 place = own(H5Dget_space(id()));
  if (H5Sget_simple_extent_ndims(place.id()) != 1 || first + count > size()) {
    throw std::runtime_error(path_ + ": a dataset has the wrong shape");
  }
  if (count == 0) return {};
  const hsize_t start = first;
  const hsize_t length = count;
  check(H5Sselect_hyperslab(place.id(), H5S_SELECT_SET, &start, nullptr, &length, nullptr));
  const Hdf5 target = own(H5Screate_simple(1, &length, nullptr));
  using Stored = std::conditional_t<std::is_class_v<T>, char*, T>;
  std::vector<Stored> values(count);
  check(H5Dread(id(), type<Stored>().id(), target.id(), place.id(), transfer_of(count).id(),
                static_cast<void*>(values.data())));
  if constexpr (std::is_class_v<T>) {
    std::vector<T> texts(count);
    std::ranges::transform(values, texts.begin(), take_text);
    return texts;
  } else {
    return values;
  }
}

void Hdf5::make_scale(const std::string& name) const { check(H5DSset_scale(id(), name.c_str())); }

void Hdf5::attach_scale(const Hdf5& scale, unsigned axis) const {
  check(H5DSattach_scale(id(), scale.id(), axis));
}

template Hdf5 Hdf5::add_dataset<double>(const std::string&, Index, std::span<const Index>) const;
template Hdf5 Hdf5::add_dataset<std::int64_t>(const std::string&, Index,
                                              std::span<const Index>) const;
template Hdf5 Hdf5::add_dataset<const char*>(const std::string&, Index,
                                             std::span<const Index>) const;
template Hdf5 Hdf5::add_dataset<char>(const std::string&, Index, std::span<const Index>) const;
template std::vector<double> Hdf5::read(Index, Index) const;
template std::vector<char> Hdf5::read(Index, Index) const;
template std::vector<std::string> Hdf5::read(Index, Index) const;
template void Hdf5::append(std::span<const char>) const;
template void Hdf5::append(std::span<const double>) const;
template void Hdf5::append(std::span<const std::int64_t>) const;
template void Hdf5::append(std::span<const char* const>) const;

}  // namespace winnow
