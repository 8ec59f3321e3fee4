#include "drivers/machine.hpp"

#include "engine/error.hpp"
#include "io/text/strings.hpp"
#include "kernels/dense.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

std::string megabytes(Index bytes) { return with_commas(divide_up(bytes, 1'000'000)) + " MB"; }

void check_shards(const RunOptions& options, Index ranks) {
  const Index samples = options.sample_shards.value_or(1);
  const Index needed = options.shards.value_or(1) * samples;
  if (needed > ranks) {
    throw InputError(
        "{0} needs {1} ranks, but this run has {2}; start it with mpirun -np {1}, or ask for fewer "
        "shards",
        options.sample_shards
            ? fmt::format("--shards {} with --sample-shards {}", needed / samples, samples)
            : fmt::format("--shards {}", needed),
        needed, ranks);
  }
  if (ranks % samples != 0)
    throw InputError("--sample-shards {} does not divide the {} ranks; change either", samples,
                     ranks);
}

void refuse_if_too_large(const Workload& work, const TeamPlan& plan, Index available,
                         bool were_asked_for) {
  if (plan.bytes_on_a_rank <= available) return;
  std::string remedy = fmt::format(
      "more ranks would not help, as each needs {} beside the genotypes; use fewer markers, "
      "traits, --chains or --threads, or more memory",
      megabytes(work.other_bytes));
  if (work.other_bytes < available) {
    const Index needed =
        divide_up(work.genotype_bytes + work.marker_bytes, available - work.other_bytes);
    remedy = fmt::format(
        "it needs {0} ranks with that much each, as in mpirun -np {0}{1} over enough nodes", needed,
        were_asked_for ? " and --shards " + std::to_string(needed) : "");
  }
  throw InputError("this job would take about {} on a rank, which has {} (--memory); {}",
                   megabytes(plan.bytes_on_a_rank), megabytes(available), remedy);
}

void log_teams(const Teams& teams, const TeamPlan& plan, Index jobs, Log& log) {
  if (!plan.is_as_asked) {
    log.line(
        "--sample-shards divides the markers instead: individuals are divided only in fits of hard "
        "calls from one study, without pairs, weights or kinship, and 256 or more to a shard");
  }
  log.line("{} for {}; the first has {} x {}, as {}", count_of(teams.count(), "team"),
           count_of(jobs, "job"), count_of(teams.placement().markers.size(), "marker shard"),
           count_of(plan.shape.sample_shards, "sample shard"), plan.reason);
  if (plan.holders > 1) log.line("{} ranks of a node hold their genotypes once", plan.holders);
}

}  // namespace

Machine::Machine(const Invocation& invocation, const RunOptions& options)
    : world_(invocation.world),
      options_(options),
      resources_(world_),
      threads_(
          std::min(options.threads.value_or(resources_.default_threads), resources_.bound_cores)) {
  if (options.megabytes) resources_.cluster.memory_bytes = *options.megabytes * 1'000'000;
  Log& log = invocation.log;
  log.line("winnow {}: {}", WINNOW_VERSION, invocation.text);
  world_.agree_on([&] { check_shards(options, world_.size()); });
  kernels::keep_blas_single_threaded();
  for (const auto set : kernels::supported_instruction_sets()) {
    if (name(set) == options.kernels) kernels::active_instruction_set = set;
  }
  log.line("{} x {}; {} kernels; OpenBLAS for {}", count_of(world_.size(), "rank"),
           count_of(threads(), "thread"), name(kernels::active_instruction_set),
           kernels::blas_core_name());
  const bool is_launched =
      number_in_environment("OMPI_COMM_WORLD_SIZE") || number_in_environment("SLURM_JOB_ID");
  const Index wanted = options.threads.value_or(is_launched ? resources_.granted_cores : 0);
  if (wanted > resources_.bound_cores) {
    log.line("WARNING: a rank is bound to {}, so {} threads are lowered to that; start it with {}",
             count_of(resources_.bound_cores, "core"), wanted,
             number_in_environment("SLURM_JOB_ID") && !number_in_environment("OMPI_COMM_WORLD_SIZE")
                 ? fmt::format("srun --cpus-per-task={}, which srun does not inherit from sbatch",
                               wanted)
                 : "mpirun --bind-to none");
  }
}

Teams Machine::form_teams(Workload work, Log& log) const {
  const auto [held, peak] = memory_so_far();
  work.other_bytes += world_.sum(held) / world_.size();
  const Index available = resources_.cluster.memory_bytes;
  const TeamPlan plan =
      plan_teams(work, resources_.cluster, options_.shards, options_.sample_shards);
  world_.agree_on([&] { refuse_if_too_large(work, plan, available, options_.shards.has_value()); });
  Teams teams(world_, plan.shape, plan.holders > 1 ? resources_.neighbours : Communicator());
  if (world_.size() > 1 || options_.is_dry) log_teams(teams, plan, work.jobs, log);
  if (!options_.is_dry) return teams;
  log.line("Expected peak memory: {} on a rank, of {} that it may take",
           megabytes(std::max(plan.bytes_on_a_rank, peak)), megabytes(available));
  throw DryRunEnded();
}

}  // namespace winnow
