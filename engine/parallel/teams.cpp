#include "engine/parallel/teams.hpp"

namespace winnow {

Teams::Teams(Communicator world, TeamShape shape, const Communicator& neighbours)
    : world_(std::move(world)),
      sample_shards_(shape.sample_shards),
      count_(world_.size() / shape.ranks()) {
  auto& [team, markers, samples, holders] = placement_;
  team = world_.split(own_index());
  markers = team.split(team.rank() % sample_shards_);
  samples = team.split(team.rank() / sample_shards_);
  holders = neighbours.split(team.size()).split(team.rank());
}

}  // namespace winnow
