#pragma once

#include <limits>
#include <unordered_set>

#include "io/text/table_reader.hpp"

namespace winnow {

struct Individual {
  std::string family;
  std::string id;
  Index line = 0;
};

/// The individuals of one file, in its order. Ids are text: 007 is not 7.
struct Roster {
  std::string path;
  bool has_families = false;
  std::vector<Individual> individuals;
  bool is_numbered = false;  ///< then the file has no ids, and these count from 1
  /// The traits that a genotype file carries.
  struct Column {
    std::string name;
    std::vector<std::string> cells{};
  };
  std::vector<Column> columns{};

  Index size() const { return individuals.size(); }
  /// In different families, that is.
  bool repeats_ids() const;
  /// Throws an InputError that names both lines.
  void refuse_duplicates() const;
  /// Takes PLINK's sixth column, in which -9 is missing, and so is 0 beside cases and controls.
  void take_plink_trait(std::vector<std::string> cells);
};

/// Which columns of a table identify its rows: IID and FID, or "id", or else the first.
class IdColumns {
 public:
  explicit IdColumns(const TableReader& table);

  Roster empty_roster(const TableReader& table) const;
  Individual read(const TableReader& table) const;
  Index id() const { return id_; }
  /// Whether no column is named id or IID.
  bool is_guess() const { return is_guess_; }
  /// The other columns that have a name.
  const std::vector<Index>& others() const { return others_; }

 private:
  std::optional<Index> family_;
  Index id_;
  bool is_guess_;
  std::vector<Index> others_;
};

inline constexpr Index unmatched = std::numeric_limits<Index>::max();

/// For each genotyped individual, its row in `other`. Joins on the id where that is unique, else
/// on family and id; letter case counts only where it tells two apart.
/// Throws an InputError if nobody matches.
std::vector<Index> join(const Roster& genotyped, const Roster& other);

/// Reads a list with an id, or a family and an id, on each line; or a table that starts with "id".
Roster read_id_list(LineReader& lines);

}  // namespace winnow
