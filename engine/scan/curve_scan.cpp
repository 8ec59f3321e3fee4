#include "engine/scan/curve_scan.hpp"

#include <numbers>

#include "engine/data/partition.hpp"
#include "engine/indices.hpp"
#include "engine/longitudinal/level_and_slope.hpp"
#include "engine/longitudinal/score_variances.hpp"
#include "engine/parallel/threads.hpp"
#include "engine/resampling/shuffler.hpp"
#include "engine/summaries/p_values.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

/// What each individual brings to a marker's test.
class CurveTester {
 public:
  CurveTester(const Design& design, const Trait& trait) : design_(design) {
    const LevelAndSlope curves(trait);
    const MixedModel& model = curves.model();
    const auto [factor, weights, fit, variance] = curves.fit_without_markers();
    units_ = curves.units();
    information_ = weights.information / variance;
    const arma::mat whitener =
        arma::kron(arma::eye(2, 2), arma::inv(arma::trimatu(fit.root))) / std::sqrt(variance);
    vectors_ =
        arma::join_rows(model.scores(weights, model.left(model.sums(), fit.effects)) / variance,
                        model.fixed_scores(weights) * whitener);
    const auto taken = [&, fixed = fit.effects.n_elem](Index first, Index second) -> arma::vec {
      return arma::sum(vectors_.cols(2 + first * fixed, 1 + (first + 1) * fixed) %
                           vectors_.cols(2 + second * fixed, 1 + (second + 1) * fixed),
                       1);
    };
    score_variances_ = observed_score_variances(
        vectors_.head_cols(2), information_,
        information_ - arma::join_rows(taken(0, 0), taken(0, 1), taken(1, 1)),
        model.moments().col(1) / model.moments().col(0));
  }

  /// Calls `visit(marker, effects, covariance, chi-square)` on the Design's scale, unless the
  /// covariates determine the marker.
  template <class Visit>
  void test(DesignAlgebra& algebra, MarkerRange range, const arma::uvec& order, Index threads,
            Visit visit) const {
    const std::vector<Index> markers = design_.usable_in(range);
    const arma::mat scores =
        marker_scores(algebra, markers, vectors_.rows(order), Precision::full).t();
    const arma::mat whole = sum_by_squares(information_, markers, order, threads);
    const std::vector<arma::mat22> spreads = spreads_of(algebra, markers, whole, order, threads);
    const Index fixed = scores.n_rows / 2 - 1;
    for (Index at = 0; at < markers.size(); ++at) {
      const double* own = scores.colptr(at);
      const auto left = [&](Index first, Index second) {
        return whole(first + second, at) -
               kernels::dot_of_any_length(own + 2 + first * fixed, own + 2 + second * fixed, fixed);
      };
      const std::array information{left(0, 0), left(0, 1), left(1, 1)};
      const double determinant = information[0] * information[2] - information[1] * information[1];
      if (information[0] <= 1e-8 * whole(0, at) ||
          determinant <= 1e-8 * whole(0, at) * whole(2, at))
        continue;
      const std::array effects{(information[2] * own[0] - information[1] * own[1]) / determinant,
                               (information[0] * own[1] - information[1] * own[0]) / determinant};
      if (spreads.empty()) {
        visit(markers[at], effects,
              std::array{information[2] / determinant, information[0] / determinant},
              effects[0] * own[0] + effects[1] * own[1]);
        continue;
      }
      const arma::mat22 inverse =
          symmetric(std::array{information[2], -information[1], information[0]}.data()) /
          determinant;
      const arma::mat22 of_scores = spreads[at] * symmetric(information.data()) * spreads[at].t();
      const arma::mat22 of_effects = inverse * of_scores * inverse;
      const arma::vec2 tamed = inverse_of_lower(spreads[at]) * arma::vec2{own[0], own[1]};
      visit(markers[at], effects, std::array{of_effects(0, 0), of_effects(1, 1)},
            arma::dot(tamed, inverse * tamed));
    }
  }

  double unit(Index term) const { return units_[term]; }

 private:
  /// For each marker, what takes its scores from the model's covariance to the observed one. Both
  /// are about the marker's weighted mean, which the mean curve takes up.
  std::vector<arma::mat22> spreads_of(DesignAlgebra& algebra, std::span<const Index> markers,
                                      const arma::mat& whole, const arma::uvec& order,
                                      Index threads) const {
    if (score_variances_.empty()) return {};
    const arma::mat both = arma::join_rows(information_, score_variances_);
    const arma::mat squares =
        arma::join_cols(whole, sum_by_squares(score_variances_, markers, order, threads));
    const arma::mat sums = marker_scores(algebra, markers, both.rows(order), Precision::full).t();
    const arma::rowvec totals = arma::sum(both);
    const arma::mat22 per_total = arma::inv(symmetric(totals.memptr()));
    std::vector<arma::mat22> spreads(markers.size());
    for (Index at = 0; at < markers.size(); ++at) {
      const arma::mat22 mean = per_total * symmetric(sums.colptr(at));
      const auto about_the_mean = [&](Index first) -> arma::mat22 {
        const arma::mat22 crossed = symmetric(sums.colptr(at) + first) * mean;
        return symmetric(squares.colptr(at) + first) - crossed - crossed.t() +
               mean.t() * symmetric(totals.memptr() + first) * mean;
      };
      spreads[at] = rescaling(about_the_mean(0), about_the_mean(3));
    }
    return spreads;
  }

