#include <fmt/format.h>
#include <fmt/ranges.h>

#include "drivers/fitting_run.hpp"
#include "drivers/model_options.hpp"
#include "engine/error.hpp"
#include "io/input/stored_result.hpp"
#include "io/output/cv_results.hpp"

namespace winnow {
namespace {

struct CvArguments {
  InputOptions input;
  RunOptions run;
  ModelArguments fitting;
  std::vector<std::string> models;
  std::string folds = "10";
};

void add_options(CommandLine& command_line, CvArguments& arguments) {
  add_genotype_options(command_line, arguments.input);
  add_trait_options(command_line, arguments.input);
  add_fold_options(command_line, "Folds", arguments.folds, arguments.input);
  command_line.add_number("--tune-folds K", arguments.fitting.fit.regression.folds, 2, 10'000,
                          "Within each, for models that --tune cv");
  command_line.section("Model");
  command_line.add("--model A,B", arguments.models,
                   fmt::format("Any of {} (default: the first). NAME:vb sets one's method",
                               fmt::join(model_names(), ", ")));
  add_model_options(command_line, arguments.fitting, arguments.input);
  add_run_options(command_line, arguments.run);
  add_farm_options(command_line, arguments.run);
}

}  // namespace

void run_cv(const Invocation& invocation) {
  Log& log = invocation.log;
  CvArguments arguments;
  arguments.run.out = "winnow-cv";
  arguments.fitting.fit.chains = 2;
  arguments.fitting.fit.is_for_prediction = true;
  CommandLine command_line(
      "cv",
      "  winnow cv --bfile mice --pheno pheno.csv --trait HDL --model bayes-ridge,bayes-r --out "
      "hdl-cv\n\n"
      "Fits each model without each fold in turn, and measures how well it predicts that fold.");
  add_options(command_line, arguments);
  if (!invocation.parse(command_line)) return;
  if (arguments.models.empty()) arguments.models = {models().front().name};
  const std::string& out = arguments.run.out;
  invocation.world.on_root([&] { refuse_to_replace_other_results(out, "cv"); });

  arguments.input.imputes_traits = all_impute_traits(arguments.models);
  FittingRun run(invocation, arguments.run, arguments.input, CvResults::tables, false);
  const Records& records = run.data().records();
  std::vector<FitOptions> fits;
  std::unique_ptr<FoldPlan> plan;
  invocation.world.agree_on([&] {
    fits = choose_fits(arguments.models, command_line, arguments.fitting, arguments.input,
                       run.data(), run.threads());
    log_choices(fits, run.data(), log);
    plan =
        std::make_unique<FoldPlan>(arguments.folds, run.data(), arguments.input, fits[0].seed, log);
  });
  const std::vector<FoldPlan::Split>& splits = plan->splits();
  Provenance provenance{.command = {},
                        .settings = settings_of(arguments.fitting, arguments.input, run.data()),
                        .files = plan->files()};
  provenance.settings.insert({{"command", "cv"},
                              {"model", listed(arguments.models)},
                              {"folds", plan->files().empty() ? arguments.folds : "file"}});
  run.start(fits, splits.size(), provenance);

  CvResults results(run.data(), *plan, arguments.models);
  const auto training_set = [&](Index index) {
    return records.trait_without(splits[index].trait, plan->folds(splits[index].trait),
                                 splits[index].fold);
  };
  for (Index model = 0; model < fits.size(); ++model) {
    Index next = 0;
    run.fit({splits.size(), training_set, fmt::format("model{}-fold", model + 1),
             model + 1 < fits.size()},
            fits[model], {}, [&](const Trait& /*trait*/, const Posterior& posterior) {
              results.add(model, splits[next++], posterior);
            });
  }
  run.commit([&] { results.write(run.files(), log); });
  log.line(
      "Open {0}.cv.tsv for each fold's accuracy, and {0}.predictions.tsv for the held-out "
      "predictions.",
      out);
}

}  // namespace winnow
