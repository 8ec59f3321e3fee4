#include <deque>

#include <boost/math/tools/minima.hpp>

#include "engine/data/gathered.hpp"
#include "engine/data/partition.hpp"
#include "engine/parallel/threads.hpp"
#include "engine/resampling/shuffler.hpp"
#include "engine/scan/kinship.hpp"
#include "engine/scan/marker_scan.hpp"

namespace winnow {
namespace {

/// The ratio of the genetic to the residual variance runs from 1e-5 to 1e5, as in GEMMA.
constexpr Index nodes = 93;

/// Between the nodes, by the polynomial through the eight nearest. What is interpolated is analytic
/// within 12 nodes of the real axis, so the error is near 1e-8.
double interpolate(const double* values, double place) {
  constexpr Index order = 8;
  const auto first = static_cast<Index>(std::clamp(place - 3, 0.0, double{nodes - order}));
  std::array<double, order> table{};
  std::copy_n(values + first, order, table.begin());
  place -= static_cast<double>(first);
  for (Index level = 1; level < order; ++level) {
    for (Index at = 0; at + level < order; ++at) {
      table[at] += (table[at + 1] - table[at]) * (place - static_cast<double>(at)) /
                   static_cast<double>(level);
    }
  }
  return table[0];
}

/// One trait and kinship K, with V = I + ratio * K at every node.
struct Profile {
  const double* log_determinants;
  std::vector<double> squares;  ///< y' V^-1 y

  /// At the marker's own restricted maximum likelihood. It has x' V^-1 y and x' V^-1 x.
  Test test(const double* scores, const double* norms, Index individuals, Index df) const {
    std::array<double, nodes> deviances{};
    for (Index node = 0; node < nodes; ++node) {
      const double left = std::max(squares[node] - scores[node] * scores[node] / norms[node],
                                   1e-16 * squares[node]);
      deviances[node] =
          log_determinants[node] + std::log(norms[node]) + static_cast<double>(df) * std::log(left);
    }
    const auto nearest =
        static_cast<double>(std::ranges::min_element(deviances) - deviances.begin());
    const double place = boost::math::tools::brent_find_minima(
                             [&](double at) { return interpolate(deviances.data(), at); },
                             std::max(nearest - 1, 0.0), std::min(nearest + 1, nodes - 1.0), 26)
                             .first;
    return Test::by_least_squares(interpolate(scores, place), interpolate(norms, place),
                                  interpolate(squares.data(), place), individuals, df);
  }
};

/// Whole chromosomes, but that many short ones are left out together.
Partition sets_to_leave_out(const Design& design) {
  const Index markers = design.shard().markers();
  const std::vector<Index> usable = design.usable_in({0, markers});
  const Partition chromosomes = Partition(design.genotypes().chromosome_starts).restricted(usable);
  return chromosomes.joined(chromosomes.size() > 64 ? usable.size() / 64 : 0)
      .extended(usable, markers);
}

class MixedScan final : public MarkerScan {
 public:
  explicit MixedScan(const ScanTask& task) : task_(task), sets_(sets_to_leave_out(task.design)) {}

  /// Each worker takes one set, for which it holds four matrices of the kinship's size.
  Index test_from(Index first, const Sink& sink) override {
    if (kinship_.empty()) kinship_ = kinship_of(task_.design, task_.threads);
    const Communicator& team = task_.design.shard().team();
    const Index workers = std::clamp<Index>((Index{1} << 27) / kinship_.n_elem, 1, task_.threads);
    const Index first_set = sets_.part_of(first);
    const Index last_set = std::min(first_set + workers * team.size(), sets_.size());
    std::vector<std::vector<Index>> markers;
    std::deque<Gathered> columns;
    for (Index set = first_set; set < last_set; ++set) {
      markers.push_back(task_.design.usable_in(sets_[set]));
      columns.emplace_back(task_.design, markers.back(), Gathered::Rows::fitted, 1);
      if (set % team.size() == team.rank()) continue;
      markers.pop_back();
      columns.pop_back();
    }
    if (!markers.empty())
      in_parallel(markers.size(),
                  [&](Index at) { test_set(markers[at], columns[at].design(), sink); });
    return sets_[last_set - 1].last;
  }

 private:
  void test_set(std::span<const Index> markers, const Design& own, const Sink& sink) const {
    const auto [eigenvalues, eigenvectors] =
        Kinship(sets_.size() == 1 ? kinship_ : arma::mat(kinship_ - kinship_of(own, 1)));
    const arma::mat inverses = 1 / (1 + eigenvalues * arma::logspace(-5, 5, nodes).t());
    const arma::vec log_determinants = -arma::sum(arma::log(inverses)).t();
    std::vector<Profile> profiles;
    arma::mat rotated_traits(eigenvalues.n_elem, task_.traits.size());
    for (const Trait& trait : task_.traits) {
      arma::vec values(rooted_residuals(trait));
      rotated_traits.col(profiles.size()) = values = eigenvectors.t() * values;
      profiles.push_back({log_determinants.memptr(), arma::conv_to<std::vector<double>>::from(
                                                         inverses.t() * arma::square(values))});
    }
    const Partition batches = Partition::regular(markers.size(), kinship_batch);
    for (Index batch = 0; batch < batches.size(); ++batch) {
      const arma::mat rotated = eigenvectors.t() * projected_rows(own, batches[batch]).t();
      const arma::mat norms = inverses.t() * arma::square(rotated);
      for (Index trait = 0; trait < profiles.size(); ++trait) {
        const arma::mat scores = inverses.t() * (rotated.each_col() % rotated_traits.col(trait));
        for (Index at = 0, slot = batches[batch].first; at < scores.n_cols; ++at, ++slot) {
          sink(trait, markers[slot],
               profiles[trait]
                   .test(scores.colptr(at), norms.colptr(at), own.rows().size(),
                         own.covariates().degrees_of_freedom() - 1)
                   .in_units(own.scales()[slot] * task_.traits[trait].response.scale));
        }
      }
    }
  }

  ScanTask task_;
  Partition sets_;
  arma::mat kinship_;
};

}  // namespace

std::unique_ptr<MarkerScan> mixed_scan(const ScanTask& task) {
  return std::make_unique<MixedScan>(task);
}

}  // namespace winnow
