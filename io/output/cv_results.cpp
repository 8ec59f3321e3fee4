#include "io/output/cv_results.hpp"

#include "engine/data/among.hpp"
#include "engine/sampling/moments.hpp"
#include "io/output/prediction_table.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

struct Ranked {
  std::string_view model;
  std::vector<Accuracy> folds;  ///< and then all of them
};

/// Of the mean of the folds' correlations.
double standard_error(std::span<const Accuracy> folds) {
  Moments moments;
  for (const Accuracy& fold : folds) moments.add({&fold.correlation, 1});
  return moments.standard_deviations()[0] / std::sqrt(folds.size());
}

void log_ranking(const std::string& trait, std::vector<Ranked> ranking, std::string_view noun,
                 bool has_terms, Log& log) {
  std::ranges::stable_sort(ranking, {},
                           [](const Ranked& one) { return one.folds.back().mean_squared_error; });
  log.line("\n{}: {} held out; the smallest error first", trait,
           count_of(ranking[0].folds.back().count, noun));
  const bool has_auc = !std::isnan(ranking[0].folds.back().area_under_curve);
  log.line("  {:<22} {:>11} {:>7} {:>10} {:>6}{}", "model", "correlation", "its se", "mse", "slope",
           std::string(has_auc ? "    auc" : "") + (has_terms ? "  marker_correlation" : ""));
  const auto shown = [](double value) {
    return std::isnan(value) ? "NA" : fmt::format("{:.3f}", value);
  };
  for (const auto& [model, folds] : ranking) {
    const Accuracy& all = folds.back();
    log.line("  {:<22} {:>11} {:>7} {:>10.4g} {:>6}{}", model, shown(all.correlation),
             shown(standard_error(std::span(folds).first(folds.size() - 1))),
             all.mean_squared_error, shown(all.slope),
             (has_auc ? fmt::format(" {:>6}", shown(all.area_under_curve)) : "") +
                 (has_terms ? fmt::format("  {:>18}", shown(all.marker_correlation)) : ""));
  }
}

}  // namespace

CvResults::CvResults(const Dataset& data, const FoldPlan& plan, std::vector<std::string> models)
    : data_(data),
      plan_(plan),
      models_(std::move(models)),
      held_out_(data.records().traits().size(), std::vector<std::vector<HeldOut>>(models_.size())),
      averaged_(held_out_.size()) {}

void CvResults::add(Index model, const FoldPlan::Split& split, const Posterior& posterior) {
  const Records& records = data_.records();
  std::vector<Index> individuals;
  std::vector<Index> rows;
  for (Index row = 0; row < records.individuals().size(); ++row) {
    const Index individual = records.individuals()[row];
    if (plan_.folds(split.trait).values[individual] != static_cast<double>(split.fold) ||
        std::isnan(records.traits()[split.trait].values[individual]))
      continue;
    individuals.push_back(individual);
    rows.push_back(row);
  }
  if (posterior.has_curves())
    return add_curves(posterior.curves, split, individuals, rows, held_out_[split.trait][model]);
  const std::vector<double> genetic_values = among(posterior.genetic_values, rows);
  const Baseline baseline = sum_terms(posterior.intercept(), posterior.terms,
                                      records.predictors(split.trait).variables, individuals);
  for (const Gap& gap : baseline.gaps)
    averaged_[split.trait][gap.column] += model == 0 ? gap.individuals : 0;
  for (Index at = 0; at < individuals.size(); ++at) {
    HeldOut one{individuals[at], split.fold, records.traits()[split.trait].values[individuals[at]],
                genetic_values[at], baseline.values[at] + genetic_values[at]};
    if (posterior.is_logistic) {
      one.observed = one.observed == records.case_of(split.trait) ? 1 : 0;
      one.prediction = probability_of(one.prediction);
      one.baseline = probability_of(baseline.values[at]);
    } else {
      one.baseline = baseline.values[at];
    }
    held_out_[split.trait][model].push_back(one);
  }
}

