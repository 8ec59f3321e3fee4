#pragma once

#include "io/input/marker_table.hpp"
#include "io/report/stored_rows.hpp"

namespace winnow {

/// One row of the table of significance.
struct StoredClaim {
  std::string trait;
  std::string units;
  std::string method;
  std::string statistic;
  std::string controls;
  double level = 0;
  double threshold = 0;
  Index selected = 0;
  Index replicates = 0;
};

/// A result file, as the report reads it.
class ResultView {
 public:
  explicit ResultView(const Hdf5& file);

  const Hdf5& file() const { return file_; }
  /// Empty if the command has no such option.
  std::string setting(const std::string& name) const;
  const std::string& command() const { return command_; }
  const std::vector<std::string>& traits() const { return traits_; }
  const MarkerTable& markers() const { return markers_; }
  /// Whether several traits or studies were one fit.
  bool is_joint() const;
  bool has_studies() const;

  StoredRows table(const std::string& name) const { return {file_, name}; }
  const StoredRows& rows(const std::string& table, const std::string& trait) const;
  /// Those at the level that was asked for, among them a joint fit's. A scan's may be of one
  /// `term`.
  std::vector<StoredClaim> claims(const std::string& trait, const std::string& term = "") const;
  /// The largest statistic of each permutation behind a claim; or none.
  std::vector<double> null_of(const StoredClaim& claim) const;
  /// Of each chain; none without that parameter.
  std::vector<std::vector<double>> draws(const std::string& parameter,
                                         const std::string& trait) const;

 private:
  Hdf5 file_;
  Hdf5 settings_;
  std::string command_;
  std::vector<std::string> traits_;
  MarkerTable markers_;
  std::vector<StoredClaim> claims_;
  mutable std::map<std::string, std::map<std::string, StoredRows>> rows_;
  mutable std::map<std::string, std::vector<double>> draws_;
};

/// A trait's markers on one term, by the column that tells most.
struct MarkerScores {
  explicit MarkerScores(StoredRows own);
  /// Up to so many, the strongest first. Effects settle ties.
  std::vector<Index> strongest(Index most) const;

  StoredRows rows;
  std::string term;
  std::string column;
  std::vector<double> values;
};

/// The places of the largest magnitudes above 0, in order.
std::vector<Index> largest(std::span<const double> values, Index most);

}  // namespace winnow
