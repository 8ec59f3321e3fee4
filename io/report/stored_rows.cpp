#include "io/report/stored_rows.hpp"

#include <algorithm>
#include <cmath>

namespace winnow {

StoredRows::StoredRows(const Hdf5& result, const std::string& table) {
  if (!result.has_child(table)) return;
  source_ = std::make_shared<Source>(Source{result.child(table)});
  size_ = dataset("row").size();
}

const Hdf5& StoredRows::dataset(const std::string& column) const {
  if (!source_->datasets.contains(column))
    source_->datasets.emplace(column, source_->group.child(column));
  return source_->datasets.at(column);
}

StoredRows StoredRows::part(Index first, Index size) const {
  StoredRows some = *this;
  some.first_ += first;
  some.size_ = first < size_ ? size : 0;
  return some;
}

std::string StoredRows::first_of(std::initializer_list<const char*> columns) const {
  const auto* found =
      std::ranges::find_if(columns, [this](const char* column) { return has(column); });
  return found == columns.end() ? "" : *found;
}

std::vector<double> StoredRows::numbers(const std::string& column) const {
  return has(column) ? dataset(column).read<double>(first_, size_)
                     : std::vector<double>(size_, NAN);
}

std::vector<std::string> StoredRows::texts(const std::string& column) const {
  return has(column) ? dataset(column).read<std::string>(first_, size_)
                     : std::vector<std::string>(size_);
}

double StoredRows::number(const std::string& column, Index at) const {
  return at < size_ ? row(at).numbers(column)[0] : NAN;
}

std::string StoredRows::text(const std::string& column, Index at) const {
  return at < size_ ? row(at).texts(column)[0] : "";
}

std::vector<StoredRows> StoredRows::runs(const std::string& column) const {
  std::vector<StoredRows> all;
  for (Index first = 0, length = 1; first < size_; first += length) {
    const std::string value = text(column, first);
    const auto is_in_run = [&](Index at) { return at < size_ && text(column, at) == value; };
    if (!is_in_run(first + length - 1) || is_in_run(first + length)) {
      Index beyond = size_ - first;
      for (length = 1; length < beyond;) {
        const Index middle = (length + beyond) / 2;
        is_in_run(first + middle) ? length = middle + 1 : beyond = middle;
      }
    }
    all.push_back(part(first, length));
  }
  return all;
}

StoredRows StoredRows::where(const std::string& column, std::string_view text) const {
  const std::vector<std::string> all = texts(column);
  return row(std::ranges::find(all, text) - all.begin());
}

}  // namespace winnow
