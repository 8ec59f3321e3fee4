#include <cstdlib>

#include <boost/test/unit_test.hpp>

#include "engine/groups/group_sampler.hpp"
#include "engine/priors/model.hpp"
#include "tests/support/problem.hpp"

using namespace winnow;
using namespace winnow::test;

namespace group_geweke_tests {

constexpr Index rows = 14;
constexpr Index markers = 5;
constexpr Index width = 2;
constexpr Index sweeps = 20;
const Index replicates = std::getenv("WINNOW_LONG_TESTS") == nullptr ? 8'000 : 300'000;

/// Draws a rule's hyperparameters into a snapshot, and returns each column's scale.
using ScalePrior = std::function<arma::vec(const GroupLayout&, Snapshot&)>;

struct Draw {
  Snapshot positives;
  arma::mat covariance;
  arma::mat effects;  ///< a row for each column
};

/// Parameters from the prior and data given them are a draw from the posterior, which sweeps must
/// leave as it is (Geweke 2004). The columns correlate by 0.94, and the groups are unequal.
struct GroupProblemCheck {
  arma::mat draw_covariance() {
    if (is_logistic && !selects_groups)
      return arma::eye(responses, responses) * std::pow(arma::datum::pi, 2) / 3;
    const arma::mat deviates = normals(6, responses, rng);
    return 3 * arma::inv_sympd(deviates.t() * deviates);
  }

  Draw from_prior(const GroupLayout& layout, Snapshot& state) {
    Draw draw{{}, draw_covariance(), arma::zeros(markers, responses)};
    const double odds = rng.gamma(2) / rng.gamma(3);
    draw.positives["inclusion_odds"] = {odds};
    const arma::vec scales = scale_prior(layout, draw.positives);
    state["scales"].assign_range(scales);
    for (Index group = 0; group < layout.groups(); ++group) {
      const double own = odds * (priors.groups.odds.empty() ? 1 : priors.groups.odds[group]);
      const bool is_active = rng.uniform() < own / (1 + own);
      state["is_active"].push_back(is_active ? 1 : 0);
      for (Index column = layout[group].first; is_active && column < layout[group].last; ++column) {
        draw.effects.row(column) =
            scales[column] * normals(1, responses, rng) * arma::chol(draw.covariance);
      }
    }
    const arma::mat by_rows = draw.effects.t();
    state["effects"].assign_range(by_rows);
    state["covariance"].assign_range(draw.covariance);
    state["visit_levels"] = {76, 255, 153, 38, 255};
    state["visit_levels"].resize(layout.groups());
    nest("", draw.positives, state);
    return draw;
  }

  /// Returns a function of what is observed, for the effects to agree with.
  arma::mat draw_traits(const Draw& draw, const Design& design, std::vector<Trait>& traits,
                        Snapshot& state) {
    if (is_logistic) return draw_studies(draw, traits, state);
    arma::mat noise = normals(rows, responses, rng) * arma::chol(draw.covariance);
    if (!weights.empty()) noise.each_col() /= arma::sqrt(weights);
    arma::mat values = columns * draw.effects + noise;
    for (Index k = 0; k < responses; ++k) {
      Response response{{values.begin_col(k), values.end_col(k)}, {}, 1};
      response.coordinates = design.covariates().project_out(response.values);
      traits.push_back({.name = "y",
                        .rows = {},
                        .covariates = design.covariates(),
                        .response = response,
                        .missing = missing[k]});
    }
    // What the covariates explain is no evidence under their flat prior.
    const Index complete = missing[0].empty() ? rows : rows - 7;
    values.tail_rows(complete) =
        without_covariates(values.tail_rows(complete), covariate.tail_rows(complete));
    values.head_rows(rows - complete).zeros();
    return values;
  }

