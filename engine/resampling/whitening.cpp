#include "engine/resampling/whitening.hpp"

#include <deque>

#include "engine/data/gathered.hpp"
#include "engine/data/partition.hpp"
#include "engine/parallel/threads.hpp"
#include "engine/resampling/shuffler.hpp"
#include "engine/scan/kinship.hpp"

namespace winnow {
namespace {

std::vector<double> listed(const arma::mat& column) { return {column.begin(), column.end()}; }

}  // namespace

Whitening::Whitening(std::span<const Trait> traits, const Design* markers, Index threads) {
  std::ranges::transform(traits, std::back_inserter(residuals_), rooted_residuals);
  if (markers == nullptr) return;
  kinship_ = std::make_shared<Kinship>(kinship_of(*markers, threads));
  for (std::vector<double>& residuals : residuals_) {
    roots_.push_back(listed(
        arma::sqrt(kinship_->precisions(residuals, markers->covariates().degrees_of_freedom()))));
    residuals = listed(kinship_->times(roots_.back(), arma::vec(residuals)));
  }
}

/// BLAS may round a column by its place in a product, so each replicate has a place of its own.
void Whitening::whiten(Index trait, std::span<const Index> replicates,
                       std::span<std::vector<double>> columns) const {
  constexpr Index width = 32;
  for (Index first = 0, last = 0; kinship_ && first < columns.size(); first = last) {
    arma::mat block(roots_[trait].size(), width, arma::fill::zeros);
    for (; last < columns.size() && replicates[last] / width == replicates[first] / width; ++last) {
      std::ranges::copy(columns[last], block.colptr(replicates[last] % width));
    }
    block = kinship_->times(roots_[trait], block);
    for (Index at = first; at < last; ++at)
      std::copy_n(block.colptr(replicates[at] % width), columns[at].size(), columns[at].begin());
  }
}

std::vector<double> Whitening::colour(Index trait, std::vector<double> column) const {
  if (!kinship_ || column.empty()) return column;
  return listed(kinship_->times(1 / arma::vec(roots_[trait]), arma::vec(column)));
}

std::vector<std::vector<double>> Whitening::norms(const Design& markers, Index threads) const {
  const Communicator& team = markers.shard().team();
  const std::vector<Index> usable = markers.usable_in({0, markers.shard().markers()});
  const Partition batches = Partition::regular(usable.size(), kinship_batch);
  std::vector norms(roots_.size(), std::vector<double>(markers.shard().markers()));
  for (Index next = 0; next < batches.size();) {
    std::deque<Gathered> own;
    std::vector<Index> firsts;
    for (const Index last = std::min(next + threads * team.size(), batches.size()); next < last;
         ++next) {
      own.emplace_back(markers,
                       std::span(usable).subspan(batches[next].first, batches[next].size()),
                       Gathered::Rows::fitted, 1);
      next % team.size() == team.rank() ? firsts.push_back(batches[next].first) : own.pop_back();
    }
    if (own.empty()) continue;
    in_parallel(own.size(), [&](Index part) {
      const Design& batch = own[part].design();
      const arma::mat squares =
          arma::square(projected_rows(batch, {0, batch.norms().size()}) * kinship_->eigenvectors);
      for (Index trait = 0; trait < norms.size(); ++trait) {
        const arma::vec sums = squares * arma::square(arma::vec(roots_[trait]));
        for (Index at = 0; at < sums.n_elem; ++at)
          norms[trait][usable[firsts[part] + at]] = sums[at];
      }
    });
  }
  for (std::vector<double>& of_trait : norms) team.sum(of_trait);
  return norms;
}

}  // namespace winnow
