#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "io/report/markup.hpp"
#include "io/report/sections.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

std::string claim_in_words(const StoredClaim& claim) {
  std::string by = fmt::format("by {} at a level of {:.3g}", claim.method, claim.level);
  if (claim.statistic == "q_value")
    by = fmt::format("at a Bayesian false discovery rate of {}", claim.level);
  if (claim.statistic == "frequency")
    by = fmt::format("by stability selection, with at most {:.2g} expected to be false",
                     claim.level);
  if (claim.method == "Bonferroni") by = "by Bonferroni's 5% threshold";
  return by;
}

/// Such as "3 regions and 1 marker are selected at ...".
std::string selections(const ResultView& result, const std::string& trait,
                       const std::string& term) {
  const std::vector<StoredClaim> claims = result.claims(trait, term);
  std::string text;
  std::vector<std::string> counts;
  for (Index at = 0; at < claims.size(); ++at) {
    const StoredClaim& claim = claims[at];
    const std::string unit = claim.units.substr(0, claim.units.size() - 1);
    const bool goes_on = at + 1 < claims.size() && claims[at + 1].method == claim.method &&
                         claims[at + 1].level == claim.level;
    if (claim.selected > 0) counts.push_back(count_of(claim.selected, unit));
    if (goes_on) continue;
    const bool is_one = counts.empty() || (counts.size() == 1 && counts[0].starts_with("1 "));
    const bool is_permuted = claim.replicates > 0 && result.command() != "select";
    text += fmt::format(
        "{} {} selected {}. ", counts.empty() ? "Nothing" : in_words(counts), is_one ? "is" : "are",
        is_permuted ? fmt::format("by {} at a genome-wide level of {}",
                                  count_of(claim.replicates, "permutation"), claim.level)
                    : claim_in_words(claim));
    counts.clear();
  }
  return text;
}

/// The distinct texts of the rows that are selected.
std::vector<std::string> selected_texts(const StoredRows& rows, const std::string& column) {
  std::vector<std::string> texts;
  for (Index at = 0; const double mark : rows.numbers("selected")) {
    const std::string text = mark == 1 && texts.size() < 200 ? rows.text(column, at) : "";
    if (!text.empty() && !std::ranges::contains(texts, text)) texts.push_back(text);
    ++at;
  }
  return texts;
}

std::string places_of_qtl(const ResultView& result, const std::string& trait,
                          const std::string& term) {
  const StoredRows& markers = result.rows("markers", trait);
  StoredRows qtl = markers.has("wald") ? markers : result.rows("regions", trait);
  for (const StoredRows& peaks : result.rows("peaks", trait).runs("term")) {
    if (peaks.text("term") == term) qtl = peaks;
  }
  std::string text;
  if (const auto leads = selected_texts(qtl, qtl.first_of({"lead_marker", "marker"}));
      !leads.empty()) {
    const auto chromosomes = selected_texts(qtl, "chr");
    text = fmt::format("The QTL {} near {}{}. ", leads.size() > 1 ? "lie" : "lies", in_words(leads),
                       chromosomes.empty()
                           ? ""
                           : fmt::format(", on chromosome{} {}", chromosomes.size() > 1 ? "s" : "",
                                         in_words(chromosomes)));
  }
  const auto groups = selected_texts(result.rows("groups", trait), "group");
  return groups.empty() ? text
                        : text + fmt::format("The selected group{} {}. ",
                                             groups.size() > 1 ? "s are" : " is", in_words(groups));
}

std::string inflation_in_words(const StoredRows& test) {
  if (test.number("doubts_independence") != 1) return "";
  return fmt::format(
      "Genomic inflation is {:.2f}: strong or many QTL cause that, as in a cross; so do families "
      "or "
      "subpopulations, which give false ones. ",
      test.number("inflation"));
}

std::string strongest_marker(const ResultView& result, const MarkerScores& scores,
                             bool names_term) {
  const std::vector<Index> best = scores.strongest(1);
  const std::string on = names_term ? " for the " + scores.term : "";
  if (best.empty()) return fmt::format("No marker has an effect{}. ", on);
  const Marker marker = result.markers()[best[0]];
  const double value = scores.values[best[0]];
  std::vector<std::string> facts;
  if (scores.column == "pip")
    facts.push_back(fmt::format("a {}PIP of {:.2f}", result.is_joint() ? "joint " : "", value));
  if (scores.column == "neg_log10_p") facts.push_back("p = " + power_of_ten_text(-value, 2));
  if (scores.column == "frequency")
    facts.push_back(fmt::format("a selection frequency of {:.2f}", value));
  if (const double effect = scores.rows.number("effect", best[0]); !std::isnan(effect))
    facts.push_back(fmt::format(
        "{} effect of {} per {}", scores.rows.has("wald") ? "a mean" : "an", figure_text(effect),
        marker.allele.empty() ? "allele" : "copy of " + shortened(marker.allele, 12)));
  return fmt::format(
      "The strongest marker{} is {}{}, with {}. ", on, shortened(marker.name),
      marker.chromosome.empty() ? "" : " on chromosome " + shortened(marker.chromosome),
      in_words(facts));
}

