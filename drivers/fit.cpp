#include <fmt/format.h>

#include "drivers/commands.hpp"
#include "drivers/fit_reporter.hpp"
#include "drivers/machine.hpp"
#include "drivers/run_supervisor.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

struct FitArguments {
  InputOptions input;
  RunOptions run;
  FitOptions fit;
  std::string model = models().front().name;
  std::string method = "gibbs";
  std::string sampler = "informed";
  std::optional<Index> iterations;
  std::optional<Index> burn_in;
  double fdr = 0.05;
};

void add_options(CommandLine& command_line, FitArguments& arguments) {
  add_genotype_options(command_line, arguments.input);
  command_line.add_number("--maf X", arguments.fit.least_frequency, 0, 0.5,
                          "Set aside markers with a rarer minor allele");
  add_trait_options(command_line, arguments.input);

  command_line.section("Model");
  std::vector<std::string> names(models().size());
  std::ranges::transform(models(), names.begin(), &Model::name);
  command_line.add_choice("--model NAME", arguments.model, names, "The prior on effects");
  command_line.add_choice("--method NAME", arguments.method, {"gibbs"}, "How it is fitted");
  command_line.add_number("--fdr X", arguments.fdr, 0, 1,
                          "Bayesian false discovery rate of the QTL list");

  command_line.section("Sampling");
  command_line.add_number("--chains N", arguments.fit.chains, 1, 1024, "For each trait");
  command_line.add_number("--iterations N", arguments.iterations, 1, 1e9,
                          "Per chain, burn-in included (default: until the diagnostics pass)");
  command_line.add_number("--burn-in N", arguments.burn_in, 0, 1e9,
                          "Default: a fifth of --iterations, or else 1000");
  command_line.add_choice("--sampler NAME", arguments.sampler, {"informed", "plain"},
                          "With informed visits and relocation, or single-site");
  add_seed_option(command_line, arguments.fit.seed);
  add_run_options(command_line, arguments.run);
}

FitOptions fit_options(const FitArguments& arguments, Index threads) {
  FitOptions options = arguments.fit;
  options.model = &*std::ranges::find(models(), arguments.model, &Model::name);
  options.sampler = arguments.sampler == "plain" ? Sampler::plain : Sampler::informed;
  options.schedule = Schedule::from(arguments.iterations, arguments.burn_in);
  options.threads = threads;
  return options;
}

Provenance provenance_of(const std::string& command, const FitArguments& arguments,
                         const FitOptions& options, const Dataset& data) {
  const auto list = [](const auto& items) { return fmt::format("{}", fmt::join(items, ",")); };
  const InputOptions& input = arguments.input;
  return {.command = command,
          .seed = static_cast<std::int64_t>(options.seed),
          .settings = {{"model", arguments.model},
                       {"method", arguments.method},
                       {"sampler", arguments.sampler},
                       {"chains", std::to_string(options.chains)},
                       {"iterations",
                        arguments.iterations ? std::to_string(*arguments.iterations) : "automatic"},
                       {"burn-in", std::to_string(options.schedule.burn_in)},
                       {"maf", fmt::format("{}", options.least_frequency)},
                       {"fdr", fmt::format("{}", arguments.fdr)},
                       {"chr", list(input.chromosomes)},
                       {"trait", list(data.records().trait_names())},
                       {"covar-name", list(input.covariates)},
                       {"factor", list(input.factors)},
                       {"missing", list(input.missing)},
                       {"missing-call", list(input.missing_calls)}},
          .files = data.files()};
}

void log_closing(const FitReporter& reporter, const std::string& out, double seconds, Log& log) {
  log.line("\nDone in {}, of which sampling took {}.", duration_text(seconds),
           duration_text(reporter.sampling_seconds()));
  if (!reporter.unconverged_traits().empty()) {
    log.line("WARNING: not converged: {}.", some_of(reporter.unconverged_traits()));
  }
  log.line(
      "Open {0}.regions.tsv for the QTL, {0}.markers.tsv for effects and {0}.parameters.tsv "
      "for variances.\n{0}.h5 holds them all, and the draws.",
      out);
}

}  // namespace

void run_fit(const Invocation& invocation) {
  const Stopwatch stopwatch;
  const Communicator& world = invocation.world;
  Log& log = invocation.log;
  FitArguments arguments;
  CommandLine command_line("fit",
                           "  winnow fit --bfile mice --pheno pheno.csv --trait HDL --out hdl\n\n"
                           "Fits all markers at once, and lists the regions that hold a QTL.");
  add_options(command_line, arguments);
  if (!invocation.parse(command_line)) return;
  const std::string& out = arguments.run.out;
  catch_stop_signals();
  log.line("winnow {}: {}", WINNOW_VERSION, invocation.text);
  const Machine machine(world, arguments.run, log);

  FitOptions options;
  std::unique_ptr<FitResults> results;
  std::unique_ptr<Dataset> data;
  world.agree_on([&] {
    options = fit_options(arguments, machine.threads());
    if (world.is_root()) results = std::make_unique<FitResults>(out);
    data = std::make_unique<Dataset>(arguments.input, log);
  });
  const Records& records = data->records();
  const TraitSource traits{records.trait_names().size(),
                           [&](Index index) { return records.trait(index); }};
  const Teams teams = machine.form_teams(
      {traits.count * options.chains, useful_parts(options.sampler, records.individuals().size()),
       data->genotype_bytes()},
      log);
  const Genotypes genotypes = data->load_genotypes(teams, machine.threads());

  const Provenance provenance = provenance_of(invocation.text, arguments, options, *data);
  std::unique_ptr<Checkpoints> checkpoints;
  world.on_root([&] {
    checkpoints = std::make_unique<Checkpoints>(out, provenance, arguments.run.restart);
    log.open(out + ".log", checkpoints->resuming());
    if (checkpoints->resuming()) log.line("Resuming from {}", checkpoints->folder());
  });

  Progress progress;
  RunSupervisor supervisor(checkpoints.get(), arguments.run.checkpoint_seconds, progress);
  FitReporter reporter(*data, arguments.fdr, results.get(), progress, log);
  fit_traits(genotypes, traits, options, teams, supervisor, reporter);
  world.on_root([&] {
    results->commit(provenance, reporter.sampling_seconds());
    checkpoints->discard();
  });
  log_closing(reporter, out, stopwatch.seconds(), log);
}

}  // namespace winnow
