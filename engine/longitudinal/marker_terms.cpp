#include "engine/longitudinal/marker_terms.hpp"

#include <utility>

#include "engine/data/among.hpp"
#include "kernels/curve_sums.hpp"
#include "kernels/dense.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

constexpr double least_chance_of_a_look = 0.002;
constexpr double share_rearranged = 0.4;  ///< of the neighbourhoods with effects, in a sweep

void spread_into(const Design& design, const double* values, RowVector& vector) {
  for (const Index row : design.rows().rows()) vector.values[row] = *values++;
  vector.largest = kernels::largest_magnitude(vector.values);
}

}  // namespace

MarkerTerms::MarkerTerms(const Design& design, const Partition& regions)
    : design_(design), gram_(design), guide_(regions), inclusion_sums_(3 * design.norms().size()) {
  genetic_.fill(design.rows().zeros());
  scores_.fill(design.zero_residual());
  information_.fill(genetic_[0]);
}

void MarkerTerms::learn(Index sweep, Index burn_in, DesignAlgebra& algebra) {
  guide_.learn(sweep, burn_in, std::span(inclusion_sums_).first(design_.norms().size()), algebra);
}

void MarkerTerms::choose_visits(Rng& rng) {
  guide_.rates.draw({0, design_.norms().size()}, std::views::keys(effects_), rng, visits_);
  std::erase_if(visits_, [this](Index marker) { return design_.norms()[marker] == 0; });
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
  choose_visits(random.rng());
  for (std::span<const Index> rest = visits_; !rest.empty();) {
    const auto active = effects_.lower_bound(rest[0]);
    const Index vacant = active == effects_.end()
                             ? rest.size()
                             : std::ranges::lower_bound(rest, active->first) - rest.begin();
    if (vacant > 0) {
      rest = rest.subspan(pass_over(rest.first(std::min(vacant, longest_pass)), algebra, random));
      continue;
    }
    const Evidence evidence = examine(rest[0], algebra);
    decide(rest[0], evidence, chance_of_a_look(rest[0], {evidence[0], evidence[1]}), random);
    rest = rest.subspan(1);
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

double MarkerTerms::chance_of_a_look(Index marker, const Pair& scores) const {
  const auto [level, slope, both] = odds_of(
      {scores[0], scores[1], mean_information_[0], mean_information_[1], mean_information_[2]});
  return std::clamp(4 * (level + slope + both) / guide_.rates.rate(marker), least_chance_of_a_look,
                    1.0);
}

void MarkerTerms::measure_scores() {
  if (!std::exchange(have_scores_changed_, false)) return;
  for (Residual& vector : scores_)
    vector.unprojected.largest = kernels::largest_magnitude(vector.unprojected.values);
}

Index MarkerTerms::pass_over(std::span<const Index> markers, DesignAlgebra& algebra,
                             RandomPool& random) {
  products_.resize(2 * markers.size());
  measure_scores();
  algebra.subtract_and_score(std::array<std::vector<Effect>, 2>{}, scores_, markers, products_);
  for (Index at = 0; at < markers.size(); ++at) {
    const double uniform = random.uniform();
    const double chance =
        chance_of_a_look(markers[at], {products_[at], products_[markers.size() + at]});
    if (uniform >= chance) continue;
    decide(markers[at], examine(markers[at], algebra), chance, random);
    if (effects_.contains(markers[at])) return at + 1;
  }
  return markers.size();
}

MarkerTerms::Pair MarkerTerms::effects_of(Index marker) const {
  const auto found = effects_.find(marker);
  return found == effects_.end() ? Pair{} : found->second;
}

MarkerTerms::Evidence MarkerTerms::examine(Index marker, DesignAlgebra& algebra) {
  gram_.fetch(marker, algebra);
  Evidence evidence = kernels::curve_sums(
      gram_.column(),
      {scores_[0].unprojected.values.data(), scores_[1].unprojected.values.data(),
       information_[0].values.data(), information_[1].values.data(), information_[2].values.data()},
      genetic_[0].values.size());
  const Pair own = effects_of(marker);
  for (const Index term : {0, 1})
    evidence[term] += evidence[2 + term] * own[0] + evidence[3 + term] * own[1];
  return evidence;
}

void MarkerTerms::decide(Index marker, const Evidence& evidence, double chance,
                         RandomPool& random) {
  const auto [level, slope, both] = odds_of(evidence);
  const double total = chance * guide_.rates.rate(marker) + level + slope + both;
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
  have_scores_changed_ = true;
  const Pair change{effects[0] - before[0], effects[1] - before[1]};
  for (const Index term : {0, 1}) {
    kernels::for_each(
        genetic_[0].values.size(),
        [change, column = gram_.column(), scores = scores_[term].unprojected.values.data(),
         first = information_[term].values.data(),
         second = information_[term + 1].values.data()](Index row) {
          scores[row] -= column[row] * (first[row] * change[0] + second[row] * change[1]);
        });
    if (change[term] != 0) kernels::add_scaled(change[term], gram_.column(), genetic_[term].values);
  }
}

void MarkerTerms::rearrange(Index sweep, const Partition& neighbourhoods, DesignAlgebra& algebra,
                            Rng& rng) {
  for (auto next = effects_.begin(); next != effects_.end();) {
    const MarkerRange range = neighbourhoods[neighbourhoods.part_of(next->first)];
    const std::span visited(std::ranges::lower_bound(visits_, range.first),
                            std::ranges::lower_bound(visits_, range.last));
    for (const Index term : {0, 1}) {
      if (rng.uniform() < share_rearranged) rearrange(term, visited, true, algebra, rng);
    }
    next = effects_.lower_bound(range.last);
  }
  for (const MarkerSet& proxies : guide_.proxies.sets(sweep)) {
    for (const Index term : {0, 1}) rearrange(term, proxies, false, algebra, rng);
  }
}

void MarkerTerms::rearrange(Index term, std::span<const Index> markers, bool were_visited,
                            DesignAlgebra& algebra, Rng& rng) {
  term_effects_.clear();
  term_odds_.clear();
  for (const Index marker : markers) {
    const Pair effects = effects_of(marker);
    const bool was_at_stake = were_visited && effects[1 - term] == 0;
    term_effects_.push_back(effects[term]);
    term_odds_.push_back(prior_.odds[term] / (was_at_stake ? guide_.rates.rate(marker) : 1));
  }
  if (kernels::largest_magnitude(term_effects_) == 0) return;

  measure_scores();
  products_.resize(markers.size());
  algebra.score(scores_[term], markers, Precision::sampling, products_);
  gram_.open(information_[2 * term], markers, algebra);
  unused_.reset(markers.size());
  const auto set_term = [&](Index at, std::span<const double> value) {
    Pair effects = effects_of(markers[at]);
    effects[term] = value[0];
    gram_.fetch(markers[at], algebra);
    set(markers[at], effects);
  };
  moves_.prepare(1, prior_.variances[term], 1);
  moves_.rearrange({markers.size(), gram_.norms().data(), term_odds_.data(), products_.data(),
                    term_effects_.data(), [this](Index at) { return gram_.row(at); },
                    std::cref(set_term), unused_.pointers()},
                   rng);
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
  guide_.save(snapshot);
}

void MarkerTerms::load(const Snapshot& snapshot) {
  effects_.clear();
  for (std::span rest(snapshot.at("effects")); !rest.empty(); rest = rest.subspan(3))
    effects_[static_cast<Index>(rest[0])] = {rest[1], rest[2]};
  std::ranges::copy(snapshot.at("levels"), genetic_[0].values.begin());
  std::ranges::copy(snapshot.at("slopes"), genetic_[1].values.begin());
  inclusion_sums_ = snapshot.at("inclusion_sums");
  guide_.load(snapshot);
}

}  // namespace winnow
