#include <map>
#include <unordered_map>

#include <boost/math/distributions/binomial.hpp>

#include "engine/error.hpp"
#include "io/input/studies.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

using Pair = std::pair<Index, Index>;

/// The calls of some individuals at up to a thousand markers.
class Probes {
 public:
  Probes(const GenotypeFile& file, std::span<const Pair> pairs) {
    for (const auto& [first, second] : pairs)
      individuals_.insert(individuals_.end(), {first, second});
    std::ranges::sort(individuals_);
    individuals_.erase(std::ranges::unique(individuals_).begin(), individuals_.end());
    const std::vector<Index> markers = probe_markers(file);
    const LoadedColumns loaded =
        file.load({individuals_, markers, Shard(markers.size()), ColumnUse::prediction}, 1);
    calls_.assign(markers.size(), std::vector<double>(padded_rows(individuals_.size())));
    for (Index slot = 0; slot < markers.size(); ++slot)
      loaded.columns->expand(slot, calls_[slot].data());
  }

  /// But for errors of genotyping. Calls of 0 in both say little where most alleles are rare.
  bool are_alike(Index first, Index second) const {
    const Index one = std::ranges::lower_bound(individuals_, first) - individuals_.begin();
    const Index other = std::ranges::lower_bound(individuals_, second) - individuals_.begin();
    Index telling = 0;
    Index different = 0;
    for (const std::vector<double>& calls : calls_) {
      telling += calls[one] + calls[other] > 0.5 ? 1 : 0;
      different += std::abs(calls[one] - calls[other]) > 0.5 ? 1 : 0;
    }
    return 20 * different < telling;
  }

 private:
  std::vector<Index> individuals_;
  std::vector<std::vector<double>> calls_;  ///< by marker
};

/// With few markers strangers look alike too, so namesakes are compared with mismatched pairs.
Index count_twins(const Probes& probes, std::span<const Pair> pairs) {
  const Index count = pairs.size();
  const Index shifts = std::min(count - 1, divide_up(2000, count));
  Index alike = 0;
  Index by_chance = 0;
  for (Index at = 0; at < count; ++at) {
    alike += probes.are_alike(pairs[at].first, pairs[at].second) ? 1 : 0;
    for (Index shift = 1; shift <= shifts; ++shift)
      by_chance += probes.are_alike(pairs[at].first, pairs[(at + shift) % count].second) ? 1 : 0;
  }
  if (alike == 0 || by_chance == 0) return alike;
  const boost::math::binomial chance(
      static_cast<double>(count),
      static_cast<double>(by_chance) / static_cast<double>(count * shifts));
  return alike == count || cdf(complement(chance, alike - 1)) < 1e-4 ? alike : 0;
}

}  // namespace

void refuse_shared_individuals(std::span<const Study> studies, const GenotypeFile& stacked,
                               std::span<const Index> used, Log& log) {
  constexpr Index most_pairs = 20'000;
  const std::vector<Individual>& individuals = stacked.roster().individuals;
  const auto study_of = [=](Index individual) {
    return &*std::prev(std::ranges::upper_bound(studies, individual, {}, &Study::first));
  };
  std::unordered_map<std::string, std::vector<Index>> by_id;
  std::map<std::pair<const Study*, const Study*>, std::vector<Pair>> namesakes;
  std::vector<Pair> all;
  for (const Index individual : used) {
    std::vector<Index>& earlier = by_id[lower_case(individuals[individual].id)];
    for (const Index other : earlier) {
      if (study_of(other) == study_of(individual) || all.size() == most_pairs) continue;
      namesakes[{study_of(other), study_of(individual)}].push_back(
          all.emplace_back(other, individual));
    }
    if (earlier.size() < studies.size()) earlier.push_back(individual);
  }
  if (all.empty()) return;
  const Probes probes(stacked, all);
  for (const auto& [both, pairs] : namesakes) {
    const Index twins = count_twins(probes, pairs);
    if (twins == 0) continue;
    const Pair example = *std::ranges::find_if(
        pairs, [&](Pair pair) { return probes.are_alike(pair.first, pair.second); });
    throw InputError(
        "the studies {} and {} share {} by id and genotypes, such as {}, whose evidence would "
        "count twice; keep each in the trait table of one study only, and divide shared controls "
        "between them",
        in_quotes(both.first->name), in_quotes(both.second->name), count_of(twins, "individual"),
        in_quotes(individuals[example.first].id));
  }
  log.line(
      "Some ids occur in several studies, but with other genotypes, so they are taken as different "
      "individuals");
}

}  // namespace winnow
