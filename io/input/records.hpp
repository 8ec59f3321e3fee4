#pragma once

#include "io/input/input_options.hpp"
#include "io/input/make_trait.hpp"
#include "io/input/sample_table.hpp"
#include "io/input/studies.hpp"

namespace winnow {

/// The chosen traits and covariates of the genotyped individuals.
class Records {
 public:
  /// Checks that every trait can be fitted, and logs who is dropped from each and why.
  /// Adds the tables that it read to `files`.
  Records(const InputOptions& options, const Roster& genotyped, std::vector<bool> kept,
          std::vector<InputFile>& files, Log& log);

  /// A trait for each study, under its name. The genotyped individuals are those of all in turn.
  Records(std::span<const Study> studies, std::vector<bool> kept, std::vector<InputFile>& files,
          Log& log);

  /// The genotyped individuals that some trait uses, ascending.
  std::span<const Index> individuals() const { return individuals_; }
  /// The others that pass --keep and --remove.
  std::span<const Index> candidates() const { return candidates_; }

  const std::vector<Variable>& traits() const { return traits_; }
  std::vector<std::string> trait_names() const;
  /// Whether it is one of cases and controls. Its values are then as recorded, the case's the
  /// larger.
  bool is_binary(Index trait) const { return !std::isnan(cases_[trait]); }
  double case_of(Index trait) const { return cases_[trait]; }
  const Predictors& predictors(Index trait) const { return source(trait).predictors; }
  /// False for the individuals of another study.
  bool may_have(Index trait, Index individual) const {
    return individual >= source(trait).first && individual < source(trait).last;
  }
  /// Of the genotyped individuals; null unless the traits are longitudinal.
  const Visits* visits(Index trait) const { return visits_.empty() ? nullptr : &visits_[trait]; }
  /// The column of --leave-out; null without one.
  const Variable* families() const { return families_ ? &*families_ : nullptr; }

  /// The level of --within for each of individuals(); empty without it.
  std::span<const Index> stratum_of() const { return stratum_of_; }
  /// Which genotyped individuals the trait uses.
  std::vector<bool> members(Index trait) const;
  /// Its rows index individuals().
  Trait trait(Index index) const;
  /// A variable of the genotyped individuals, for those of a trait.
  Variable among(const Variable& variable, const Trait& trait) const;
  /// As trait(), without those in one level of `folds`.
  Trait trait_without(Index index, const Variable& folds, Index fold) const;

 private:
  /// What all traits share, unless they are studies or have weights of their own.
  struct Source {
    std::string trait_path;
    Index first = 0;  ///< of its genotyped individuals
    Index last = 0;
    Predictors predictors{};
  };
  const Source& source(Index trait) const { return sources_[sources_.size() == 1 ? 0 : trait]; }

  /// The covariates' table first.
  using Tables = std::vector<const SampleTable*>;

  void list_individuals();
  void choose_roles(const Tables& tables, const InputOptions& options, const Roster& genotyped);
  void choose_covariates(const SampleTable& table, const InputOptions& options);
  void choose_traits(const SampleTable& table, const InputOptions& options, Log& log);
  /// Those that --trait asks for, among the ones that could be.
  std::vector<std::string> chosen_names(const SampleTable& table, std::vector<std::string> offered,
                                        const InputOptions& options, Log& log) const;
  void choose_curves(const SampleTable& table, const InputOptions& options, Log& log);
  void settle_curves(Log& log);
  /// Puts each curve's level and slope in its place.
  void take_two_steps(Log& log);
  void add_strata(const Variable& strata, Log& log);
  void refuse_tiny_strata(const Variable& strata, Index trait) const;
  /// Whether --random, --weights, --leave-out or --within names it.
  bool has_a_role(const std::string& name) const;
  bool has_predictors(Index trait, Index individual) const;
  /// For a joint fit, one for every trait; or for any, if it imputes the others.
  bool has_value(Index trait, Index individual) const;
  bool uses(Index trait, Index individual) const;
  Trait trait_among(Index index, const std::vector<bool>& chosen,
                    const std::string& description) const;
  void log_drops(Index trait, const SampleTable& table, Log& log) const;

  std::vector<Source> sources_;
  std::vector<bool> kept_;
  std::vector<Variable> traits_;
  std::vector<Visits> visits_;
  std::vector<std::string> terms_;  ///< by trait, if they have any
  std::vector<double> cases_;       ///< by trait: a case's value, or NaN
  bool is_joint_ = false;
  bool imputes_traits_ = false;
  std::optional<Variable> families_;
  std::optional<Variable> strata_;
  std::vector<Index> stratum_of_;
  std::vector<Index> individuals_;
  std::vector<Index> candidates_;
};

}  // namespace winnow
