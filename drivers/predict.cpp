#include "drivers/machine.hpp"
#include "engine/error.hpp"
#include "io/input/aligned_fit.hpp"
#include "io/input/filters.hpp"
#include "io/input/sample_table.hpp"
#include "io/input/stored_result.hpp"
#include "io/output/curve_predictions.hpp"
#include "io/output/prediction_table.hpp"
#include "io/output/progress.hpp"
#include "io/output/text_table.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

struct PredictArguments {
  std::string fit;
  std::vector<std::string> times;
  InputOptions input;
  RunOptions run;
  AlignmentOptions alignment;
};

void add_options(CommandLine& command_line, PredictArguments& arguments) {
  command_line.section("The fit");
  command_line.add("--fit FILE", arguments.fit, "The PREFIX.h5 of winnow fit");
  command_line.require();
  command_line.add("--trait A,B", arguments.input.traits, "Its traits to predict (default: all)");
  add_times_option(command_line, arguments.times);
  command_line.add_number("--min-overlap X", arguments.alignment.least_overlap, 0, 1,
                          "The least share of its markers that the genotypes must have");
  command_line.add("--trust-coding", arguments.alignment.trusts_coding,
                   "Accept a table that seems to be coded unlike the fit's genotypes");
  add_genotype_options(command_line, arguments.input);
  command_line.section("Covariates");
  command_line.add("--covar FILE", arguments.input.covar,
                   "The fit's covariates and factors (default: each at its average)");
  add_missing_option(command_line, arguments.input);
  add_run_options(command_line, arguments.run);
}

/// The columns that the traits' terms name. Those of random factors may be absent.
std::vector<Variable> read_predictors(const InputOptions& options,
                                      std::span<const StoredTrait> traits, const Roster& genotyped,
                                      Log& log) {
  std::vector<Variable> variables;
  if (options.covar.empty()) return variables;
  const SampleTable table(options.covar, "COVAR", genotyped, MissingCodes(options.missing), log,
                          !traits[0].shape.terms.empty());
  for (const StoredTrait& trait : traits) {
    for (const Term& term : trait.terms) {
      if (std::ranges::contains(variables, term.column, &Variable::name)) continue;
      if (term.kind == Term::Kind::random && !table.has(term.column)) continue;
      const Index column = table.find(term.column, "the fit");
      variables.push_back(term.kind == Term::Kind::numeric
                              ? table.numbers(column, "correct it, or write NA")
                              : table.factor(column));
      variables.back().name = term.column;
    }
  }
  return variables;
}

/// All that is read before the genotypes themselves.
struct Inputs {
  Inputs(const PredictArguments& arguments, Log& log)
      : fit(arguments.fit),
        traits(fit.traits(arguments.input.traits)),
        genotypes(open_genotypes(arguments.input, log)),
        aligned(fit, traits, *genotypes,
                filter_markers(genotypes->markers(), arguments.input, files, log),
                arguments.alignment, log),
        predictors(read_predictors(arguments.input, traits, genotypes->roster(), log)) {
    const std::vector<bool> kept =
        filter_individuals(genotypes->roster(), arguments.input, files, log);
    for (Index individual = 0; individual < kept.size(); ++individual) {
      if (kept[individual]) individuals.push_back(individual);
    }
    if (individuals.empty())
      throw InputError("nobody is left to predict; check the genotypes, --keep and --remove");
    files.append_range(genotypes->files());
    files.insert(files.end(), {{"fit", arguments.fit}, {"covar", arguments.input.covar}});
    refuse_to_replace(
        files, std::array{arguments.run.out + ".predictions.tsv", arguments.run.out + ".log"});
  }

  std::vector<InputFile> files;
  StoredFit fit;
  std::vector<StoredTrait> traits;
  std::unique_ptr<GenotypeFile> genotypes;
  AlignedFit aligned;
  std::vector<Variable> predictors;
  std::vector<Index> individuals;
};

}  // namespace

void run_predict(const Invocation& invocation) {
  const Stopwatch stopwatch;
  const Communicator& world = invocation.world;
  Log& log = invocation.log;
  PredictArguments arguments;
  arguments.run.out = "winnow-predict";
  CommandLine command_line(
      "predict",
      "  winnow predict --fit hdl.h5 --bfile candidates --out new\n\n"
      "Applies a fit's effects to other genotypes, in any marker order and allele coding.");
  add_options(command_line, arguments);
  if (!invocation.parse(command_line)) return;
  const Machine machine(invocation, arguments.run);

  const std::string& out = arguments.run.out;
  std::unique_ptr<TextTable> table;
  std::unique_ptr<Inputs> inputs;
  world.agree_on([&] {
    if (world.is_root()) {
      refuse_to_replace_other_results(out, "predict");
      table = std::make_unique<TextTable>(out + ".predictions.tsv");
    }
    inputs = std::make_unique<Inputs>(arguments, log);
  });
  if (arguments.run.is_dry) {
    const Index for_each =
        24 * inputs->traits.size() + (inputs->genotypes->is_packed() ? 100 : 2100);
    machine.form_teams({.other_bytes = machine.threads() * inputs->individuals.size() * for_each},
                       log);
  }
  const auto values = inputs->aligned.genetic_values(inputs->individuals, world, machine.threads());
  world.on_root([&] {
    for (Index index = 0; index < inputs->traits.size();) {
      const StoredTrait& first = inputs->traits[index];
      CurveShape shape{first.shape.spline, first.shape.mean, {}};
      std::vector<Predictions> terms;
      do {
        const StoredTrait& trait = inputs->traits[index];
        terms.push_back(
            {inputs->genotypes->roster(),
             inputs->individuals,
             trait.owner,
             values[index],
             {},
             values.back(),
             sum_terms(trait.intercept, trait.terms, inputs->predictors, inputs->individuals),
             trait.is_logistic});
        std::ranges::copy(trait.shape.terms, std::back_inserter(shape.terms));
        ++index;
      } while (index < inputs->traits.size() && inputs->traits[index].owner == first.owner &&
               inputs->traits[index].name != first.name);
      terms[0].log_gaps(log);
      if (shape.terms.empty()) terms[0].log_extremes(log);
      if (shape.terms.empty() && !arguments.times.empty())
        throw InputError("{} is no fit of curves; leave out --times", arguments.fit);
      table->append(
          shape.terms.empty()
              ? terms[0].table()
              : curve_predictions(shape, terms,
                                  times_to_predict(arguments.times, shape.spline, first.owner)));
    }
    log.open(out + ".log", false);
    table->commit();
  });
  log.line("\nDone in {}. Open {}.predictions.tsv for the genetic values of {}.",
           duration_text(stopwatch.seconds()), out,
           count_of(inputs->individuals.size(), "individual"));
}

}  // namespace winnow