std::string estimate(const StoredRows& parameters, const char* name, std::string_view subject) {
  const StoredRows row = parameters.where("parameter", name);
  if (std::isnan(row.number("mean"))) return "";
  return fmt::format("{} is {}{}. ", subject, figure_text(row.number("mean")),
                     std::isnan(row.number("lower"))
                         ? ""
                         : fmt::format(" (95% interval {} to {})", figure_text(row.number("lower")),
                                       figure_text(row.number("upper"))));
}

std::string best_predictor(const StoredRows& folds) {
  std::vector<StoredRows> pooled = folds.runs("model");
  if (pooled.empty()) return "";
  for (StoredRows& rows : pooled) rows = rows.row(rows.size() - 1);
  const StoredRows best =
      std::ranges::min(pooled, {}, [](const StoredRows& row) { return row.number("mse"); });
  return fmt::format(
      "{} predicts {} held-out records with a correlation of {:.3f} and a mean squared error of "
      "{}{}. ",
      best.text("model"), figure_text(best.number("n")), best.number("correlation"),
      figure_text(best.number("mse")),
      pooled.size() > 1 ? fmt::format(", the least of {} models", pooled.size()) : "");
}

std::string findings_for(const ResultView& result, const std::string& trait) {
  std::string text = best_predictor(result.rows("cv", trait));
  const std::vector<StoredRows> terms = result.rows("markers", trait).runs("term");
  for (Index at = 0; at < terms.size(); ++at) {
    const MarkerScores scores(terms[at]);
    const bool is_one_of_several = result.command() == "scan" && terms.size() > 1;
    if (is_one_of_several) text += fmt::format("Test of {}: ", scores.term);
    if ((at == 0 && !result.is_joint()) || is_one_of_several)
      text += selections(result, trait, scores.term) + places_of_qtl(result, trait, scores.term);
    text += strongest_marker(result, scores, terms.size() > 1 && !is_one_of_several);
  }
  const StoredRows& parameters = result.rows("parameters", trait);
  text += inflation_in_words(result.rows("traits", trait));
  text += estimate(parameters, "heritability", "Heritability") +
          estimate(parameters, "n_included", "The number of markers with an effect");
  if (result.command() == "trend")
    text += estimate(parameters, "edf", "The effective number of terms") +
            estimate(parameters, "level_variance", "The variance between individuals' levels") +
            estimate(parameters, "residual_variance", "The residual variance");
  return std::string(trim(text));
}

}  // namespace

std::vector<Finding> findings_of(const ResultView& result, std::span<const std::string> traits) {
  std::vector<Finding> findings;
  if (result.is_joint() && result.command() == "fit") {
    const std::string_view all = result.has_studies() ? "studies" : "traits";
    findings.push_back(
        {fmt::format("All {} together", all),
         fmt::format("{}{}A marker is selected for all {} or none, even if it acts on only one.",
                     selections(result, traits[0], ""), places_of_qtl(result, traits[0], ""),
                     all)});
  }
  for (const std::string& trait : traits) findings.push_back({trait, findings_for(result, trait)});
  return findings;
}

std::string verdict_of(const ResultView& result) {
  const StoredRows traits = result.table("traits");
  if (result.file().number("converged") == 0) {
    std::vector<std::string> names;
    for (Index at = 0; at < traits.size(); ++at) {
      if (traits.number("converged", at) == 0) names.push_back(traits.text("trait", at));
    }
    return fmt::format(
        "Not converged{}{}: these figures are not reliable. The log says what to change.",
        names.empty() ? "" : " for ", in_words(names));
  }
  if (result.command() == "scan" || result.command() == "select")
    return "Complete: these tests have no chains that must converge.";
  if (std::isnan(traits.number("rhat")))
    return result.command() == "cv" ? "Converged in every fold." : "Converged.";
  return fmt::format("Converged: R-hat is at most {:.3f}, with at least {} effective draws.",
                     std::ranges::max(traits.numbers("rhat")),
                     figure_text(std::ranges::min(traits.numbers("ess"))));
}

}  // namespace winnow
