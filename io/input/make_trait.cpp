#include "io/input/make_trait.hpp"

#include <algorithm>
#include <map>

#include "engine/data/among.hpp"
#include "engine/error.hpp"
#include "io/text/strings.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

constexpr Index least_degrees_of_freedom = 3;

/// Appends a term for each level that is present, and returns each value's place among those.
std::vector<Index> add_levels(const Variable& factor, std::span<const double> values,
                              Term::Kind kind, std::vector<Term>& terms) {
  std::vector<Index> counts(factor.levels.size());
  for (const double value : values) ++counts[static_cast<Index>(value)];
  std::vector<Index> place_of_level;
  const Index first = terms.size();
  for (Index level = 0; level < counts.size(); ++level) {
    place_of_level.push_back(terms.size() - first);
    if (counts[level] == 0) continue;
    const double share = static_cast<double>(counts[level]) / static_cast<double>(values.size());
    terms.push_back({factor.name, factor.levels[level], kind, share});
  }
  std::vector<Index> places;
  for (const double value : values) places.push_back(place_of_level[static_cast<Index>(value)]);
  return places;
}

/// A factor becomes one column for each level present but the first.
std::vector<Covariate> covariate_columns(std::span<const Variable> covariates,
                                         std::span<const Index> members, std::vector<Term>& terms) {
  std::vector<Covariate> columns;
  const auto refuse_too_many = [&](Index more, const std::string& name) {
    const Index count = columns.size() + more;
    if (count <= most_covariate_columns && count + 1 + least_degrees_of_freedom <= members.size()) {
      return;
    }
    throw InputError(
        "with {} the covariates take {}, too many for {} (and never more than {}); choose fewer "
        "with --covar-name, or name a factor in --random",
        in_quotes(name), count_of(count, "column"), count_of(members.size(), "individual"),
        most_covariate_columns);
  };
  for (const Variable& covariate : covariates) {
    std::vector<double> values = among(covariate.values, members);
    if (covariate.levels.empty()) {
      refuse_too_many(1, covariate.name);
      terms.push_back({covariate.name, "", Term::Kind::numeric,
                       kernels::sum(values) / static_cast<double>(values.size())});
      columns.push_back({covariate.name, std::move(values)});
      continue;
    }
    const Index first = terms.size();
    const std::vector<Index> places = add_levels(covariate, values, Term::Kind::fixed, terms);
    terms[first].kind = Term::Kind::reference;
    refuse_too_many(terms.size() - first - 1, covariate.name);
    for (Index level = 1; first + level < terms.size(); ++level) {
      std::ranges::transform(places, values.begin(),
                             [=](Index place) { return place == level ? 1 : 0; });
      columns.push_back(
          {fmt::format("{}[{}]", covariate.name, terms[first + level].level), values});
    }
  }
  return columns;
}

RandomFactor random_factor(const Variable& factor, std::span<const Index> members,
                           std::vector<Term>& terms) {
  const Index first = terms.size();
  std::vector<Index> places =
      add_levels(factor, among(factor.values, members), Term::Kind::random, terms);
  const Index levels = terms.size() - first;
  if (levels < 2 || levels == members.size()) {
    throw InputError(
        "{} has {} among {}, so its variance cannot be told from {}; leave it out of --random",
        in_quotes(factor.name), count_of(levels, "level"), count_of(members.size(), "individual"),
        levels < 2 ? "the intercept" : "the residual's");
  }
  return {factor.name, levels, std::move(places)};
}

Trait complete_trait(const Variable& trait, const std::string& path, const std::string& description,
                     const Predictors& predictors, std::span<const Index> members,
                     std::vector<Index> rows) {
  const auto in_context = [&](const std::string& file, auto make) {
    try {
      return make();
    } catch (const InputError& error) {
      throw InputError("{}: for {}, {}", file, description, error.what());
    }
  };
  if (rows.size() <= least_degrees_of_freedom) {
    throw InputError(
        "{}: {} has only {} with genotypes, a value and all covariates, too few to fit; "
        "check the ids and the missing values, or choose another --trait",
        path, description, count_of(rows.size(), "individual"));
  }
  const std::span variables(predictors.variables);
  std::vector<Term> terms;
  std::vector<RandomFactor> factors;
  CovariateBasis basis = in_context(predictors.covariate_path, [&] {
    const auto columns = covariate_columns(variables.first(predictors.covariates), members, terms);
    for (const Variable& factor : variables.subspan(predictors.covariates)) {
      factors.push_back(random_factor(factor, members, terms));
    }
    return CovariateBasis(
        rows.size(), columns,
        predictors.weights ? among(predictors.weights->values, members) : std::vector<double>{});
  });
  Response response =
      in_context(path, [&] { return Response::standardise(among(trait.values, members), basis); });
  return {trait.name,
          std::move(rows),
          std::move(basis),
          std::move(response),
          std::move(factors),
          std::move(terms),
          among(trait.values, members)};
}

}  // namespace

Trait make_trait(const Variable& trait, const std::string& path, const std::string& description,
                 const Predictors& predictors, std::span<const Index> members,
                 std::vector<Index> rows) {
  std::vector<Index> recorded;
  std::vector<Index> missing;
  for (Index at = 0; at < members.size(); ++at)
    (std::isnan(trait.values[members[at]]) ? missing : recorded).push_back(at);
  if (missing.empty())
    return complete_trait(trait, path, description, predictors, members, std::move(rows));

  // The records alone set the scale, and must tell all covariates' effects apart.
  const Trait alone = complete_trait(trait, path, description, predictors, among(members, recorded),
                                     among(rows, recorded));
  Variable filled = trait;
  const double mean = kernels::sum(alone.observed) / static_cast<double>(recorded.size());
  for (const Index at : missing) filled.values[members[at]] = mean;
  Trait whole = complete_trait(filled, path, description, predictors, members, std::move(rows));
  for (const Term& term : whole.terms) {
    if (std::ranges::any_of(alone.terms, [&](const Term& one) {
          return one.column == term.column && one.level == term.level;
        }))
      continue;
    throw InputError(
        "{}: {} has no value where {} is {}, so it cannot be imputed there; drop those individuals "
        "with --remove, or fit without --joint",
        path, description, in_quotes(term.column), in_quotes(term.level));
  }
  for (auto* values : {&whole.response.values, &whole.response.coordinates}) {
    for (double& value : *values) value *= whole.response.scale / alone.response.scale;
  }
  whole.response.scale = alone.response.scale;
  whole.missing = std::move(missing);
  return whole;
}

}  // namespace winnow
