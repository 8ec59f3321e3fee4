#include "drivers/resources.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include "io/text/numbers.hpp"

namespace winnow {
namespace {

Index of_the_system(int name) { return static_cast<Index>(sysconf(name)); }

/// The node's, or the least limit of this process's control groups, in either version.
Index memory_of_the_job() {
  Index bytes = of_the_system(_SC_PHYS_PAGES) * of_the_system(_SC_PAGESIZE);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_old = line.contains(":memory:");
    if (!is_old && !line.starts_with("0::")) continue;
    std::filesystem::path folder = is_old ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    for (const auto& name : std::filesystem::path(line.substr(line.find('/')))) {
      folder /= name.relative_path();
      if (Index limit = 0;
          std::ifstream(folder / (is_old ? "memory.limit_in_bytes" : "memory.max")) >> limit)
        bytes = std::min(bytes, limit);
    }
  }
  // SLURM need not enforce its grant through control groups. A grant of 0 is the whole node.
  const Index mebibytes = number_in_environment("SLURM_MEM_PER_NODE")
                              .value_or(number_in_environment("SLURM_MEM_PER_CPU").value_or(0) *
                                        number_in_environment("SLURM_CPUS_ON_NODE").value_or(0));
  return mebibytes == 0 ? bytes : std::min(bytes, mebibytes << 20);
}

Index memory_domain() {
  unsigned domain = 0;
  getcpu(nullptr, &domain);
  return domain;
}

/// Where Open MPI and MPICH keep shared memory.
Index free_shared_memory() {
  std::error_code absent;
  const Index bytes = std::filesystem::space("/dev/shm", absent).available;
  return absent ? 0 : bytes;
}

}  // namespace

std::optional<Index> number_in_environment(const char* name) {
  const char* text = std::getenv(name);
  const std::optional<double> number = parse_number(text == nullptr ? "" : text);
  if (!number || *number < 0) return {};
  return static_cast<Index>(*number);
}

Resources::Resources(const Communicator& world) {
  // Read once: making BLAS single-threaded lowers it.
  static const auto openmp_default = static_cast<Index>(omp_get_max_threads());
  const Communicator node = world.node();
  neighbours = node.split(memory_domain());
  cluster = {world.size(), world.minimum(memory_of_the_job() / node.size()),
             world.minimum(neighbours.size()),
             world.minimum(free_shared_memory() / 10 * 9 / node.size() * neighbours.size())};
  const Index on_the_node =
      number_in_environment("SLURM_CPUS_ON_NODE").value_or(of_the_system(_SC_NPROCESSORS_ONLN));
  bound_cores = world.minimum(omp_get_num_procs());
  granted_cores = world.minimum(std::max<Index>(
      1, number_in_environment("SLURM_CPUS_PER_TASK").value_or(on_the_node / node.size())));
  default_threads = world.minimum(std::min(openmp_default, granted_cores));
}

std::pair<Index, Index> memory_so_far() {
  std::pair<Index, Index> bytes;
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "VmRSS:") status >> bytes.first;
    if (word == "VmHWM:") status >> bytes.second;
  }
  return {1024 * bytes.first, 1024 * bytes.second};
}

}  // namespace winnow
