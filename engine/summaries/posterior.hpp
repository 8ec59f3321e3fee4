#pragma once

#include <cmath>
#include <optional>

#include "engine/data/pair_columns.hpp"
#include "engine/data/partition.hpp"
#include "engine/prediction/spline.hpp"
#include "engine/prediction/terms.hpp"
#include "engine/priors/hyperpriors.hpp"
#include "engine/regression/path_point.hpp"
#include "engine/resampling/null_distribution.hpp"
#include "engine/summaries/diagnostics.hpp"

namespace winnow {

struct Parameter {
  /// What it belongs to. A random factor's parameter is its variance, and has the factor's name.
  /// A correlation has the other trait's.
  enum class Role {
    prior,
    likelihood,
    covariate,
    random,
    residual_correlation,
    genetic_correlation,
    effect_correlation
  };

  std::string name;
  Role role = Role::likelihood;
  std::vector<double> draws{};  ///< chain after chain
  DrawSummary summary{NAN, NAN, NAN, NAN, NAN, NAN};
  bool is_unknown = false;  ///< the data cannot tell it, so it gets no summary

  std::string label() const;
  /// Of the array that holds all of a role's parameters; empty if each stands alone.
  static std::string_view array_name(Role role);
};

/// In map order. Effects are per unit of the marker's value, in the trait's units. A marker that
/// was set aside has effect 0, and NaN for the rest.
struct MarkerPosterior {
  Index usable = 0;
  std::vector<double> mean_value;
  std::vector<double> effect;
  // Each is empty where the model or the method has none.
  std::vector<double> sd;
  std::vector<double> pip;
  std::vector<double> median;
  std::vector<double> lower;  ///< of the 95% interval, zeros included
  std::vector<double> upper;
  std::vector<double> positive;  ///< the probability of that sign
  std::vector<double> negative;
  std::vector<double> log10_bf_alone;
  std::vector<double> penalty_weight;
  std::vector<double> statistic;  ///< what a permutation test compares
  std::vector<double> size;       ///< the effect of a standard deviation, in those of the trait

  void drop_quantiles() { median = lower = upper = positive = negative = {}; }
  /// From the scale of a Design, whose columns have these `scales`.
  void to_trait_units(std::span<const double> scales, double trait_scale);
};

/// Empty without epistasis. A pair's value is the product of its centred markers.
struct PairPosterior {
  std::vector<MarkerPair> markers;
  std::vector<double> linkage;  ///< their squared correlation
  MarkerPosterior estimates;
};

/// Empty for a Bayesian fit.
struct TunedPath {
  std::vector<PathPoint> points;
  Index chosen = 0;
  std::optional<Tuning> tuning;  ///< none if there was no choice
  /// Of the first markers to enter, per standard deviation of the marker.
  struct Track {
    Index marker = 0;
    Index point = 0;
    double effect = 0;
  };
  std::vector<Track> tracks;
  bool has_tests = false;  ///< whether the standard errors are those of least squares

  const PathPoint& fit() const { return points[chosen]; }
};

/// Empty unless markers have PIPs.
struct RegionPosterior {
  Partition markers{{0}};
  std::vector<double> pip;  ///< that it is a QTL
  std::vector<double> q_value;
};

/// The worst diagnostics of a fit's chains, and the verdict on any fit.
struct Convergence {
  double rhat = NAN;
  std::string rhat_parameter;
  double ess = NAN;
  std::string ess_parameter;
  /// The standard error of a marker's or region's PIP, from the spread between chains.
  double pip_error = NAN;
  bool passed = false;
};

struct BayesFactor {
  double value = NAN;
  bool is_capped = false;  ///< the true one may be larger than so many sweeps can show
};

/// Empty without permutations.
struct PermutedFits {
  std::string_view statistic;  ///< in words
  NullDistribution markers;    ///< and pairs
  NullDistribution regions;
  NullDistribution groups;
  Index unconverged = 0;
  bool is_by_groups_alone = false;  ///< then markers only repeat their group's statistic
  /// The name of what was tested. The traits of a joint fit have one test, which the last one
  /// names.
  std::string subject{};
};

/// Empty without visits. Each term is a trait of its own, whose value multiplies its curve.
struct CurvePosterior {
  struct Part {
    std::string name;
    MarkerPosterior markers{};
    double intercept = 0;
    std::vector<Term> covariates{};
    std::vector<double> genetic_values{};
  };
  /// Of a marker's whole curve.
  struct Test {
    Index marker = 0;
    double wald = 0;
    double log10_p = 0;
    std::vector<double> covariance;  ///< of its effects on the terms
  };

  CurveShape shape;
  std::vector<Part> terms;
  bool are_smooth = false;  ///< or else the terms are level and slope
  std::vector<Test> tests;
};

/// The set of groups, or else of markers, that had effects most often.
struct BestModel {
  std::vector<Index> members;  ///< ascending
  double frequency = NAN;      ///< NaN if the draws were not kept
};

/// A marker's PIP in the first two chains.
struct ChainPips {
  Index marker = 0;
  double first = 0;
  double second = 0;
};

struct EmOutcome {
  Index rounds = 0;
  bool is_at_limit = false;  ///< where the slab would become the spike
};

/// What any fit has found, with or without a prior.
struct Posterior {
  Index chains = 0;             ///< none for variational Bayes
  Index kept_sweeps = 0;        ///< per chain
  Index kept_by_screening = 0;  ///< none if there was no screening
  Index responses = 1;          ///< that were fitted together
  bool is_study = false;
  bool is_logistic = false;  ///< then effects, genetic values and terms are log odds
  bool selects_groups = false;
  MarkerPosterior markers;
  PairPosterior pairs;
  RegionPosterior regions;
  std::vector<double> group_pips;
  std::vector<ChainPips> chain_pips;  ///< of the likeliest markers
  CurvePosterior curves;  ///< with these, the markers' effects are the means over the visits, and
                          ///< their PIPs for any term
  BestModel best_model;
  EmOutcome em;
  PermutedFits permuted;
  TunedPath path;
  std::vector<Parameter> parameters;
  std::vector<Term> terms;
  /// Of the stored rows and then the candidates. The standard deviations may be empty.
  std::vector<double> genetic_values;
  std::vector<double> genetic_sds;
  std::vector<double> lower_bounds;  ///< after each sweep of variational Bayes
  Convergence convergence;
  BetaPrior marker_prior;
  BetaPrior region_prior;  ///< of a marker making its region a QTL

  bool is_sampled() const { return chains > 0; }
  bool is_bayesian() const { return path.points.empty(); }
  /// Null if there is none.
  const Parameter* find(std::string_view name, Parameter::Role role) const;
  bool has_curves() const { return !curves.terms.empty(); }
  double intercept() const {
    return has_curves() ? NAN : find("intercept", Parameter::Role::likelihood)->summary.mean;
  }
  /// The marker with the largest PIP.
  Index lead_marker(Index region) const;

  /// What a permutation test compares: sampled PIPs, or else the largest statistic among the
  /// markers.
  std::vector<double> region_statistics() const;
  std::vector<double> group_statistics(std::span<const Index> group_of) const;
  bool has_sampled_pips() const { return is_sampled() && !markers.pip.empty(); }
  /// The prior odds that a region is a QTL.
  double region_prior_odds(Index region) const;
  /// For sampled PIPs: posterior odds over prior odds.
  BayesFactor marker_bayes_factor(Index marker) const;
  BayesFactor region_bayes_factor(Index region) const;

  /// For all but the markers and pairs.
  void to_trait_units(double trait_scale);
};

}  // namespace winnow