  /// A column for each marker: the individuals' `matrices`, weighted by its squares.
  arma::mat sum_by_squares(const arma::mat& matrices, std::span<const Index> markers,
                           const arma::uvec& order, Index threads) const {
    if (arma::all(arma::range(matrices) <= 1e-13 * matrices.max()))
      return arma::repmat(arma::sum(matrices).t(), 1, markers.size());
    const arma::mat moved = matrices.rows(order);
    const Shard& shard = design_.shard();
    std::vector<Index> places = indices_below(markers.size());
    std::erase_if(places, [&](Index at) { return !shard.owns(markers[at]); });
    arma::mat sums(matrices.n_cols, markers.size(), arma::fill::zeros);
    split_over_threads(places.size(), threads, [&](Index first, Index last) {
      const auto columns = design_.genotypes().columns->algebra(design_.rows(), design_.means(), 1);
      std::vector<Index> slots;
      for (Index at = first; at < last; ++at) slots.push_back(shard.slot(markers[places[at]]));
      std::vector<double> squares(slots.size());
      for (Index entry = 0; entry < moved.n_cols; ++entry) {
        columns->squares(design_.rows().spread({moved.colptr(entry), moved.n_rows}),
                         Precision::full, design_.means(), slots, squares.data());
        for (Index at = 0; at < slots.size(); ++at)
          sums(entry, places[first + at]) = squares[at] * std::pow(design_.scales()[slots[at]], 2);
      }
    });
    shard.team().sum(std::span(sums.memptr(), sums.n_elem));
    return sums;
  }

  const Design& design_;
  arma::rowvec2 units_;
  arma::mat information_;
  arma::mat score_variances_;  ///< empty where the information serves
  arma::mat vectors_;          ///< the two scores, and then the whitened fixed effects' for each
};

constexpr Index curve_markers_at_once = 8192;

double lod_of_chi_square(double statistic) { return statistic / (2 * std::numbers::ln10); }

class CurveScan final : public MarkerScan {
 public:
  explicit CurveScan(const ScanTask& task)
      : task_(task), tester_(task.design, task.traits[0]), algebra_(task.design, task.threads) {}

  Index test_from(Index first, const Sink& sink) override {
    const Design& design = task_.design;
    const MarkerRange range{first,
                            std::min(first + curve_markers_at_once, design.shard().markers())};
    const auto count = static_cast<double>(design.rows().size());
    for (Index marker = range.first; marker < range.last; ++marker) {
      for (Index term = 0; term < scanned_terms.size() && design.shard().owns(marker); ++term)
        sink(term, marker, {});
    }
    tester_.test(
        algebra_, range, arma::regspace<arma::uvec>(0, design.rows().size() - 1), task_.threads,
        [&](Index marker, const auto& effects, const auto& variances, double both) {
          if (!design.shard().owns(marker)) return;
          for (const Index term : {0, 1}) {
            const double z = effects[term] / std::sqrt(variances[term]);
            const Test test{effects[term],
                            std::sqrt(variances[term]),
                            lod_of_chi_square(z * z),
                            log10_p_of_z(z),
                            count,
                            0,
                            lod_of_chi_square(z * z)};
            sink(term, marker,
                 test.in_units(design.scales()[design.shard().slot(marker)] * tester_.unit(term)));
          }
          const double lod = lod_of_chi_square(both);
          sink(2, marker,
               {NAN, NAN, lod, -lod, count, 0, lod});  // with two degrees of freedom, p is 10^-LOD
        });
    return range.last;
  }

 private:
  ScanTask task_;
  CurveTester tester_;
  DesignAlgebra algebra_;
};

}  // namespace

std::unique_ptr<MarkerScan> curve_scan(const ScanTask& task) {
  return std::make_unique<CurveScan>(task);
}

ReplicateTask permuted_curve_scans(std::string name, const Design& design, const Trait& trait,
                                   const ResamplingPlan& plan) {
  const auto tester = std::make_shared<CurveTester>(design, trait);
  const Shuffler shuffler(plan, trait, design.genotypes().columns->rows());
  return {
      std::move(name), plan.replicates, 1, [=, &design](const Crew& crew) {
        return singly([=, &design, &crew,
                       algebra =
                           std::make_shared<DesignAlgebra>(design, crew.threads)](Index replicate) {
          const arma::uvec order = arma::conv_to<arma::uvec>::from(shuffler.order(replicate));
          Outcome largest(scanned_terms.size());
          const Partition parts =
              Partition::regular(design.shard().markers(), curve_markers_at_once);
          for (Index part = 0; part < parts.size(); ++part) {
            tester->test(
                *algebra, parts[part], order, crew.threads,
                [&](Index /*marker*/, const auto& effects, const auto& variances, double both) {
                  for (const Index term : {0, 1})
                    largest[term] = std::max(
                        largest[term],
                        lod_of_chi_square(std::pow(effects[term] / std::sqrt(variances[term]), 2)));
                  largest[2] = std::max(largest[2], lod_of_chi_square(both));
                });
            crew.pulse();
          }
          return largest;
        });
      }};
}

}  // namespace winnow
