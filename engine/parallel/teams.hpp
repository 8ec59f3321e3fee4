#pragma once

#include "engine/parallel/communicator.hpp"

namespace winnow {

struct TeamShape {
  Index marker_shards = 1;
  Index sample_shards = 1;

  Index ranks() const { return marker_shards * sample_shards; }
};

/// The ranks among which one rank's genotypes are divided, or held once.
struct Placement {
  Communicator team{};     ///< a whole copy: a grid of the next two
  Communicator markers{};  ///< those with the same individuals
  Communicator samples{};  ///< those with the same markers
  Communicator holders{};  ///< those of other teams with the same part in the same memory
};

/// Ranks in teams of consecutive ranks, each of which has one copy of the genotypes.
class Teams {
 public:
  /// As many teams as fit; ranks left over give some of them more marker shards. The sample shards
  /// divide the world's size. Ranks among the `neighbours` hold equal parts once.
  Teams(Communicator world, TeamShape shape, const Communicator& neighbours);
  /// One team of all, whose genotypes are loaded already.
  explicit Teams(const Communicator& team) : world_(team), count_(1), placement_{team} {}

  const Communicator& world() const { return world_; }
  const Communicator& own() const { return placement_.team; }
  const Placement& placement() const { return placement_; }
  Index count() const { return count_; }
  Index own_index() const { return world_.rank() / sample_shards_ * count_ / marker_shards(); }
  /// The world rank of a team's root.
  Index leader(Index team) const {
    return divide_up(team * marker_shards(), count_) * sample_shards_;
  }

 private:
  /// Of all teams.
  Index marker_shards() const { return world_.size() / sample_shards_; }

  Communicator world_;
  Index sample_shards_ = 1;
  Index count_;
  Placement placement_;
};

}  // namespace winnow
