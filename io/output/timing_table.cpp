#include "io/output/timing_table.hpp"

#include "engine/parallel/ledger.hpp"

namespace winnow {

Table timing_table(const Communicator& world) {
  const Ledger ledger = Ledger::so_far();
  Table table{world.size(), {}};
  const auto add = [&](std::string_view name, double own) {
    std::vector<double> by_rank(world.size());
    by_rank[world.rank()] = own;
    world.sum(by_rank);
    table.columns.push_back(
        {std::string(name), Table::Real([=](Index rank) { return by_rank[rank]; })});
  };
  for (Index phase = 1; phase < phase_names.size(); ++phase)
    add(phase_names[phase], ledger.seconds[phase]);
  add("messages", ledger.messages);
  add("bytes", ledger.bytes);
  return table;
}

}  // namespace winnow
