#pragma once

#include "engine/sampling/fit.hpp"
#include "io/input/input_options.hpp"
#include "io/input/sample_table.hpp"

namespace winnow {

/// The chosen traits and covariates of the genotyped individuals.
class Records {
 public:
  /// Checks that every trait can be fitted, and logs who is dropped from each and why.
  /// Adds the tables that it read to `files`.
  Records(const InputOptions& options, const Roster& genotyped, std::vector<bool> kept,
          std::vector<InputFile>& files, Log& log);

  /// The genotyped individuals that some trait uses, ascending.
  std::span<const Index> individuals() const { return individuals_; }
  std::vector<std::string> trait_names() const;
  /// Its rows index individuals().
  Trait trait(Index index) const;

 private:
  void choose_covariates(const SampleTable& table, const InputOptions& options);
  void choose_traits(const SampleTable& table, const InputOptions& options, Log& log);
  bool has_covariates(Index individual) const;
  bool uses(const Variable& trait, Index individual) const;
  /// A factor becomes one column for each level present but the first.
  std::vector<Covariate> covariate_columns(std::span<const Index> members) const;
  void log_drops(const Variable& trait, const SampleTable& table, Log& log) const;

  std::string trait_path_;
  std::string covariate_path_;
  std::vector<bool> kept_;
  std::vector<Variable> traits_;
  std::vector<Variable> covariates_;
  std::vector<Index> individuals_;
};

}  // namespace winnow
