#include "io/report/result_view.hpp"

#include <algorithm>
#include <cmath>

#include "io/input/stored_result.hpp"
#include "io/text/numbers.hpp"

namespace winnow {

ResultView::ResultView(const Hdf5& file)
    : file_(file),
      settings_(file.child("settings")),
      command_(setting("command")),
      markers_(stored_markers(file)) {
  for (const char* name : {"traits", "cv", "parameters"}) {
    if (!traits_.empty()) break;
    for (const StoredRows& run : table(name).runs("trait")) traits_.push_back(run.text("trait"));
  }
  const StoredRows all = table("significance");
  const auto traits = all.texts("trait");
  const auto units = all.texts("units");
  const auto methods = all.texts("method");
  const auto statistics = all.texts("statistic");
  const auto controls = all.texts("controls");
  const auto levels = all.numbers("level");
  const auto thresholds = all.numbers("threshold");
  const auto selected = all.numbers("selected");
  const auto replicates = all.numbers("replicates");
  const auto asked = parse_number(setting("level"));
  for (Index at = 0; at < all.size(); ++at) {
    if (command_ != "select" && replicates[at] > 0 && asked != levels[at]) continue;
    claims_.push_back({traits[at], units[at], methods[at], statistics[at], controls[at], levels[at],
                       thresholds[at], static_cast<Index>(selected[at]),
                       static_cast<Index>(replicates[at])});
  }
}

std::string ResultView::setting(const std::string& name) const {
  return settings_.has_attribute(name) ? settings_.text(name) : "";
}

bool ResultView::has_studies() const { return table("inputs").text("role").starts_with("study"); }
bool ResultView::is_joint() const {
  return traits_.size() > 1 && (setting("joint") == "true" || has_studies());
}

const StoredRows& ResultView::rows(const std::string& table, const std::string& trait) const {
  const auto [entry, is_new] = rows_.try_emplace(table);
  if (is_new) {
    for (const StoredRows& run : this->table(table).runs("trait"))
      entry->second[run.text("trait")] = run;
  }
  return entry->second[trait];
}

std::vector<StoredClaim> ResultView::claims(const std::string& trait,
                                            const std::string& term) const {
  std::vector<StoredClaim> own;
  std::ranges::copy_if(claims_, std::back_inserter(own), [&](const StoredClaim& claim) {
    return claim.trait == trait || claim.trait == trait + ':' + term ||
           (claim.replicates > 0 && claim.trait != "all" && is_joint());
  });
  return own;
}

std::vector<double> ResultView::null_of(const StoredClaim& claim) const {
  for (const StoredRows& run : rows("permutations", claim.trait).runs("units")) {
    if (claim.replicates > 0 && run.text("units") == claim.units) return run.numbers("maximum");
  }
  return {};
}

std::vector<std::vector<double>> ResultView::draws(const std::string& parameter,
                                                   const std::string& trait) const {
  if (!file_.has_child("posterior") || !file_.child("posterior").has_child(parameter)) return {};
  const Hdf5 group = file_.child("posterior");
  std::vector<double>& all = draws_[parameter];
  if (all.empty()) all = group.child(parameter).all_numbers();
  std::vector<std::vector<double>> chains(group.child("chain").size());
  const Index length = group.child("draw").size();
  for (Index at = std::ranges::find(traits_, trait) - traits_.begin(); at < all.size();
       at += traits_.size())
    chains.at(at / traits_.size() / length).push_back(all[at]);
  return chains;
}

MarkerScores::MarkerScores(StoredRows own)
    : rows(std::move(own)),
      term(rows.text("term")),
      column(rows.first_of({"pip", "frequency", "neg_log10_p", "effect"})),
      values(rows.numbers(column)) {}

std::vector<Index> MarkerScores::strongest(Index most) const {
  std::vector<Index> best = largest(values, std::max<Index>(most, 100));
  if (best.size() > 1 && values[best[0]] == values[best[1]]) {
    const std::vector<double> effects = rows.numbers("effect");
    std::ranges::stable_sort(best, std::greater{}, [&](Index at) {
      return std::pair(std::abs(values[at]), std::fmax(std::abs(effects[at]), 0));
    });
  }
  best.resize(std::min(most, best.size()));
  return best;
}

std::vector<Index> largest(std::span<const double> values, Index most) {
  std::vector<Index> best;
  const auto size_of = [&](Index at) { return std::abs(values[at]); };
  for (Index at = 0; at < values.size(); ++at) {
    if (!(size_of(at) > (best.size() < most ? 0 : size_of(best.back())))) continue;
    best.insert(std::ranges::upper_bound(best, size_of(at), std::greater{}, size_of), at);
    best.resize(std::min(most, best.size()));
  }
  return best;
}

}  // namespace winnow
