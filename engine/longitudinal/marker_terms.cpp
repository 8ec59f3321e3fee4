#include "engine/longitudinal/marker_terms.hpp"

#include "engine/data/among.hpp"
#include "kernels/curve_sums.hpp"
#include "kernels/dense.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

constexpr double least_chance_of_a_look = 0.002;

void spread_into(const Design& design, const double* values, RowVector& vector) {
  for (const Index row : design.rows().rows()) vector.values[row] = *values++;
}

}  // namespace

MarkerTerms::MarkerTerms(const Design& design)
    : design_(design), column_(design.zero_residual()), inclusion_sums_(3 * design.norms().size()) {
  genetic_.fill(design.rows().zeros());
  scores_.fill(column_);
  information_.fill(genetic_[0]);
}

void MarkerTerms::sweep(const arma::mat& scores, const arma::mat& information, const Prior& prior,
                        DesignAlgebra& algebra, RandomPool& random) {
  constexpr Index longest_pass = 384;
  prior_ = prior;
  for (const Index term : {0, 1})
    spread_into(design_, scores.colptr(term), scores_[term].unprojected);
  for (const Index entry : {0, 1, 2}) {
    spread_into(design_, information.colptr(entry), information_[entry]);
    mean_information_[entry] = arma::accu(information.col(entry));
  }
  const Index count = design_.norms().size();
  for (Index next = 0; next < count;) {
    const auto active = effects_.lower_bound(next);
    const Index end =
        std::min(active == effects_.end() ? count : active->first, next + longest_pass);
    if (end > next) {
      next = pass_over({next, end}, algebra, random);
      continue;
    }
    const Evidence evidence = examine(next, algebra);
    decide(next++, evidence, chance_of_a_look({evidence[0], evidence[1]}), random);
  }
}

std::array<double, 3> MarkerTerms::odds_of(const Evidence& evidence) const {
  const auto [level, slope, of_level, crossed, of_slope] = evidence;
  const Pair precisions{of_level + 1 / prior_.variances[0], of_slope + 1 / prior_.variances[1]};
  const double rest = precisions[1] - crossed * crossed / precisions[0];
  const Pair factors{prior_.odds[0] / std::sqrt(prior_.variances[0] * precisions[0]),
                     prior_.odds[1] / std::sqrt(prior_.variances[1])};
  const std::array exponents{level * level / precisions[0] / 2, slope * slope / precisions[1] / 2,
                             (level * level / precisions[0] +
                              std::pow(slope - crossed * level / precisions[0], 2) / rest) /
                                 2};
  // Beyond this, no effects is as good as impossible, and only the three's ratios count.
  const double excess = std::max(exponents[2] - 500, 0.0);
  return {factors[0] * std::exp(exponents[0] - excess),
          factors[1] / std::sqrt(precisions[1]) * std::exp(exponents[1] - excess),
          factors[0] * factors[1] / std::sqrt(rest) * std::exp(exponents[2] - excess)};
}

double MarkerTerms::chance_of_a_look(const Pair& scores) const {
  const auto [level, slope, both] = odds_of(
      {scores[0], scores[1], mean_information_[0], mean_information_[1], mean_information_[2]});
  return std::clamp(4 * (level + slope + both), least_chance_of_a_look, 1.0);
}

Index MarkerTerms::pass_over(MarkerRange range, DesignAlgebra& algebra, RandomPool& random) {
  markers_ = design_.usable_in(range);
  if (markers_.empty()) return range.last;
  products_.resize(2 * markers_.size());
  for (Residual& vector : scores_)
    vector.unprojected.largest = kernels::largest_magnitude(vector.unprojected.values);
  algebra.subtract_and_score(std::array<std::vector<Effect>, 2>{}, scores_, markers_, products_);
  for (Index at = 0; at < markers_.size(); ++at) {
    const double uniform = random.uniform();
    const double chance = chance_of_a_look({products_[at], products_[markers_.size() + at]});
    if (uniform >= chance) continue;
    decide(markers_[at], examine(markers_[at], algebra), chance, random);
    if (effects_.contains(markers_[at])) return markers_[at] + 1;
  }
  return range.last;
}

MarkerTerms::Pair MarkerTerms::effects_of(Index marker) const {
  const auto found = effects_.find(marker);
  return found == effects_.end() ? Pair{} : found->second;
}

MarkerTerms::Evidence MarkerTerms::examine(Index marker, DesignAlgebra& algebra) {
  auto& values = column_.unprojected.values;
  std::ranges::fill(values, 0);
  algebra.subtract(std::array{Effect{marker, -1}}, column_);
  Evidence evidence = kernels::curve_sums(
      values.data(),
      {scores_[0].unprojected.values.data(), scores_[1].unprojected.values.data(),
       information_[0].values.data(), information_[1].values.data(), information_[2].values.data()},
      values.size());
  const Pair own = effects_of(marker);
  for (const Index term : {0, 1})
    evidence[term] += evidence[2 + term] * own[0] + evidence[3 + term] * own[1];
  return evidence;
}