  arma::mat draw_studies(const Draw& draw, std::vector<Trait>& traits, Snapshot& state) {
    arma::mat values(rows, responses, arma::fill::zeros);
    const arma::mat genetic = columns * draw.effects;
    for (Index k = 0; k < responses; ++k) {
      const Index first = k == 0 ? 0 : 8;
      const Index count = k + 1 == responses ? rows - first : 8;
      Trait study{"y",
                  {},
                  basis_of(k == 0 ? arma::mat(covariate.head_rows(count)) : arma::mat(count, 0)),
                  {}};
      arma::vec log_odds = genetic.col(k).subvec(first, first + count - 1);
      for (Index column = 0; column < study.covariates.columns(); ++column) {
        const double coordinate = state["study" + std::to_string(k) + "_fixed"].emplace_back(
            std::sqrt(0.5 * static_cast<double>(count)) * rng.normal());
        log_odds += coordinate * arma::vec(study.covariates.direction(column).data(), count);
      }
      for (Index at = 0; at < count; ++at) {
        study.rows.push_back(first + at);
        study.observed.push_back(rng.uniform() < probability_of(log_odds[at]) ? 1 : 0);
        values(first + at, k) = study.observed.back() - 0.5;
      }
      traits.push_back(std::move(study));
    }
    return values;
  }

  /// Bounded or logarithmic functions, and all their products.
  arma::vec statistics(const Draw& draw, const arma::mat& values) const {
    const arma::rowvec agreement = arma::sum(values % (columns * draw.effects)) / rows;
    arma::vec basic = arma::join_cols(arma::vec{1}, arma::tanh(arma::vectorise(draw.effects)),
                                      arma::log(arma::sum(arma::square(draw.effects), 1) + 1e-3),
                                      arma::tanh(agreement.t()));
    if (!is_logistic || selects_groups) {
      basic = arma::join_cols(basic, arma::log(draw.covariance.diag()),
                              arma::vec{std::tanh(draw.covariance(0, responses - 1))});
    }
    for (const auto& entry : draw.positives)
      basic = arma::join_cols(basic, arma::log(arma::vec(entry.second)));
    return with_products(basic);
  }

  void check(const Model& model) {
    selects_groups = model.groups.selects_groups;
    priors.priors.insert(
        {{"inclusion_probability", {2, 3}}, {covariance_setting(is_logistic).name, {6, 3}}});
    priors.fixed["covariate_variance"] = {0.5};
    const Genotypes genotypes = store(values_of_markers, Storage::dense);
    const Design design(
        genotypes, RowSet::all(rows),
        basis_of(is_logistic && responses > 1 ? arma::mat(rows, 0) : covariate, weights), 0, 1);
    const GroupLayout layout(design,
                             {.group_of = std::span(group_of).first(selects_groups ? markers : 0),
                              .with_eigenvectors = model.groups.has_equal_scales,
                              .may_be_a_panel = is_panel});
    DesignAlgebra algebra(design, 1);
    for (Index column = 0; column < markers; ++column)
      columns.col(column) = standardised(values_of_markers).col(layout.marker(column));

    arma::running_stat_vec<arma::vec> differences;
    for (Index replicate = 0; replicate < replicates; ++replicate) {
      Snapshot state;
      std::vector<Trait> traits;
      const Draw first = from_prior(layout, state);
      const arma::mat values = draw_traits(first, design, traits, state);
      GroupSampler sampler(layout, traits, model, priors, {.is_logistic = is_logistic});
      start_from(state, sampler, algebra);
      RandomPool random(Rng(1, Stream::sweep, replicate));
      for (Index sweep = 0; sweep < sweeps; ++sweep) sampler.sweep(algebra, random);
      sampler.save(state);
      Draw last{first.positives,
                arma::reshape(arma::vec(state["covariance"]), responses, responses),
                arma::reshape(arma::vec(state["effects"]), responses, markers).t()};
      for (auto& [name, value] : last.positives) value = state.at(name);
      differences(statistics(last, values) - statistics(first, values));
    }
    check_no_drift(differences);
  }

  static void start_from(Snapshot& state, GroupSampler& sampler, DesignAlgebra& algebra) {
    Snapshot rest;
    sampler.save(rest);
    state.merge(rest);
    sampler.load(state);
    sampler.likelihood().refresh(sampler.state(), algebra);
  }

  double weight_of(Index group) const {
    return priors.groups.weights.empty() ? 1 : priors.groups.weights[group];
  }

