#include "engine/prediction/terms.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include <boost/algorithm/string/case_conv.hpp>

namespace winnow {
namespace {

/// In lower case, and without the ".0" that software adds to whole numbers.
std::string plain(const std::string& level) {
  const Index point = level.rfind('.');
  const bool whole = point != std::string::npos && point > 0 &&
                     level.find_first_not_of("-0123456789") == point &&
                     level.find_first_not_of('0', point + 1) == std::string::npos;
  return boost::to_lower_copy(whole ? level.substr(0, point) : level);
}

/// By the variable's own numbering of levels; NaN for one that the terms lack.
std::vector<double> level_effects(std::span<const Term> terms, const Variable& variable) {
  std::unordered_map<std::string, double> known;
  for (const Term& term : terms) known[plain(term.level)] = term.effect;
  for (const Term& term : terms) known[term.level] = term.effect;
  std::vector<double> effects;
  for (const std::string& level : variable.levels) {
    const auto found = known.find(known.contains(level) ? level : plain(level));
    effects.push_back(found == known.end() ? NAN : found->second);
  }
  return effects;
}

void add_column(std::span<const Term> terms, const Variable* variable,
                std::span<const Index> individuals, Baseline& baseline) {
  double average = 0;
  for (const Term& term : terms) {
    average += term.kind == Term::Kind::random ? 0 : term.average * term.effect;
  }
  const auto effects =
      variable == nullptr ? std::vector<double>{} : level_effects(terms, *variable);
  Index unknown = 0;
  std::set<std::string> new_levels;
  for (Index at = 0; at < individuals.size(); ++at) {
    const double value = variable == nullptr ? NAN : variable->values[individuals[at]];
    double part = value * terms[0].effect;
    if (!std::isnan(value) && terms[0].kind != Term::Kind::numeric) {
      part = effects[static_cast<Index>(value)];
      if (std::isnan(part)) new_levels.insert(variable->levels[static_cast<Index>(value)]);
    }
    unknown += std::isnan(part) ? 1 : 0;
    baseline.values[at] += std::isnan(part) ? average : part;
  }
  if (unknown > 0) {
    baseline.gaps.push_back({terms[0].column, unknown, {new_levels.begin(), new_levels.end()}});
  }
}

}  // namespace

Baseline sum_terms(double intercept, std::span<const Term> terms,
                   std::span<const Variable> variables, std::span<const Index> individuals) {
  Baseline baseline{std::vector<double>(individuals.size(), intercept), {}};
  while (!terms.empty()) {
    const std::string& column = terms[0].column;
    const Index count = std::ranges::count(terms, column, &Term::column);
    const auto variable = std::ranges::find(variables, column, &Variable::name);
    add_column(terms.first(count), variable == variables.end() ? nullptr : &*variable, individuals,
               baseline);
    terms = terms.subspan(count);
  }
  return baseline;
}

}  // namespace winnow
