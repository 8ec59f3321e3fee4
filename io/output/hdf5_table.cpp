#include "io/output/hdf5_table.hpp"

#include <algorithm>
#include <cmath>

namespace winnow {
namespace {

constexpr Index batch = Index{1} << 15;

template <class Cell>
using Stored =
    std::conditional_t<std::is_same_v<Cell, Table::Text>, const char*, typename Cell::result_type>;

template <class Cell>
void append_cells(const Hdf5& dataset, const Cell& cell, Index rows) {
  std::vector<Stored<Cell>> values;
  std::vector<std::string> texts(std::is_pointer_v<Stored<Cell>> ? std::min(batch, rows) : 0);
  for (Index first = 0; first < rows; first += batch) {
    values.resize(std::min(batch, rows - first));
    for (Index at = 0; at < values.size(); ++at) {
      if constexpr (std::is_pointer_v<Stored<Cell>>) {
        values[at] = texts[at].assign(cell(first + at)).c_str();
      } else {
        values[at] = cell(first + at);
      }
    }
    dataset.append<Stored<Cell>>(values);
  }
}

}  // namespace

void Hdf5Table::append(const Table& table) {
  std::vector<Table::Column> columns{{"row", Table::Count([&](Index row) { return rows_ + row; })}};
  columns.append_range(table.columns);
  for (Index index = 0; index < columns.size(); ++index) {
    const auto write = [&]<class Cell>(const Cell& cell) {
      if (index == datasets_.size()) {
        datasets_.push_back(group_.add_dataset<Stored<Cell>>(columns[index].name, table.rows));
        if (index == 0) datasets_[0].make_scale("row");
        if (index > 0) datasets_[index].attach_scale(datasets_[0], 0);
      }
      if constexpr (std::is_same_v<Cell, Table::Real>) {
        if (columns[index].style == Table::Style::power_of_ten) {
          return append_cells(datasets_[index],
                              Cell([&](Index row) { return std::pow(10, cell(row)); }), table.rows);
        }
      }
      append_cells(datasets_[index], cell, table.rows);
    };
    std::visit(write, columns[index].cell);
  }
  rows_ += table.rows;
}

}  // namespace winnow