void MarkerTerms::decide(Index marker, const Evidence& evidence, double chance,
                         RandomPool& random) {
  const auto [level, slope, both] = odds_of(evidence);
  const double total = chance + level + slope + both;
  const std::array weights{level + slope + both, level + both, slope + both};
  for (const Index part : {0, 1, 2})
    inclusion_sums_[part * design_.norms().size() + marker] += weights[part] / total;

  const double drawn = total * random.uniform();
  const bool has_level = drawn < level + both;
  const bool has_slope = drawn >= level && drawn < weights[0];
  const double precision = evidence[2] + 1 / prior_.variances[0];
  const double shared = has_level ? evidence[3] / precision : 0;
  const double rest = evidence[4] + 1 / prior_.variances[1] - shared * evidence[3];
  Pair effects{};
  if (has_slope)
    effects[1] = (evidence[1] - shared * evidence[0]) / rest + random.normal() / std::sqrt(rest);
  if (has_level)
    effects[0] = (evidence[0] - evidence[3] * effects[1]) / precision +
                 random.normal() / std::sqrt(precision);
  set(marker, effects);
}

void MarkerTerms::set(Index marker, const Pair& effects) {
  const Pair before = effects_of(marker);
  if (effects == before) return;
  if (effects == Pair{}) {
    effects_.erase(marker);
  } else {
    effects_[marker] = effects;
  }
  const Pair change{effects[0] - before[0], effects[1] - before[1]};
  for (const Index term : {0, 1}) {
    kernels::for_each(
        genetic_[0].values.size(),
        [change, column = column_.unprojected.values.data(),
         scores = scores_[term].unprojected.values.data(), first = information_[term].values.data(),
         second = information_[term + 1].values.data()](Index row) {
          scores[row] -= column[row] * (first[row] * change[0] + second[row] * change[1]);
        });
    if (change[term] != 0)
      kernels::add_scaled(change[term], column_.unprojected.values.data(), genetic_[term].values);
  }
}

void MarkerTerms::swap_terms(DesignAlgebra& algebra, RandomPool& random) {
  std::vector<std::pair<Index, Index>> active;
  for (const auto& [marker, effects] : effects_) {
    for (const Index term : {0, 1}) {
      if (effects[term] != 0) active.emplace_back(marker, term);
    }
  }
  for (Index left = swaps_to_try(active.size(), random.uniform()); left > 0; --left) {
    std::pair<Index, Index>& chosen = active[random.rng().below(active.size())];
    const Index term = chosen.second;
    const auto proposal = links_.propose(chosen.first, random.uniform(), algebra);
    if (!proposal || effects_of(proposal->marker)[term] != 0) continue;
    // The mean and the precision of the term, beside the marker's other one.
    const auto conditional = [&](Index marker) {
      const Evidence evidence = examine(marker, algebra);
      const double precision = evidence[2 + 2 * term] + 1 / prior_.variances[term];
      return Pair{(evidence[term] - evidence[3] * effects_of(marker)[1 - term]) / precision,
                  precision};
    };
    const auto set_term = [&](Index marker, double value) {
      Pair effects = effects_of(marker);
      effects[term] = value;
      set(marker, effects);
    };
    const auto log_weight = [](const Pair& normal) {
      return (normal[0] * normal[0] * normal[1] - std::log(normal[1])) / 2;
    };
    const Pair here = conditional(chosen.first);
    set_term(chosen.first, 0);
    const Pair there = conditional(proposal->marker);
    const bool moves =
        proposal->log_ratio + log_weight(there) - log_weight(here) > -random.exponential();
    if (moves) chosen.first = proposal->marker;
    const auto [mean, precision] = moves ? there : conditional(chosen.first);
    set_term(chosen.first, mean + random.normal() / std::sqrt(precision));
  }
}

arma::mat MarkerTerms::genetic_values() const {
  return arma::join_rows(arma::vec(among(genetic_[0].values, design_.rows().rows())),
                         arma::vec(among(genetic_[1].values, design_.rows().rows())));
}

void MarkerTerms::save(Snapshot& snapshot) const {
  std::vector<double>& listed = snapshot["effects"] = {};
  for (const auto& [marker, effects] : effects_)
    listed.insert(listed.end(), {static_cast<double>(marker), effects[0], effects[1]});
  snapshot["levels"].assign_range(genetic_[0].values);
  snapshot["slopes"].assign_range(genetic_[1].values);
  snapshot["inclusion_sums"] = inclusion_sums_;
}

void MarkerTerms::load(const Snapshot& snapshot) {
  effects_.clear();
  for (std::span rest(snapshot.at("effects")); !rest.empty(); rest = rest.subspan(3))
    effects_[static_cast<Index>(rest[0])] = {rest[1], rest[2]};
  std::ranges::copy(snapshot.at("levels"), genetic_[0].values.begin());
  std::ranges::copy(snapshot.at("slopes"), genetic_[1].values.begin());
  inclusion_sums_ = snapshot.at("inclusion_sums");
}

}  // namespace winnow
