#include <cmath>
#include <map>

#include "engine/data/dense_columns.hpp"
#include "engine/data/packed_columns.hpp"
#include "engine/error.hpp"
#include "io/input/genotype_file.hpp"
#include "io/input/marker_map.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// Tells from all of a table's values how it is coded.
class CodingSurvey {
 public:
  template <class Place>
  void observe(double value, const Place& place) {
    has_two_ = has_two_ || value == 2;
    if (!MissingCodes::is_usual_sentinel(value))
      range_ = {std::min(range_.least, value), std::max(range_.most, value)};
    if (value == 0 || value == 1 || value == 2) return;
    if (MissingCodes::is_usual_sentinel(value)) {
      if (!sentinels_.contains(value)) sentinels_[value] = place();
      return;
    }
    has_negative_ = has_negative_ || value < 0;
    if (others_.size() < 2 && !others_.contains(value)) others_[value] = place();
  }

  /// Whether -9 and -999 mean missing. Throws an InputError where a code is in doubt.
  bool sentinels_are_missing() const {
    if (others_.size() == 1) {
      const double stray = others_.begin()->first;
      if (stray == std::floor(stray) && (stray != -1 || has_two_)) refuse(*others_.begin());
    }
    if (!sentinels_.empty() && has_negative_) refuse(*sentinels_.begin());
    return !sentinels_.empty();
  }

  ValueRange range() const { return range_; }
  bool only_calls(bool sentinels_are_missing) const {
    return others_.empty() && (sentinels_.empty() || sentinels_are_missing);
  }

 private:
  [[noreturn]] static void refuse(const std::pair<const double, std::string>& doubtful) {
    throw InputError(
        "{}: {} could be a value, a slip or a code for a missing call; correct it, or say which "
        "with --missing-call={} or --missing-call=none",
        doubtful.second, doubtful.first, doubtful.first);
  }

  ValueRange range_{HUGE_VAL, -HUGE_VAL};
  bool has_two_ = false;
  bool has_negative_ = false;
  std::map<double, std::string> sentinels_;  ///< each with its first place
  std::map<double, std::string> others_;
};

/// Reads the file twice, first to learn its coding, so that hard calls never become floats.
class GenotypeTable final : public GenotypeFile {
 public:
  GenotypeTable(const std::string& path, const std::string& map_path, MissingCodes missing,
                Log& log)
      : missing_(std::move(missing)) {
    TableReader table(path);
    const IdColumns ids(table);
    columns_ = ids.others();
    if (table.find_column({"pat"}) && table.find_column({"mat"})) {  // as plink --recode A writes
      for (const std::string_view name : {"pat", "mat", "sex", "phenotype"}) {
        std::erase(columns_, table.find_column({name}));
      }
    }
    if (columns_.empty()) {
      throw InputError(
          "{}: found no marker columns; a genotype table has a header, then a row for "
          "each individual with its id and its calls",
          path);
    }
    survey(table, ids);
    files_.push_back({"geno", path, table.checksum()});
    if (sentinels_are_missing_) log.line("{}: read -9 and -999 as missing calls", path);
    place_markers(table.header(), map_path, log);
  }

  bool is_packed() const override { return packed_; }
  bool is_by_marker() const override { return false; }

  LoadedColumns load(const GenotypeSelection& selection, Index threads) const override {
    const Index rows = selection.individuals.size();
    const Index slots = selection.shard.slots();
    if (!packed_) {
      kernels::AlignedVector<double> values(slots * padded_rows(rows));
      read(selection, [&](Index row, auto value_of_slot) {
        for (Index slot = 0; slot < slots; ++slot) {
          values[slot * padded_rows(rows) + row] = value_of_slot(slot);
        }
      });
      return {std::make_unique<DenseColumns>(rows, std::move(values))};
    }
    TileMatrix matrix(rows, slots);
    matrix.clear();
    read(selection, [&](Index row, auto value_of_slot) {
      matrix.set_row(row, [&](Index slot) {
        const double value = value_of_slot(slot);
        return std::isnan(value) ? kernels::missing_code : static_cast<unsigned>(value);
      });
    });
    return {std::make_unique<PackedColumns>(std::move(matrix), selection.use, threads)};
  }

 private:
  static std::string place(const TableReader& table, Index column) {
    return fmt::format("{}: marker {}", table.place(), in_quotes(table.header()[column]));
  }

  /// NaN if missing.
  double value(const TableReader& table, Index column) const {
    const std::string_view field = table.fields()[column];
    if (missing_.match(field)) return NAN;
    const auto number = parse_number(field);
    if (!number) {
      throw InputError(
          "{}: {} is not a number; a genotype table holds allele counts or dosages, "
          "with NA for a missing call",
          place(table, column), in_quotes(field));
    }
    return sentinels_are_missing_ && MissingCodes::is_usual_sentinel(*number) ? NAN : *number;
  }

  void survey(TableReader& table, const IdColumns& ids) {
    roster_ = ids.empty_roster(table);
    CodingSurvey coding;
    while (table.next()) {
      roster_.individuals.push_back(ids.read(table));
      for (const Index column : columns_) {
        const double number = value(table, column);
        if (!std::isnan(number)) coding.observe(number, [&] { return place(table, column); });
      }
    }
    sentinels_are_missing_ = !missing_.were_given() && coding.sentinels_are_missing();
    value_range_ = coding.range();
    packed_ = coding.only_calls(sentinels_are_missing_);
  }

  void place_markers(const std::vector<std::string>& header, const std::string& map_path,
                     Log& log) {
    const MarkerMap map = map_path.empty() ? MarkerMap() : MarkerMap(map_path);
    Index placed = 0;
    for (const Index column : columns_) {
      const Marker marker = map.locate(header[column]);
      markers_.add(marker);
      placed += marker.chromosome.empty() ? 0 : 1;
    }
    if (map_path.empty()) return;
    if (placed == 0) {
      throw InputError("{} places none of the markers of {}, such as {}; name them alike in both",
                       map_path, roster_.path, in_quotes(markers_[0].name));
    }
    files_.push_back({"map", map_path, map.checksum()});
    log.line("{}: places {} of {}", map_path, placed, count_of(columns_.size(), "marker"));
  }

  template <class Store>
  void read(const GenotypeSelection& selection, Store store) const {
    std::vector<Index> columns(selection.shard.slots());
    for (Index slot = 0; slot < columns.size(); ++slot) {
      columns[slot] = columns_[selection.markers[selection.shard.marker(slot)]];
    }
    TableReader table(roster_.path);
    Index row = 0;
    for (Index individual = 0; table.next(); ++individual) {
      if (row == selection.individuals.size() || selection.individuals[row] != individual) continue;
      store(row++, [&](Index slot) { return value(table, columns[slot]); });
    }
    if (table.checksum() != files_[0].checksum) {
      throw InputError("{} changed while it was being read; run again", roster_.path);
    }
  }

  MissingCodes missing_;
  std::vector<Index> columns_;  ///< of each marker
  bool sentinels_are_missing_ = false;
  bool packed_ = true;
};

}  // namespace

std::unique_ptr<GenotypeFile> open_genotype_table(const std::string& path,
                                                  const std::string& map_path,
                                                  const MissingCodes& missing, Log& log) {
  return std::make_unique<GenotypeTable>(path, map_path, missing, log);
}

}  // namespace winnow
