#include "io/input/records.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "engine/error.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// Scores keep 24 bits of the largest weighted residual.
constexpr double widest_weight_ratio = 1e8;

/// Up to `most` of the values, missing ones left out.
std::set<double> distinct(std::span<const double> values, Index most) {
  std::set<double> seen;
  for (const double value : values) {
    if (!std::isnan(value) && seen.size() < most) seen.insert(value);
  }
  return seen;
}

/// Two words become 0 and 1. The case is the word that says so, or whose partner does, or else the
/// later one.
Variable read_trait(const SampleTable& table, Index column) {
  Variable trait = table.is_text(column) ? table.factor(column) : Variable{};
  if (trait.levels.size() != 2) {
    trait = table.numbers(column, "correct it, write NA, or name it in --missing");
  } else if (std::set<std::string>{"case", "affected", "diseased", "+"}.contains(
                 lower_case(trait.levels[0])) ||
             std::set<std::string>{"control", "unaffected", "healthy", "normal"}.contains(
                 lower_case(trait.levels[1]))) {
    std::ranges::reverse(trait.levels);
    for (double& value : trait.values) value = 1 - value;
  }
  return trait;
}

/// NaN unless the trait is to be taken as binary.
double case_value(const Variable& trait, const std::string& path, const InputOptions& options,
                  Log& log) {
  if (options.family == "gaussian") return NAN;
  const auto values = distinct(trait.values, 4);
  if (values == std::set<double>{0, 1, 2}) {
    throw InputError(
        "{}: trait {} mixes 0, 1 and 2, as case/control codes with 0 for missing do; if so write "
        "NA for 0{}",
        path, in_quotes(trait.name),
        options.studies.empty() ? ", and if they are scores give --family gaussian" : "");
  }
  if (options.family.empty() && values != std::set<double>{0, 1} &&
      values != std::set<double>{1, 2})
    return NAN;
  if (values.size() != 2) {
    throw InputError(
        "{}: trait {} has {} values, but {} needs cases and controls; choose another --trait, or "
        "leave out {}",
        path, in_quotes(trait.name), values.size() < 2 ? "fewer than two" : "more than two",
        options.studies.empty() ? "--family binomial" : "a study",
        options.studies.empty() ? "--family" : "this --study");
  }
  const double high = *values.rbegin();
  log.line("{}: binary, with {} ({}){}", trait.name,
           count_of(std::ranges::count(trait.values, high), "case"),
           trait.levels.empty() ? fmt::format("{}", high) : in_quotes(trait.levels[1]) + " = 1",
           options.weights.empty() ? "" : "; with --weights, it is fitted on a linear scale");
  return options.weights.empty() ? high : NAN;
}

std::vector<Index> find_all(const SampleTable& table, std::span<const std::string> names,
                            std::string_view option) {
  std::vector<Index> columns;
  for (const std::string& name : names) {
    const Index column = table.find(name, option);
    if (std::ranges::contains(columns, column)) {
      throw InputError("{} names {} twice; name it once", option, in_quotes(name));
    }
    columns.push_back(column);
  }
  return columns;
}

/// A weight of zero counts as missing.
Variable read_weights(const SampleTable& table, Index column) {
  Variable weights = table.numbers(column, "correct it, or write NA to drop the record");
  double largest = 0;
  for (const double weight : weights.values) largest = std::fmax(largest, weight);
  for (Index individual = 0; individual < weights.values.size(); ++individual) {
    double& weight = weights.values[individual];
    if (weight == 0) weight = NAN;
    if (weight < largest / widest_weight_ratio) {
      throw InputError("{}: the weight {} is {}; correct it, or write 0 to drop the record",
                       table.place_of(individual, column), weight,
                       weight < 0 ? "negative" : "below 1e-8 of the largest");
    }
  }
  return weights;
}

bool is_constant_within(const Variable& strata, const Variable& covariate,
                        const std::vector<bool>& kept) {
  std::map<double, double> values;
  for (Index at = 0; at < kept.size(); ++at) {
    if (!kept[at] || std::isnan(strata.values[at]) || std::isnan(covariate.values[at])) continue;
    if (values.try_emplace(strata.values[at], covariate.values[at]).first->second !=
        covariate.values[at])
      return false;
  }
  return true;
}

