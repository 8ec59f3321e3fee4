#include <algorithm>

#include "drivers/commands.hpp"
#include "drivers/resources.hpp"
#include "engine/error.hpp"
#include "engine/parallel/farm.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

enum ExitCode { done = 0, failed = 1, bad_input = 2, stopped = 75 };

struct Command {
  std::string_view name;
  std::string_view purpose;
  void (*run)(const Invocation&);
};

constexpr std::array commands{
    Command{"fit", "fit a multi-locus model: QTL, effects and genetic values", run_fit},
    Command{"scan", "test each marker alone, or each pair", run_scan},
    Command{"select", "choose markers and regions with a stated error rate, by the lasso",
            run_select},
    Command{"predict", "apply a fit to new genotypes", run_predict},
    Command{"cv", "compare models by how well they predict", run_cv},
    Command{"trend", "fit curves, additive and mixed models without markers", run_trend},
    Command{"report", "summarise a result file, and draw its report again", run_report},
    Command{"simulate", "make genotypes and traits whose truth is known", run_simulate}};

void print_usage(Log& log) {
  log.line(
      "winnow finds the genetic markers behind a trait, and predicts from them.\n\nUsage: winnow "
      "COMMAND [OPTIONS]\n");
  for (const Command& command : commands) log.line("  {:<10}{}", command.name, command.purpose);
  log.line("\nwinnow COMMAND --help shows a command's options, and winnow --version the version.");
}

/// How many tasks srun has started that MPI did not join; each would do the whole job.
Index unjoined_tasks(const Communicator& world) {
  if (world.size() > 1 || number_in_environment("OMPI_COMM_WORLD_SIZE")) return 0;
  const Index tasks = number_in_environment("SLURM_STEP_NUM_TASKS").value_or(1);
  return tasks > 1 ? tasks : 0;
}

void dispatch(const std::vector<std::string>& arguments, const Communicator& world, Log& log) {
  const std::string word = arguments.size() > 1 ? arguments[1] : "";
  if (word == "--version") return log.line("winnow {}", WINNOW_VERSION);
  if (word == "--help" || word == "-h" || word == "help") return print_usage(log);
  if (const Index tasks = unjoined_tasks(world); tasks > 0) {
    throw AgreedError(
        fmt::format(
            "srun started {} tasks, but MPI did not join them, so each would write the same "
            "files; use srun --mpi=pmix (srun --mpi=list shows the choices) or mpirun; for "
            "separate runs, unset SLURM_STEP_NUM_TASKS",
            tasks),
        true);
  }
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == word) {
      return command.run({std::span(arguments).subspan(2), shell_text(arguments), world, log});
    }
    names.emplace_back(command.name);
  }
  print_usage(log);
  throw AgreedError(word.empty() ? "no command was given"
                                 : "unknown command " + in_quotes(word) + suggestion(word, names),
                    true);
}

/// The one place where errors become messages and exit codes.
int run(const std::vector<std::string>& arguments) {
  const MpiSession mpi;
  Log log(unjoined_tasks(mpi.world()) > 0 ? number_in_environment("SLURM_PROCID").value_or(0) == 0
                                          : mpi.world().is_root());
  try {
    dispatch(arguments, mpi.world(), log);
    return done;
  } catch (const DryRunEnded&) {
    log.line("The input is sound. This was a dry run, and nothing was written.");
    return done;
  } catch (const Stopped&) {
    log.line("Stopped with a checkpoint. Run the same command to resume.");
    return stopped;
  } catch (const AgreedError& error) {
    log.error(error.what());
    return error.is_bad_input() ? bad_input : failed;
  } catch (const std::exception& error) {
    Log(true).error(failure_message(error));
    mpi.abort_others(failed);
    return failed;
  }
}

}  // namespace
}  // namespace winnow

int main(int count, char** arguments) { return winnow::run({arguments, arguments + count}); }
