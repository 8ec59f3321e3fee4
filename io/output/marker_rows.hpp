#pragma once

#include "engine/data/pair_columns.hpp"
#include "engine/data/partition.hpp"
#include "io/input/marker_table.hpp"
#include "io/output/table.hpp"

namespace winnow {

/// Above this squared correlation, the product of two markers may stand for dominance or for a QTL
/// that was not typed.
inline constexpr double close_linkage = 0.2;

/// For a summary of a few pairs, none a neighbour of an earlier one. Adds it to those `shown` if
/// so.
bool is_worth_showing(MarkerPair pair, std::vector<MarkerPair>& shown);

/// Turns the engine's markers, which are in map order, into rows of tables. Those refer to it.
class MarkerRows {
 public:
  MarkerRows(const MarkerTable& markers, const MapOrder& order);

  Marker operator[](Index index) const { return markers_[order_.file_indices[index]]; }
  /// Its position for a summary; NA if it has none.
  std::string position_text(Index index) const;
  std::string_view chromosome_text(Index index) const;

  /// A row for every input marker, in input order, up to "freq".
  Table table(std::string_view trait, std::span<const double> means,
              std::string_view term = "") const;
  /// Its cells, from `value(index)` in map order.
  template <class Cell, class Value>
  Cell cells(const Value& value, Cell::result_type if_filtered_out) const {
    return [=, this](Index row) {
      return index_of_row_[row] == filtered_out ? if_filtered_out : value(index_of_row_[row]);
    };
  }
  Table::Real numbers(std::span<const double> values, double if_filtered_out) const {
    return cells<Table::Real>([=](Index index) { return values[index]; }, if_filtered_out);
  }

  /// Regions, up to "lead_marker"; and what follows their estimates.
  Table region_table(std::string_view trait, const Partition& regions,
                     const std::function<Index(Index)>& lead) const;
  void describe_regions(const Partition& regions, Table& table) const;

  /// Pairs, up to the columns of their estimates.
  Table pair_table(std::string_view trait, Index rows,
                   const std::function<MarkerPair(Index)>& pair) const;
  /// What follows those.
  void describe_pairs(const std::function<MarkerPair(Index)>& pair, const Table::Real& linkage,
                      Table& table) const;

 private:
  static constexpr Index filtered_out = ~Index{0};

  const MarkerTable& markers_;
  const MapOrder& order_;
  std::vector<Index> index_of_row_;
};

}  // namespace winnow