/// PLINK writes 0 for no family.
Variable families_of(const Roster& genotyped) {
  Variable families{"FID", {}, {}};
  std::map<std::string, Index> numbers;
  for (const Individual& individual : genotyped.individuals) {
    const auto [entry, is_new] = numbers.try_emplace(individual.family, numbers.size());
    if (is_new) families.levels.push_back(individual.family);
    families.values.push_back(individual.family == "0" ? NAN : static_cast<double>(entry->second));
  }
  return families;
}

}  // namespace

Records::Records(const InputOptions& options, const Roster& genotyped, std::vector<bool> kept,
                 std::vector<InputFile>& files, Log& log)
    : sources_{{options.pheno, 0, genotyped.size()}},
      kept_(std::move(kept)),
      is_joint_(options.joint),
      imputes_traits_(options.joint && options.imputes_traits && options.time.empty()) {
  const SampleTable pheno(options.pheno, "PHENO", genotyped, MissingCodes(options.missing), log,
                          !options.time.empty());
  files.push_back({"pheno", pheno.path(), pheno.checksum()});
  std::optional<SampleTable> covar;
  Tables tables{&pheno};
  if (!options.covar.empty()) {
    covar.emplace(options.covar, "COVAR", genotyped, MissingCodes(options.missing), log,
                  !options.time.empty());
    files.push_back({"covar", covar->path(), covar->checksum()});
    tables = {&*covar, &pheno};
  }
  choose_roles(tables, options, genotyped);
  choose_covariates(*tables.front(), options);
  if (strata_) add_strata(*strata_, log);
  options.time.empty() ? choose_traits(pheno, options, log) : choose_curves(pheno, options, log);

  list_individuals();
  settle_curves(log);
  if (options.is_two_step) take_two_steps(log);
  for (Index index = 0; index < traits_.size(); ++index) {
    log_drops(index, pheno, log);
    if (strata_) refuse_tiny_strata(*strata_, index);
    const Trait checked = trait(index);
    if (!checked.covariates.names().empty()) {
      log.line("{}: adjusted for {}", checked.name, some_of(checked.covariates.names()));
    }
    if (!checked.missing.empty())
      log.line("{}: imputed for {} from their other traits", checked.name,
               count_of(checked.missing.size(), "individual"));
  }
}

void Records::list_individuals() {
  for (auto* list : {&individuals_, &candidates_, &stratum_of_}) list->clear();
  for (Index individual = 0; individual < kept_.size(); ++individual) {
    Index trait = 0;
    while (trait < traits_.size() && !uses(trait, individual)) ++trait;
    if (trait < traits_.size()) {
      individuals_.push_back(individual);
      if (strata_) stratum_of_.push_back(static_cast<Index>(strata_->values[individual]));
    } else if (kept_[individual]) {
      candidates_.push_back(individual);
    }
  }
}

void Records::choose_roles(const Tables& tables, const InputOptions& options,
                           const Roster& genotyped) {
  const auto table_with = [&](const std::string& name) -> const SampleTable& {
    return *(!tables.front()->has(name) && tables.back()->has(name) ? tables.back()
                                                                    : tables.front());
  };
  const auto factor = [&](const std::string& name, std::string_view option) {
    return table_with(name).factor(table_with(name).find(name, option));
  };
  for (const std::string& name : options.random) {
    Variable variable = factor(name, "--random");
    if (has_a_role(variable.name))
      throw InputError("--random names {} twice; name it once", in_quotes(name));
    sources_[0].predictors.variables.push_back(std::move(variable));
  }
  if (!options.weights.empty()) {
    const SampleTable& table = table_with(options.weights);
    sources_[0].predictors.weights = read_weights(table, table.find(options.weights, "--weights"));
  }
  const auto grouping = [&](const std::string& name, std::string_view option) {
    return lower_case(name) == "fid" && genotyped.has_families ? families_of(genotyped)
                                                               : factor(name, option);
  };
  if (!options.leave_out.empty()) families_ = grouping(options.leave_out, "--leave-out");
  if (!options.within.empty()) strata_ = grouping(options.within, "--within");
}

/// Strata must be in the model: as a fixed factor, unless they are a random one.
void Records::add_strata(const Variable& strata, Log& log) {
  auto& [variables, covariates, weights, path] = sources_[0].predictors;
  for (Index at = covariates; at-- > 0;) {
    if (variables[at].name == strata.name || !is_constant_within(strata, variables[at], kept_))
      continue;
    log.line("Covariate {} is constant within {}, which takes its place",
             in_quotes(variables[at].name), in_quotes(strata.name));
    variables.erase(variables.begin() + static_cast<std::ptrdiff_t>(at));
    --covariates;
  }
  const auto place = variables.begin() + static_cast<std::ptrdiff_t>(covariates);
  if (const auto found = std::ranges::find(variables, strata.name, &Variable::name);
      found != variables.end()) {
    *found = strata;
  } else {
    variables.insert(place, strata);
    ++covariates;
  }
}

