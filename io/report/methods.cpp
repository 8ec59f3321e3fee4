#include <algorithm>
#include <utility>

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include "io/report/markup.hpp"
#include "io/report/sections.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

std::vector<std::string> items_of(const std::string& list) {
  std::vector<std::string> items;
  return list.empty() ? items : boost::split(items, list, [](char byte) { return byte == ','; });
}

/// A model that is not listed goes by its name.
std::string model_in_words(const std::string& name) {
  static const std::map<std::string, std::string> known{
      {"spike-slab", "Bayesian regression with a spike-and-slab prior"},
      {"bayes-r", "Bayesian regression with a mixture of a spike and three normal slabs (BayesR)"},
      {"bayes-ridge", "Bayesian ridge regression"},
      {"bayes-lasso", "the Bayesian lasso"},
      {"extended-lasso", "the extended Bayesian lasso"},
      {"adaptive-shrinkage", "Bayesian adaptive shrinkage"},
      {"group-spike-slab", "the Bayesian group lasso with a spike-and-slab prior"},
      {"sparse-group-spike-slab", "Bayesian sparse group selection with spike-and-slab priors"},
      {"varying-coefficient",
       "a Bayesian varying-coefficient model with P-spline priors and stepwise selection"},
      {"ols", "least squares"},
      {"stepwise", "stepwise regression"},
      {"ridge", "ridge regression"},
      {"lasso", "the lasso"},
      {"elastic-net", "the elastic net"},
      {"adaptive-lasso", "the adaptive lasso"},
      {"group-lasso", "the group lasso"},
      {"sparse-group-lasso", "the sparse group lasso"}};
  return known.contains(name) ? known.at(name) : "the model " + name;
}

std::string range_in_words(std::span<const double> counts) {
  const auto [least, most] = std::ranges::minmax(counts);
  return figure_text(least) + (most > least ? " to " + figure_text(most) : "");
}

std::string data_in_words(const ResultView& result) {
  std::string text = fmt::format("We analysed {}", in_words(result.traits()));
  if (const StoredRows traits = result.table("traits"); traits.has("individuals"))
    text += fmt::format(" in {} individuals", range_in_words(traits.numbers("individuals")));
  if (result.markers().size() > 0)
    text += " on a panel of " + count_of(result.markers().size(), "marker");
  text += fmt::format(" with winnow {}. ", result.file().text("winnow_version"));
  if (result.command() == "trend") return text;
  if (result.setting("maf") != "0")
    text += fmt::format("Markers with a minor allele frequency below {} were set aside. ",
                        result.setting("maf"));
  if (!result.setting("chr").empty())
    text += fmt::format("The analysis was confined to chromosome {}. ",
                        in_words(items_of(result.setting("chr"))));
  if (!result.setting("filled-cross").empty()) {
    text += "Missing genotypes were replaced by their expectations given the flanking markers. ";
  } else if (result.table("traits").text("test") != "logistic") {
    text += "Any missing genotypes were replaced by the marker's mean. ";
  }
  for (const auto& [name, role] : {std::pair{"covariates", "among the fixed effects"},
                                   {"random", "among the random effects"},
                                   {"weights", "as the records' weights"}}) {
    if (!result.setting(name).empty())
      text +=
          fmt::format("The model included {} {}. ", in_words(items_of(result.setting(name))), role);
  }
  if (result.setting("time").empty()) return text;
  if (result.setting("two-step") == "true")
    return text +
           "Each individual's level and slope over time were estimated first, and analysed as "
           "weighted traits. ";
  return text +
         (result.setting("model") == "varying-coefficient"
              ? "Markers' effects were smooth curves over time. "
              : "Markers acted on the level and the slope of a linear mixed model, with a spline "
                "for the mean and a random intercept and slope for each individual. ");
}

std::string fit_in_words(const ResultView& result) {
  const StoredRows traits = result.table("traits");
  std::string text = fmt::format(
      "All markers were fitted together by {}{}{}. ",
      model_in_words(result.setting("model").substr(0, result.setting("model").find(':'))),
      traits.number("logistic") == 1 ? ", on the logistic scale" : "",
      result.is_joint() ? ", jointly for all of them" : "");
  if (!result.setting("screen").empty())
    text += "Markers were first screened by their marginal association. ";
  if (result.setting("epistasis") == "true") text += "Products of two markers were included. ";
  if (result.file().has_child("posterior")) {
    text += fmt::format(
        "The posterior was sampled by {} of {} Gibbs sweeps after burn-in, and convergence was "
        "judged by rank-normalised split R-hat and effective sample size. ",
        count_of(result.file().child("posterior/chain").size(), "chain"),
        range_in_words(traits.numbers("kept_sweeps")));
  }
  if (result.file().has_child("lower_bound"))
    text += "The posterior was approximated by variational Bayes. ";
  if (const StoredRows path = result.rows("path", result.traits()[0]); path.size() > 1) {
    text += fmt::format("One of {} fits along the path was chosen by {}. ", path.size(),
                        criterion_name(tuning_criterion(result, path)));
  }
  return text;
}

std::string analysis_in_words(const ResultView& result) {
  if (result.command() == "fit") return fit_in_words(result);
  if (result.command() == "select")
    return "Markers and regions were selected by the lasso on resampled data. ";
  if (result.command() == "trend") {
    const StoredRows parameters = result.table("parameters");
    return fmt::format("Its course over {} was fitted as a {}{}, by {}. ", result.setting("time"),
                       result.setting("curve"),
                       result.setting("random") == "none"
                           ? ""
                           : " with a random " + result.setting("random") + " for each individual",
                       parameters.where("parameter", "gcv").empty()
                           ? "restricted maximum likelihood"
                           : "generalised cross-validation");
  }
  if (result.command() == "cv") {
    const std::vector<std::string> models = items_of(result.setting("model"));
    return fmt::format(
        "Prediction by {} was assessed by cross-validation over {}, with every step of the fit "
        "repeated within each. ",
        in_words(models),
        count_of(
            result.rows("cv", result.traits()[0]).size() / std::max<Index>(models.size(), 1) - 1,
            "fold"));
  }
  const std::string test = result.table("traits").text("test");
  std::string by = test == "logistic" ? "logistic regression" : "linear regression";
  if (test == "mixed")
    by = "a linear mixed model, with a kinship matrix from the other chromosomes";
  if (test == "level")
    by = "generalised least squares, at the variances of the REML fit without markers";
  return fmt::format("Each marker{} was tested by {}. ",
                     result.setting("epistasis") == "true" ? ", and the product of each pair," : "",
                     by);
}

}  // namespace

std::string methods_of(const ResultView& result) {
  std::string text = data_in_words(result) + analysis_in_words(result);
  std::string last;
  for (const StoredClaim& claim : result.claims(result.traits()[0], "both")) {
    if (claim.method == std::exchange(last, claim.method)) continue;
    if (claim.method == "Bonferroni" && result.file().has_child("permutations")) continue;
    text += fmt::format(
        "Findings were declared by {}{} at a level of {:.3g}, which controls the {}. ",
        claim.method,
        claim.replicates > 1 ? fmt::format(" ({})", count_of(claim.replicates, "replicate")) : "",
        claim.level, claim.controls);
  }
  return result.command() == "trend"
             ? std::string(trim(text))
             : text + fmt::format("The random seed was {}.", result.file().number("seed"));
}

}  // namespace winnow
