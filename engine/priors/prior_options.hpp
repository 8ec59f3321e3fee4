#pragma once

#include <map>

#include "engine/data/design.hpp"
#include "engine/priors/hyperpriors.hpp"

namespace winnow {

/// What precedes the names of the pairs' settings, parameters and saved arrays.
inline constexpr std::string_view pair_prefix = "pair_";

inline std::string prefix_of(Index part) { return std::string(part == 0 ? "" : pair_prefix); }

struct GroupPriorOptions {
  // By group, unless empty:
  std::span<const double> weights{};  ///< of its penalty
  std::span<const double> odds{};     ///< multiply its prior odds
  bool ignores_sizes = false;
  bool tunes_each = false;
  std::optional<Index> em_rounds{};  ///< or else until they settle
};

/// What the user says about the priors.
struct PriorOptions {
  using Values = std::map<std::string, std::vector<double>>;

  double heritability = 0.5;
  double qtl = 10;
  Values priors{};  ///< the parameters of a Setting's distribution, by its name
  Values fixed{};   ///< or else its value
  GroupPriorOptions groups{};

  /// The mean ratio of an effect's variance to the residual's that gives the `heritability`.
  double mean_ratio(const Design& design) const {
    return heritability / (1 - heritability) / design.total_variance();
  }
  /// The same, were the markers that screening took away to share it.
  double ratio_before_screening(const Design& design) const {
    return mean_ratio(design) * (static_cast<double>(design.usable_markers()) /
                                 static_cast<double>(design.contenders()));
  }
  /// For the markers or the pairs among `parts`. Pairs get a fifth of the genetic variance and a
  /// quarter as many QTL, and the settings whose names have their prefix.
  PriorOptions of_part(Index part, Index parts) const;

  std::vector<double> prior_of(const std::string& name, const std::vector<double>& otherwise) const;
  /// Empty if it is not fixed.
  std::vector<double> value_of(const std::string& name) const;
  BetaPrior beta(const std::string& name, double included, double excluded) const;
  /// `unit` is 1 in the engine's scale, as the user would write it.
  InverseGammaPrior inverse_gamma(const std::string& name, double shape, double scale,
                                  double unit = 1) const;
  /// Of one over the quantity that is named, which is gamma.
  InverseGammaPrior inverse_of_gamma(const std::string& name, double shape, double rate) const;
  InverseWishartPrior inverse_wishart(const std::string& name, double freedom, double scale,
                                      double unit = 1) const {
    const InverseGammaPrior alike = inverse_gamma(name, freedom, scale, unit);
    return {alike.shape, alike.scale, alike.fixed};
  }
};

/// A quantity that `--prior` or `--fix` can name.
struct Setting {
  std::string name;
  Index prior_values = 2;  ///< how many `--prior` takes; 0 if it does not apply
  Index fixed_values = 1;  ///< the same for `--fix`
  enum class Value { positive, probability, ascending } value = Value::positive;
};

}  // namespace winnow
