#include "drivers/group_options.hpp"

#include <fmt/ranges.h>

#include "drivers/shared_options.hpp"
#include "engine/error.hpp"
#include "engine/groups/dependent_traits.hpp"
#include "engine/indices.hpp"

namespace winnow {
namespace {

constexpr Index most_sampled_traits = 50;

/// Of the models for which it holds, were they fitted as this one is.
template <class Holds>
std::string names_where(FitOptions fit, Holds holds) {
  std::vector<std::string> names;
  for (const Model& model : models()) {
    fit.model = &model;
    if (holds(fit)) names.push_back(model.name);
  }
  fit.model = nullptr;
  for (const RegressionModel& model : regression_models()) {
    fit.regression.model = &model;
    if (holds(fit)) names.push_back(model.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

bool fits_jointly(const FitOptions& fit) {
  return fit.model == nullptr ? fit.regression.model->fits_jointly
                              : fit.model->groups.make != nullptr;
}
bool fits_studies(const FitOptions& fit) {
  return fit.model == nullptr ? fit.regression.model->fits_jointly : fit.selects_groups();
}
bool needs_groups(const FitOptions& fit) {
  return fit.model == nullptr ? fit.regression.model->needs_groups() : fit.selects_groups();
}

/// On a linear scale, a strong QTL leaves cases unexplained, and false ones make up for it.
bool is_logistic_by_default(const FitOptions& fit, const InputOptions& input, bool has_kinship) {
  return fit.model != nullptr && fit.method == Method::gibbs && !input.joint &&
         input.random.empty() && !fit.features.has_pairs && !fit.has_visits && !has_kinship;
}

void refuse_other_responses(const FitOptions& fit, const InputOptions& input) {
  if (fit.has_studies && !fits_studies(fit)) {
    throw InputError("{} takes no --study; --model {} do", fit.name(),
                     names_where(fit, fits_studies));
  }
  if (fit.has_studies && input.family == "gaussian")
    throw InputError("--study is for cases and controls; leave out --family gaussian");
  if (input.joint && !fits_jointly(fit)) {
    throw InputError("{} fits one trait at a time, so it takes no --joint; {} do", fit.name(),
                     names_where(fit, fits_jointly));
  }
  if (fit.joint_traits > 1 && fit.features.has_pairs)
    throw InputError("--epistasis is for one trait at a time; leave out --joint");
  if (input.family == "binomial" && !fit.can_be_logistic()) {
    FitOptions alone = fit;
    alone.joint_traits = 1;
    throw InputError(
        "{}{} has no logistic form, so it takes no --family binomial; for one trait at a time, {} "
        "have one",
        fit.name(), input.joint ? " --joint" : "",
        names_where(alone, [](const FitOptions& other) { return other.can_be_logistic(); }));
  }
  refuse_weighted_logistic(input);
}

void check_sampled_rows(const FitOptions& fit, const InputOptions& input, const Records& records) {
  std::string subject = fit.name();
  if (!fit.selects_groups()) subject += fit.joint_traits > 1 ? " --joint" : " --family binomial";
  if (fit.method != Method::gibbs)
    throw InputError("{} has no variational fit, so it needs --method gibbs and no --init vb",
                     subject);
  if (!input.random.empty())
    throw InputError("{} takes no --random; name the factor in --covar-name instead", subject);
  if (fit.features.has_pairs)
    throw InputError("{} takes no --epistasis; lasso and group-lasso do", subject);
  if (fit.selects_groups() && fit.features.screened) {
    throw InputError(
        "{} takes no --screen, as every group's best markers would look like a signal; use "
        "spike-slab, or choose markers with --extract",
        subject);
  }
  if (fit.joint_traits == 1 || fit.has_studies) return;
  if (fit.joint_traits > most_sampled_traits) {
    throw InputError("{} takes at most {} traits together, not {}; choose fewer with --trait",
                     fit.name(), most_sampled_traits, fit.joint_traits);
  }
  refuse_dependent_traits(
      TraitSource{fit.joint_traits, [&](Index index) { return records.trait(index); }}.of_fit(
          0, fit.joint_traits));
}

}  // namespace

void add_group_options(CommandLine& command_line, GroupArguments& arguments,
                       GroupPriorOptions& priors, InputOptions& input) {
  command_line.section("Groups, several traits and several studies");
  command_line.add("--groups FILE|chr", input.groups,
                   "A table of marker and group, or of gene intervals");
  command_line.add("--group-priors FILE", input.group_priors,
                   "A table of group, penalty weight and prior odds");
  command_line.needs("--groups");
  command_line.add("--no-size-weights", priors.ignores_sizes,
                   "Give large and small groups the same lambda");
  command_line.add_choice("--em NAME", arguments.em, {"global", "per-group"},
                          "The lambdas that EM tunes");
  command_line.add_number("--em-rounds N", priors.em_rounds, 0, 100'000,
                          "Of 100 sweeps (default: until it settles)");
  command_line.add("--joint", input.joint, "Fit the traits as one response");
  command_line.add_repeated("--study NAME,GENOTYPES,PHENO[,COVAR]", input.studies,
                            "Cases and controls; repeat it for each study");
  for (const char* other : {"--bfile", "--geno", "--pheno", "--covar", "--weights", "--screen",
                            "--epistasis", "--time"})
    command_line.excludes(other);
  command_line.add_number("--min-overlap X", input.least_overlap, 0, 1,
                          "The least share of markers that studies have in common");
  command_line.needs("--study");
  command_line.add("--trust-coding", input.trusts_coding,
                   "Accept studies that seem to count different alleles");
  command_line.needs("--study");
}

void read_group_options(const CommandLine& command_line, const GroupArguments& arguments,
                        const InputOptions& input, const Dataset& data, FitOptions& fit) {
  fit.has_studies = !input.studies.empty();
  const Records& records = data.records();
  const auto traits = indices_below(records.traits().size());
  const auto is_binary = [&](Index trait) { return records.is_binary(trait); };
  fit.has_only_binary_traits = std::ranges::all_of(traits, is_binary);
  fit.prefers_logistic = input.family == "binomial" ||
                         (std::ranges::any_of(traits, is_binary) &&
                          is_logistic_by_default(fit, input, command_line.was_given("--kinship")));
  fit.joint_traits = input.joint || fit.has_studies ? traits.size() : 1;
  fit.features.group_of = data.groups().group_of;
  refuse_other_responses(fit, input);
  if (fit.samples_rows()) check_sampled_rows(fit, input, records);
  if (!needs_groups(fit)) return;
  if (input.groups.empty())
    throw InputError("{} needs groups; give --groups FILE or --groups chr", fit.name());
  fit.priors.groups.tunes_each = arguments.em == "per-group";
  fit.regression.group_weights = fit.priors.groups.weights = data.group_priors().weights;
  fit.priors.groups.odds = data.group_priors().odds;
}

void refuse_unused_group_options(const CommandLine& command_line, const Dataset& data,
                                 std::span<const FitOptions> fits) {
  const auto require = [&](const std::string& flag, const std::string& subject, auto holds) {
    if (!command_line.was_given(flag) || std::ranges::any_of(fits, holds)) return;
    throw InputError("{} does not apply to {}; it is for --model {}",
                     subject.empty() ? flag : subject, fits[0].name(), names_where(fits[0], holds));
  };
  const auto selects_groups = [](const FitOptions& fit) { return fit.selects_groups(); };
  require("--groups", "",
          [](const FitOptions& fit) { return fit.model == nullptr || fit.has_pips(); });
  require("--group-priors", "", needs_groups);
  if (!data.group_priors().odds.empty())
    require("--group-priors", "the column of odds in --group-priors", selects_groups);
  if (std::ranges::all_of(fits, selects_groups))
    require("--prior-heritability", "",
            [](const FitOptions& fit) { return fit.model != nullptr && !fit.selects_groups(); });
  require("--em-rounds", "", selects_groups);
  for (const char* flag : {"--em", "--no-size-weights"}) {
    require(flag, "", [](const FitOptions& fit) {
      return fit.selects_groups() && fit.model->groups.has_equal_scales;
    });
  }
  const bool tunes = command_line.was_given("--em") || command_line.was_given("--em-rounds");
  if (tunes && fits[0].can_be_logistic() && data.records().is_binary(0)) {
    throw InputError(
        "a logistic fit learns the effects' scale without EM; leave out --em and --em-rounds");
  }
}

void add_settings(const GroupArguments& arguments, const GroupPriorOptions& priors,
                  std::map<std::string, std::string>& settings) {
  settings.insert(
      {{"em", arguments.em},
       {"em-rounds", priors.em_rounds ? std::to_string(*priors.em_rounds) : "automatic"},
       {"no-size-weights", fmt::format("{}", priors.ignores_sizes)}});
}

}  // namespace winnow
