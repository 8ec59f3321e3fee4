#include "io/input/records.hpp"

#include <cmath>
#include <set>

#include "engine/error.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

constexpr Index most_covariate_columns = 2000;
constexpr Index least_degrees_of_freedom = 3;

/// Up to `most` of the values, missing ones left out.
std::set<double> distinct(std::span<const double> values, Index most) {
  std::set<double> seen;
  for (const double value : values) {
    if (!std::isnan(value) && seen.size() < most) seen.insert(value);
  }
  return seen;
}

/// Two words become 0 and 1. The case is the word that says so, or else the later one.
Variable read_trait(const SampleTable& table, Index column, bool family_was_given, Log& log) {
  Variable trait = table.is_text(column) ? table.factor(column) : Variable{};
  if (trait.levels.size() != 2) {
    trait = table.numbers(column, "correct it, write NA, or name it in --missing");
  } else if (std::set<std::string>{"case", "affected", "diseased", "+"}.contains(
                 lower_case(trait.levels[0]))) {
    std::ranges::reverse(trait.levels);
    for (double& value : trait.values) value = 1 - value;
  }
  const auto values = distinct(trait.values, 4);
  if (values == std::set<double>{0, 1, 2} && !family_was_given) {
    throw InputError(
        "{}: trait {} mixes 0, 1 and 2, as case/control codes with 0 for missing do; if so write "
        "NA for 0, and if they are scores give --family gaussian",
        table.path(), in_quotes(trait.name));
  }
  if (values.size() == 2) {
    const double high = *values.rbegin();
    log.line(
        "{}: binary, with {} ({}); fitted on a linear scale, where PIPs and the false "
        "discovery rate are approximate",
        trait.name, count_of(std::ranges::count(trait.values, high), "case"),
        trait.levels.empty() ? fmt::format("{}", high) : in_quotes(trait.levels[1]) + " = 1");
  }
  return trait;
}

std::vector<Index> find_all(const SampleTable& table, std::span<const std::string> names,
                            std::string_view option) {
  std::vector<Index> columns;
  for (const std::string& name : names) {
    const Index column = table.find(name, option);
    if (std::ranges::count(columns, column) > 0) {
      throw InputError("{} names {} twice; name it once", option, in_quotes(name));
    }
    columns.push_back(column);
  }
  return columns;
}

}  // namespace

Records::Records(const InputOptions& options, const Roster& genotyped, std::vector<bool> kept,
                 std::vector<InputFile>& files, Log& log)
    : trait_path_(options.pheno), kept_(std::move(kept)) {
  const SampleTable pheno(options.pheno, "PHENO", genotyped, MissingCodes(options.missing), log);
  files.push_back({"pheno", pheno.path(), pheno.checksum()});
  if (!options.covar.empty()) {
    const SampleTable covar(options.covar, "COVAR", genotyped, MissingCodes(options.missing), log);
    files.push_back({"covar", covar.path(), covar.checksum()});
    choose_covariates(covar, options);
  } else if (!options.covariates.empty() || !options.factors.empty()) {
    choose_covariates(pheno, options);
  }
  choose_traits(pheno, options, log);

  for (Index individual = 0; individual < genotyped.size(); ++individual) {
    if (std::ranges::any_of(traits_, [&](const Variable& one) { return uses(one, individual); })) {
      individuals_.push_back(individual);
    }
  }
  for (Index index = 0; index < traits_.size(); ++index) {
    log_drops(traits_[index], pheno, log);
    const Trait checked = trait(index);
    if (checked.covariates.size() > 0) {
      log.line("{}: adjusted for {}", checked.name, some_of(checked.covariates.names()));
    }
  }
}

void Records::choose_covariates(const SampleTable& table, const InputOptions& options) {
  covariate_path_ = table.path();
  const auto factors = find_all(table, options.factors, "--factor");
  const bool all = options.covariates.empty() && !options.covar.empty();
  auto columns = find_all(table, all ? table.names() : options.covariates, "--covar-name");
  for (const Index factor : factors) {
    if (std::ranges::count(columns, factor) == 0) columns.push_back(factor);
  }
  for (const Index column : columns) {
    const bool is_factor = std::ranges::count(factors, column) > 0 || table.is_text(column);
    covariates_.push_back(is_factor ? table.factor(column)
                                    : table.numbers(column,
                                                    "correct it, or name the column in "
                                                    "--factor if its values are labels"));
  }
}