void CvResults::add_curves(const CurvePosterior& curves, const FoldPlan::Split& split,
                           std::span<const Index> individuals, std::span<const Index> rows,
                           std::vector<HeldOut>& held_out) const {
  const Visits& visits = *data_.records().visits(split.trait);
  std::vector<Baseline> baselines;
  baselines.reserve(curves.terms.size());
  for (const CurvePosterior::Part& term : curves.terms)
    baselines.push_back(sum_terms(term.intercept, term.covariates,
                                  data_.records().predictors(split.trait).variables, individuals));
  for (Index at = 0; at < individuals.size(); ++at) {
    for (Index visit = visits[individuals[at]].first; visit < visits[individuals[at]].last;
         ++visit) {
      const CurveShape::Point point = curves.shape.at(visits.times[visit]);
      HeldOut one{individuals[at], split.fold,         visits.values[visit], 0, 0,
                  point.mean,      visits.times[visit]};
      for (Index term = 0; term < baselines.size(); ++term) {
        one.genetic_value += point.terms[term] * curves.terms[term].genetic_values[rows[at]];
        one.baseline += point.terms[term] * baselines[term].values[at];
      }
      one.prediction = one.baseline + one.genetic_value;
      held_out.push_back(one);
    }
  }
}

void CvResults::write(ResultFiles& files, Log& log) {
  const Records& records = data_.records();
  for (Index trait = 0; trait < held_out_.size(); ++trait) {
    std::vector<Ranked> ranking(models_.size());
    for (Index model = 0; model < models_.size(); ++model) {
      ranking[model] = {models_[model], write(trait, model, files)};
    }
    log_ranking(records.traits()[trait].name, ranking,
                records.visits(trait) == nullptr ? "individual" : "visit",
                records.visits(trait) != nullptr || !records.predictors(trait).variables.empty(),
                log);
    for (const auto& [column, count] : averaged_[trait]) {
      log.line("  {} had a level of {} that no other fold has, and got its average effect",
               count_of(count, "individual"), in_quotes(column));
    }
  }
}

std::vector<Accuracy> CvResults::write(Index trait, Index model, ResultFiles& files) {
  std::vector<HeldOut>& all = held_out_[trait][model];
  const std::vector<std::string>& labels = plan_.folds(trait).levels;
  std::vector<std::string_view> names;
  const bool is_binary = data_.records().is_binary(trait);
  std::vector<Accuracy> folds;
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::ranges::upper_bound(all, first->fold, {}, &HeldOut::fold);
    names.emplace_back(labels[first->fold]);
    folds.push_back(Accuracy::of({first, last}, is_binary));
    first = last;
  }
  names.emplace_back("all");
  folds.push_back(Accuracy::of(all, is_binary));

  const Table::Column trait_column{"trait", Table::constant(data_.records().traits()[trait].name)};
  const Table::Column model_column{"model", Table::constant(models_[model])};
  const auto measure = [&](double Accuracy::* field) -> Table::Real {
    return [&, field](Index row) { return folds[row].*field; };
  };
  files.add("cv", {folds.size(),
                   {trait_column,
                    model_column,
                    {"fold", Table::Text([&](Index row) { return names[row]; })},
                    {"n", Table::Count([&](Index row) { return folds[row].count; })},
                    {"correlation", measure(&Accuracy::correlation)},
                    {"mse", measure(&Accuracy::mean_squared_error)},
                    {"slope", measure(&Accuracy::slope)},
                    {"marker_correlation", measure(&Accuracy::marker_correlation)},
                    {"auc", measure(&Accuracy::area_under_curve)}}});

  std::ranges::stable_sort(all, {}, &HeldOut::individual);
  const auto value = [&](double HeldOut::* field) -> Table::Real {
    return [&, field](Index row) { return all[row].*field; };
  };
  Table predictions{all.size(),
                    id_columns(data_.roster(), [&](Index row) { return all[row].individual; })};
  predictions.columns.insert(predictions.columns.begin() + 1,
                             {trait_column,
                              {"genetic_value", value(&HeldOut::genetic_value)},
                              {"prediction", value(&HeldOut::prediction)},
                              {"observed", value(&HeldOut::observed), Table::Style::verbatim},
                              model_column,
                              {"fold", Table::Text([&](Index row) -> std::string_view {
                                 return labels[all[row].fold];
                               })}});
  if (data_.records().visits(trait) != nullptr)
    predictions.columns.insert(predictions.columns.begin() + 2,
                               {"time", value(&HeldOut::time), Table::Style::verbatim});
  files.add("predictions", predictions);
  return folds;
}

}  // namespace winnow
