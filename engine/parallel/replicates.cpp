#include "engine/parallel/replicates.hpp"

#include <algorithm>

#include "engine/error.hpp"
#include "engine/parallel/dispatcher.hpp"
#include "engine/parallel/ledger.hpp"
#include "engine/parallel/threads.hpp"

namespace winnow {
namespace {

std::vector<Outcome> attempt(const ReplicateTask::Work& work, std::span<const Index> replicates) {
  const Timed timed(Phase::deciding);
  try {
    return work(replicates);
  } catch (const InputError&) {
    return std::vector<Outcome>(replicates.size());
  } catch (const AgreedError& error) {
    if (error.is_bad_input()) return std::vector<Outcome>(replicates.size());
    throw std::runtime_error(error.what());  // other teams know nothing of it
  }
}

/// `batch_size` consecutive entries of `undone` form a batch.
void work_as(const Crew& crew, const ReplicateTask& task, std::span<const Index> undone,
             Index batch_size, Dispatcher& dispatcher) try {
  const Communicator& team = crew.teams.world();
  ReplicateTask::Work work;
  while (true) {
    const Index none = ~Index{0};
    const Index batch = team.minimum(team.is_root() ? dispatcher.take().value_or(none) : none);
    if (batch == none) return;
    if (!work) work = task.hire(crew);
    const std::span rest = undone.subspan(batch * batch_size);
    const std::span replicates = rest.first(std::min(batch_size, rest.size()));
    Outcomes outcomes;
    for (Outcome& outcome : attempt(work, replicates))
      outcomes.emplace(replicates[outcomes.size()], std::move(outcome));
    if (team.is_root()) dispatcher.deliver(std::move(outcomes));
  }
} catch (const Stopped&) {
  dispatcher.halt();
} catch (...) {
  dispatcher.halt();
  throw;
}

}  // namespace

std::vector<Outcome> run_replicates(const ReplicateTask& task, const Teams& teams, Index threads,
                                    Supervisor& supervisor) {
  const Communicator& world = teams.world();
  Outcomes outcomes;
  std::vector<Index> undone;
  world.on_root([&] {
    outcomes = load_outcomes(supervisor.recall(task.name));
    outcomes.merge(load_outcomes(supervisor.restore(task.name)));
    for (Index replicate = 0; replicate < task.count; ++replicate) {
      if (!outcomes.contains(replicate)) undone.push_back(replicate);
    }
  });
  world.broadcast(undone, 0);

  // Batches are of a size that would give every crew the same number of them.
  const Index crews = teams.count() == world.size() ? threads : 1;
  const Index share = std::max<Index>(1, divide_up(undone.size(), crews * teams.count()));
  const Index batch_size = divide_up(share, divide_up(share, task.most_at_once));
  bool stops = false;
  {
    Dispatcher dispatcher(task, teams, crews, divide_up(undone.size(), batch_size), supervisor,
                          outcomes);
    in_parallel(crews, [&](Index /*crew*/) {
      work_as({Teams(teams.own()), threads / crews, dispatcher}, task, undone, batch_size,
              dispatcher);
    });
    stops = dispatcher.close();
  }

  std::vector<Outcome> ordered;
  world.on_root([&] {
    supervisor.show_progress(task.count, task.count);
    const Snapshot snapshot = save_outcomes(outcomes);
    if (stops || supervisor.keeps_finished_jobs()) supervisor.store(task.name, snapshot);
    if (stops) return;
    supervisor.archive(task.name, snapshot);
    for (Index replicate = 0; replicate < task.count; ++replicate)
      ordered.push_back(std::move(outcomes.at(replicate)));
  });
  if (world.any(world.is_root() && stops)) throw Stopped{};
  return ordered;
}

}  // namespace winnow