void Records::refuse_tiny_strata(const Variable& strata, Index trait) const {
  std::vector<Index> sizes(strata.levels.size());
  Index count = 0;
  for (const Index individual : individuals_) {
    if (!uses(trait, individual)) continue;
    ++sizes[static_cast<Index>(strata.values[individual])];
    ++count;
  }
  const Index alone = std::ranges::count(sizes, 1);
  const Index used = sizes.size() - std::ranges::count(sizes, 0);
  if (count > 0 && 2 * alone <= count && used <= most_covariate_columns) return;
  std::string fault =
      fmt::format("makes {} strata, and the limit is {}", used, most_covariate_columns);
  if (2 * alone > count)
    fault = fmt::format("leaves {} of its {} alone in their strata, too small to resample", alone,
                        count_of(count, "individual"));
  throw InputError(
      "{}: for trait {}, --within {} {}; name a column of families or other large groups",
      source(trait).trait_path, in_quotes(traits_[trait].name), in_quotes(strata.name),
      count == 0 ? "has no values" : fault);
}

bool Records::has_a_role(const std::string& name) const {
  const auto& weights = predictors(0).weights;
  const auto random = std::span(predictors(0).variables).subspan(predictors(0).covariates);
  return std::ranges::contains(random, name, &Variable::name) ||
         (weights && weights->name == name) || (families_ && families_->name == name) ||
         (strata_ && strata_->name == name);
}

void Records::choose_covariates(const SampleTable& table, const InputOptions& options) {
  Predictors& chosen = sources_[0].predictors;
  chosen.covariate_path = table.path();
  const auto factors = find_all(table, options.factors, "--factor");
  std::vector<std::string> names = options.covariates;
  if (names.empty() && !options.covar.empty()) {
    std::ranges::remove_copy_if(table.names(), std::back_inserter(names),
                                [&](const std::string& name) { return has_a_role(name); });
  }
  auto columns = find_all(table, names, "--covar-name");
  for (const Index factor : factors) {
    if (!std::ranges::contains(columns, factor) && !has_a_role(table.names()[factor]))
      columns.push_back(factor);
  }
  auto& variables = chosen.variables;
  for (const Index column : columns) {
    if (std::ranges::contains(variables, table.names()[column], &Variable::name)) {
      throw InputError(
          "{} is named in both --covar-name and --random; a factor is either fixed or random",
          in_quotes(table.names()[column]));
    }
    const bool is_factor = std::ranges::contains(factors, column) || table.is_text(column);
    variables.insert(variables.begin() + static_cast<std::ptrdiff_t>(chosen.covariates++),
                     is_factor ? table.factor(column)
                               : table.numbers(column,
                                               "correct it, or name the column in "
                                               "--factor if its values are labels"));
  }
}

std::vector<std::string> Records::chosen_names(const SampleTable& table,
                                               std::vector<std::string> offered,
                                               const InputOptions& options, Log& log) const {
  const bool all = options.traits == std::vector<std::string>{"all"};
  if (!options.traits.empty() && !all) return options.traits;
  if (offered.empty())
    throw InputError("{} has no column left for a trait; add one, or check its separators",
                     table.path());
  const std::string columns = some_of(offered);
  const bool is_alone = offered.size() == 1;
  std::erase_if(offered, [&](const std::string& name) {
    if (has_a_role(name) || (predictors(0).covariate_path == table.path() &&
                             std::ranges::contains(predictors(0).variables, name, &Variable::name)))
      return true;
    const Index column = std::ranges::find(table.names(), name) - table.names().begin();
    if (is_alone || column == table.names().size() || !table.is_text(column)) return false;
    log.line("{}: column {} holds text, and is not taken as a trait", table.path(),
             in_quotes(name));
    return true;
  });
  if (offered.empty() || (offered.size() > 1 && !all)) {
    const bool may_be_times = options.time.empty() && offered.size() > 3 &&
                              std::ranges::all_of(offered, [](const std::string& name) {
                                return name.find_last_of("0123456789") + 1 == name.size();
                              });
    throw InputError("{} has the columns {}; choose with --trait NAME, or --trait all{}",
                     table.path(), columns,
                     may_be_times ? "; or --time header, if they are one trait's times" : "");
  }
  return offered;
}