  void check_groups() {
    priors.priors["lambda_squared"] = {6, 2};
    scale_prior = [this](const GroupLayout& layout, Snapshot& state) {
      const double lambda2 = state["lambda_squared"].emplace_back(rng.gamma(6) / 2);
      arma::vec scales(markers);
      for (Index group = 0; group < layout.groups(); ++group) {
        const auto size = static_cast<double>(layout[group].size());
        const double variance =
            rng.gamma((static_cast<double>(responses) * size + 1) / 2) * 2 / (size * lambda2);
        scales.subvec(layout[group].first, layout[group].last - 1)
            .fill(std::sqrt(variance) / weight_of(group));
      }
      return scales;
    };
    check(*find_model("group-spike-slab"));
  }

  void check_sparse_groups() {
    priors.priors = {{"slab_variance_ratio", {3, 2}}, {"marker_probability", {3, 2}}};
    scale_prior = [this](const GroupLayout& layout, Snapshot& state) {
      const double slab = state["slab_variance_ratio"].emplace_back(rng.inverse_gamma(3, 2));
      const double odds = state["marker_odds"].emplace_back(rng.gamma(3) / rng.gamma(2));
      arma::vec scales(markers);
      for (Index column = 0; column < markers; ++column) {
        scales[column] = rng.uniform() < odds / (1 + odds)
                             ? std::sqrt(slab) * std::abs(rng.normal()) /
                                   weight_of(group_of[layout.marker(column)])
                             : 0;
      }
      return scales;
    };
    check(*find_model("sparse-group-spike-slab"));
  }

  void check_rows() {
    priors.priors = {{"slab_variance_ratio", {3, 2}}};
    scale_prior = [this](const GroupLayout& /*layout*/, Snapshot& state) {
      return arma::vec(markers).fill(
          std::sqrt(state["slab_variance_ratio"].emplace_back(rng.inverse_gamma(3, 2))));
    };
    check(*find_model("spike-slab"));
  }

  void add_complications() {
    is_panel = false;
    missing = {{{0, 1, 2, 5}, {2, 3, 4, 6}}};
    weights = arma::linspace(0.2, 1.8, rows);
    priors.groups = {.weights = penalty_weights, .odds = odds_factors};
  }

  Rng rng{8, Stream::genotypes};
  arma::mat values_of_markers =
      normals(rows, markers, rng).eval().each_col() + 4 * normals(rows, 1, rng).as_col();
  arma::mat covariate = normals(rows, 1, rng);
  std::array<Index, markers> group_of{0, 1, 0, 2, 0};
  std::array<double, 3> penalty_weights{1.5, 0.6, 1};
  std::array<double, 3> odds_factors{3, 0.4, 1};
  arma::vec weights;                              ///< with a mean of 1
  std::array<std::vector<Index>, width> missing;  ///< among the first seven
  Index responses = width;
  bool is_panel = true;
  bool is_logistic = false;
  bool selects_groups = false;
  PriorOptions priors;
  ScalePrior scale_prior;
  arma::mat columns = arma::zeros(rows, markers);
};

}  // namespace group_geweke_tests

BOOST_FIXTURE_TEST_SUITE(group_geweke_tests, GroupProblemCheck)

BOOST_AUTO_TEST_CASE(groups_keep_their_prior) { check_groups(); }
BOOST_AUTO_TEST_CASE(sparse_groups_keep_their_prior) { check_sparse_groups(); }
BOOST_AUTO_TEST_CASE(rows_keep_their_prior) { check_rows(); }

BOOST_AUTO_TEST_CASE(groups_keep_it_with_missing_values_and_weights) {
  add_complications();
  check_groups();
}

BOOST_AUTO_TEST_CASE(sparse_groups_keep_it_with_missing_values_and_weights) {
  add_complications();
  check_sparse_groups();
}

BOOST_AUTO_TEST_CASE(groups_keep_it_over_studies) {
  is_logistic = true;
  check_groups();
}

BOOST_AUTO_TEST_CASE(sparse_groups_keep_it_over_studies) {
  is_logistic = true;
  check_sparse_groups();
}

BOOST_AUTO_TEST_CASE(markers_keep_it_for_one_binary_trait) {
  is_logistic = true;
  responses = 1;
  check_rows();
}

BOOST_AUTO_TEST_SUITE_END()
