#include "drivers/machine.hpp"

#include "engine/error.hpp"
#include "io/text/strings.hpp"
#include "kernels/dense.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

std::string megabytes(Index bytes) { return with_commas(divide_up(bytes, 1'000'000)) + " MB"; }

/// The bytes that are resident now, and the most that were.
std::pair<Index, Index> memory_so_far() {
  std::pair<Index, Index> bytes;
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "VmRSS:") status >> bytes.first;
    if (word == "VmHWM:") status >> bytes.second;
  }
  return {1024 * bytes.first, 1024 * bytes.second};
}

void refuse_if_too_large(const Workload& work, Index shards, Index available, bool were_asked_for) {
  if (work.bytes_on_a_rank(shards) <= available) return;
  std::string remedy = fmt::format(
      "more ranks would not help, as each needs {} beside the genotypes; use fewer markers, "
      "traits, --chains or --threads, or more memory",
      megabytes(work.other_bytes));
  if (work.other_bytes < available) {
    const Index needed = divide_up(work.genotype_bytes, available - work.other_bytes);
    remedy = fmt::format(
        "it needs {0} ranks with that much each, as in mpirun -np {0}{1} over enough nodes", needed,
        were_asked_for ? " and --shards " + std::to_string(needed) : "");
  }
  throw InputError("this job would take about {} on a rank, which has {} (--memory); {}",
                   megabytes(work.bytes_on_a_rank(shards)), megabytes(available), remedy);
}

}  // namespace

Machine::Machine(const Invocation& invocation, const RunOptions& options)
    : world_(invocation.world),
      shards_(options.shards),
      resources_(survey_resources(world_, options.threads)),
      is_dry_(options.is_dry) {
  if (options.megabytes) resources_.memory_bytes = *options.megabytes * 1'000'000;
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

Teams Machine::form_teams(Index jobs, Index useful_ranks_per_job, const MemoryNeeds& needs,
                          Log& log) const {
  const auto [held, peak] = memory_so_far();
  const Index own = needs.on_each_rank + world_.sum(held) / world_.size();
  const Workload work{jobs, useful_ranks_per_job, needs.sharded, own};
  const Index shards =
      shards_.value_or(choose_shards(work, world_.size(), resources_.memory_bytes));
  world_.agree_on(
      [&] { refuse_if_too_large(work, shards, resources_.memory_bytes, shards_.has_value()); });
  Teams teams(world_, shards);
  if (world_.size() > 1 || is_dry_) {
    log.line("{} for {}; the first has {}", count_of(teams.count(), "team"), count_of(jobs, "job"),
             count_of(teams.own().size(), "marker shard"));
  }
  if (!is_dry_) return teams;
  log.line("Expected peak memory: {} on a rank, of {} that it may take",
           megabytes(std::max(work.bytes_on_a_rank(teams.own().size()), peak)),
           megabytes(resources_.memory_bytes));
  throw DryRunEnded();
}

}  // namespace winnow
