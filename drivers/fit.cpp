#include <fmt/format.h>

#include "drivers/fitting_run.hpp"
#include "drivers/model_options.hpp"
#include "io/output/fit_results.hpp"
#include "io/output/fit_summary.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

struct FitArguments {
  InputOptions input;
  RunOptions run;
  ModelArguments fitting;
  std::string model = models().front().name;
  double fdr = 0.05;
};

void add_options(CommandLine& command_line, FitArguments& arguments) {
  add_genotype_options(command_line, arguments.input);
  add_trait_options(command_line, arguments.input);
  command_line.section("Model");
  command_line.add("--model NAME", arguments.model,
                   fmt::format("The prior on effects: {}", fmt::join(model_names(), ", ")));
  command_line.add_number("--fdr X", arguments.fdr, 0, 1,
                          "Bayesian false discovery rate of the QTL list");
  add_model_options(command_line, arguments.fitting);
  add_run_options(command_line, arguments.run);
  add_farm_options(command_line, arguments.run);
}

}  // namespace

void run_fit(const Invocation& invocation) {
  Log& log = invocation.log;
  FitArguments arguments;
  CommandLine command_line(
      "fit",
      "  winnow fit --bfile mice --pheno pheno.csv --trait HDL --out hdl\n\n"
      "Fits all markers at once. Lists the regions that hold a QTL, and gives every\n"
      "genotyped individual a genetic value.");
  add_options(command_line, arguments);
  if (!invocation.parse(command_line)) return;

  FittingRun run(invocation, arguments.run, arguments.input, FitResults::tables, true);
  const Dataset& data = run.data();
  const Records& records = data.records();
  FitOptions options;
  std::unique_ptr<FitResults> results;
  invocation.world.agree_on([&] {
    options = choose_fits({&arguments.model, 1}, arguments.fitting, records.predictors(),
                          run.threads())[0];
    if (invocation.world.is_root()) results = std::make_unique<FitResults>(run.files(), data);
  });
  Provenance provenance;
  provenance.settings = settings_of(arguments.fitting, arguments.input, data);
  provenance.settings.insert(
      {{"command", "fit"}, {"model", arguments.model}, {"fdr", fmt::format("{}", arguments.fdr)}});
  run.start({&options, 1}, records.traits().size(), provenance);

  run.fit(
      {records.traits().size(), [&](Index index) { return records.trait(index); }}, options,
      [&](const Trait& trait, const Posterior& posterior) {
        log.line("{} after {}: {}", trait.name, count_of(posterior.kept_sweeps, "kept sweep"),
                 describe(posterior.convergence));
      },
      [&](const Trait& trait, const Posterior& posterior) {
        const FitTables tables{data.markers(), data.map_order(), trait, posterior, arguments.fdr};
        results->add(tables, log);
        log_summary(tables, options.limits(), log);
      });
  run.commit([&] { results->finish(); });
  const std::string& out = arguments.run.out;
  log.line(
      "Open {1}{0}.predictions.tsv for genetic values, {0}.markers.tsv for effects and "
      "{0}.parameters.tsv for variances.\n"
      "{0}.h5 holds them all, and is what winnow predict --fit takes.",
      out, options.model->inclusion == nullptr ? "" : out + ".regions.tsv for the QTL, ");
}

}  // namespace winnow