void Records::choose_traits(const SampleTable& table, const InputOptions& options, Log& log) {
  std::vector<std::string> names = options.traits;
  const bool all = names == std::vector<std::string>{"all"};
  if (names.empty() || all) {
    names.clear();
    for (Index column = 0; column < table.names().size(); ++column) {
      const std::string& name = table.names()[column];
      const bool is_covariate = covariate_path_ == trait_path_ &&
                                std::ranges::count(covariates_, name, &Variable::name) > 0;
      if (table.is_text(column) && table.names().size() > 1 && !is_covariate) {
        log.line("{}: column {} holds text, and is not taken as a trait", table.path(),
                 in_quotes(name));
      } else if (!is_covariate) {
        names.push_back(name);
      }
    }
    if (names.empty() || (names.size() > 1 && !all)) {
      throw InputError("{} has the columns {}; choose with --trait NAME, or --trait all",
                       table.path(), some_of(table.names()));
    }
  }
  for (const Index column : find_all(table, names, "--trait")) {
    traits_.push_back(read_trait(table, column, !options.family.empty(), log));
  }
}

bool Records::has_covariates(Index individual) const {
  return std::ranges::none_of(covariates_, [&](const Variable& covariate) {
    return std::isnan(covariate.values[individual]);
  });
}

bool Records::uses(const Variable& trait, Index individual) const {
  return kept_[individual] && !std::isnan(trait.values[individual]) && has_covariates(individual);
}

void Records::log_drops(const Variable& trait, const SampleTable& table, Log& log) const {
  Index used = 0;
  Index without_row = 0;
  Index without_value = 0;
  Index without_covariate = 0;
  for (Index individual = 0; individual < kept_.size(); ++individual) {
    if (!kept_[individual]) continue;
    if (!table.has_row_for(individual)) {
      ++without_row;
    } else if (std::isnan(trait.values[individual])) {
      ++without_value;
    } else {
      ++(has_covariates(individual) ? used : without_covariate);
    }
  }
  log.line(
      "{}: {} used; dropped {} not in the trait table, {} with no value, {} lacking a covariate",
      trait.name, count_of(used, "individual"), without_row, without_value, without_covariate);
}

std::vector<std::string> Records::trait_names() const {
  std::vector<std::string> names(traits_.size());
  std::ranges::transform(traits_, names.begin(), &Variable::name);
  return names;
}

std::vector<Covariate> Records::covariate_columns(std::span<const Index> members) const {
  std::vector<Covariate> columns;
  const auto refuse_too_many = [&](Index more, const std::string& name) {
    const Index count = columns.size() + more;
    if (count <= most_covariate_columns && count + 1 + least_degrees_of_freedom <= members.size()) {
      return;
    }
    throw InputError(
        "with {} the covariates take {}, too many for {} (and never more than {}); choose fewer "
        "with --covar-name, or merge a factor's levels",
        in_quotes(name), count_of(count, "column"), count_of(members.size(), "individual"),
        most_covariate_columns);
  };
  for (const Variable& covariate : covariates_) {
    std::vector<double> values;
    for (const Index member : members) values.push_back(covariate.values[member]);
    if (covariate.levels.empty()) {
      refuse_too_many(1, covariate.name);
      columns.push_back({covariate.name, std::move(values)});
      continue;
    }
    std::set<double> levels = distinct(values, values.size());
    levels.erase(levels.begin());
    refuse_too_many(levels.size(), covariate.name);
    for (const double level : levels) {
      const std::string& label = covariate.levels[static_cast<Index>(level)];
      columns.push_back({fmt::format("{}[{}]", covariate.name, label), values});
      for (double& value : columns.back().values) value = value == level ? 1 : 0;
    }
  }
  return columns;
}

Trait Records::trait(Index index) const {
  const Variable& trait = traits_[index];
  std::vector<Index> rows;
  std::vector<Index> members;
  std::vector<double> values;
  for (Index row = 0; row < individuals_.size(); ++row) {
    if (!uses(trait, individuals_[row])) continue;
    rows.push_back(row);
    members.push_back(individuals_[row]);
    values.push_back(trait.values[members.back()]);
  }
  const auto in_context = [&](const std::string& path, auto make) {
    try {
      return make();
    } catch (const InputError& error) {
      throw InputError("{}: for trait {}, {}", path, in_quotes(trait.name), error.what());
    }
  };
  if (rows.size() <= least_degrees_of_freedom) {
    throw InputError(
        "{}: trait {} has only {} with genotypes, a value and all covariates, too few to fit; "
        "check the ids and the missing values, or choose another --trait",
        trait_path_, in_quotes(trait.name), count_of(rows.size(), "individual"));
  }
  CovariateBasis basis = in_context(
      covariate_path_, [&] { return CovariateBasis(rows.size(), covariate_columns(members)); });
  Response response =
      in_context(trait_path_, [&] { return Response::standardise(std::move(values), basis); });
  return {trait.name, std::move(rows), std::move(basis), std::move(response)};
}

}  // namespace winnow
