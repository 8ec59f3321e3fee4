#include "engine/parallel/teams.hpp"

#include <algorithm>

#include <omp.h>
#include <unistd.h>

namespace winnow {

Resources survey_resources(const Communicator& world, std::optional<Index> threads_asked) {
  // Read once: making BLAS single-threaded lowers it.
  static const auto openmp_default = static_cast<Index>(omp_get_max_threads());
  const auto system = [](int name) { return static_cast<Index>(sysconf(name)); };
  const Index neighbours = world.node().size();
  const auto cores = static_cast<Index>(omp_get_num_procs());
  const Index fair_share = std::max<Index>(1, system(_SC_NPROCESSORS_ONLN) / neighbours);
  const Index threads = threads_asked.value_or(std::min(openmp_default, fair_share));
  return {
      .threads = world.minimum(std::min(threads, cores)),
      .cores = world.minimum(cores),
      .memory_bytes = world.minimum(system(_SC_PHYS_PAGES) * system(_SC_PAGESIZE) / neighbours)};
}

Index choose_shards(const Workload& work, Index ranks, Index memory_bytes) {
  const Index for_memory =
      divide_up(work.genotype_bytes,
                std::clamp<Index>(memory_bytes - std::min(work.other_bytes, memory_bytes), 1,
                                  memory_bytes / 10 * 7));
  const Index for_speed = std::min(ranks / work.jobs, work.useful_ranks_per_job);
  return std::clamp<Index>(std::max(for_memory, for_speed), 1, ranks);
}

Teams::Teams(Communicator world, Index shards)
    : world_(std::move(world)), count_(world_.size() / shards), own_(world_.split(own_index())) {}

}  // namespace winnow
