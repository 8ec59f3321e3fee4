#include "drivers/machine.hpp"

#include "engine/error.hpp"
#include "io/text/strings.hpp"
#include "kernels/dense.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {

Machine::Machine(const Invocation& invocation, const RunOptions& options)
    : world_(invocation.world),
      shards_(options.shards),
      resources_(survey_resources(world_, options.threads)) {
  const Communicator& world = world_;
  Log& log = invocation.log;
  log.line("winnow {}: {}", WINNOW_VERSION, invocation.text);
  world.agree_on([&] {
    if (shards_ > world.size()) {
      throw InputError(
          "--shards {0} needs {0} ranks, but this run has {1}; start it with mpirun "
          "-np {0}, or lower --shards",
          shards_.value_or(0), world.size());
    }
  });
  kernels::keep_blas_single_threaded();
  for (const auto set : kernels::supported_instruction_sets()) {
    if (name(set) == options.kernels) kernels::active_instruction_set = set;
  }
  log.line("{} x {}; {} kernels; OpenBLAS for {}", count_of(world.size(), "rank"),
           count_of(threads(), "thread"), name(kernels::active_instruction_set),
           kernels::blas_core_name());
  if (options.threads > threads()) {
    log.line(
        "--threads {} is lowered to the {} that a rank may use; for more, try mpirun "
        "--bind-to none or srun --cpus-per-task",
        options.threads.value_or(0), count_of(resources_.cores, "core"));
  }
}

Teams Machine::form_teams(const Workload& work, Log& log) const {
  Teams teams(world_,
              shards_.value_or(choose_shards(work, world_.size(), resources_.memory_bytes)));
  if (world_.size() > 1) {
    log.line("{} for {}; the first has {}", count_of(teams.count(), "team"),
             count_of(work.jobs, "job"), count_of(teams.own().size(), "marker shard"));
  }
  return teams;
}

}  // namespace winnow