void Records::choose_traits(const SampleTable& table, const InputOptions& options, Log& log) {
  const std::vector<std::string> names = chosen_names(table, table.names(), options, log);
  for (const Index column : find_all(table, names, "--trait")) {
    traits_.push_back(read_trait(table, column));
    cases_.push_back(case_value(traits_.back(), table.path(), options, log));
  }
}

bool Records::has_predictors(Index trait, Index individual) const {
  const auto lacks = [&](const Variable& variable) {
    return std::isnan(variable.values[individual]);
  };
  const Predictors& own = predictors(trait);
  return std::ranges::none_of(own.variables, lacks) && !(own.weights && lacks(*own.weights));
}

bool Records::uses(Index trait, Index individual) const {
  return kept_[individual] && has_value(trait, individual) && has_predictors(trait, individual);
}

bool Records::has_value(Index trait, Index individual) const {
  const auto has = [=](const Variable& one) { return !std::isnan(one.values[individual]); };
  if (!is_joint_) return has(traits_[trait]);
  return imputes_traits_ ? std::ranges::any_of(traits_, has) : std::ranges::all_of(traits_, has);
}

void Records::log_drops(Index trait, const SampleTable& table, Log& log) const {
  Index used = 0;
  Index without_row = 0;
  Index without_value = 0;
  Index without_covariate = 0;
  for (Index individual = 0; individual < kept_.size(); ++individual) {
    if (!kept_[individual]) continue;
    if (!table.has_row_for(individual)) {
      ++without_row;
    } else if (!has_value(trait, individual)) {
      ++without_value;
    } else {
      ++(has_predictors(trait, individual) ? used : without_covariate);
    }
  }
  log.line(
      "{}: {} used; dropped {} not in the trait table, {} with no value{}, {} lacking a "
      "covariate{}{}",
      traits_[trait].name, count_of(used, "individual"), without_row, without_value,
      is_joint_ ? fmt::format(" for {} of the traits", imputes_traits_ ? "any" : "one") : "",
      without_covariate, strata_ ? " or a stratum" : "",
      predictors(0).weights ? " or a weight above 0" : "");
}

std::vector<std::string> Records::trait_names() const {
  std::vector<std::string> names(traits_.size());
  std::ranges::transform(traits_, names.begin(), &Variable::name);
  return names;
}

std::vector<bool> Records::members(Index trait) const {
  std::vector<bool> used(kept_.size());
  for (const Index individual : individuals_) used[individual] = uses(trait, individual);
  return used;
}

Trait Records::trait_among(Index index, const std::vector<bool>& chosen,
                           const std::string& description) const {
  std::vector<Index> rows;
  std::vector<Index> members;
  for (Index row = 0; row < individuals_.size(); ++row) {
    if (!chosen[individuals_[row]]) continue;
    rows.push_back(row);
    members.push_back(individuals_[row]);
  }
  Trait trait = make_trait(traits_[index], source(index).trait_path, description, predictors(index),
                           members, std::move(rows));
  trait.is_binary = is_binary(index) && trait.missing.empty();
  for (double& value : std::span(trait.observed).first(trait.is_binary ? members.size() : 0))
    value = value == cases_[index] ? 1 : 0;
  if (!terms_.empty()) trait.term = terms_[index];
  if (!visits_.empty()) trait.visits = visits_[index].of(members);
  if (families_) trait.families = among(*families_, trait);
  return trait;
}

Variable Records::among(const Variable& variable, const Trait& trait) const {
  Variable part{variable.name, std::vector<double>(trait.rows.size()), variable.levels};
  std::ranges::transform(trait.rows, part.values.begin(),
                         [&](Index row) { return variable.values[individuals_[row]]; });
  return part;
}

Trait Records::trait(Index index) const {
  return trait_among(index, members(index), "trait " + in_quotes(traits_[index].name));
}

Trait Records::trait_without(Index index, const Variable& folds, Index fold) const {
  std::vector<bool> chosen = members(index);
  for (const Index individual : individuals_) {
    if (folds.values[individual] == static_cast<double>(fold)) chosen[individual] = false;
  }
  Trait trait = trait_among(index, chosen,
                            fmt::format("trait {} without fold {}", in_quotes(traits_[index].name),
                                        in_quotes(folds.levels[fold])));
  trait.name += " without fold " + folds.levels[fold];
  return trait;
}

}  // namespace winnow
