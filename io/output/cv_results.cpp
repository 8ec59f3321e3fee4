#include "io/output/cv_results.hpp"

#include "io/output/prediction_table.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

using Ranked = std::pair<std::string_view, Accuracy>;

void log_ranking(const std::string& trait, std::vector<Ranked> ranking, bool has_terms, Log& log) {
  std::ranges::stable_sort(ranking, {},
                           [](const Ranked& one) { return one.second.mean_squared_error; });
  log.line("\n{}: {} held out; the smallest error first", trait,
           count_of(ranking[0].second.count, "individual"));
  log.line("  {:<22} {:>11} {:>10} {:>6}{}", "model", "correlation", "mse", "slope",
           has_terms ? "  marker_correlation" : "");
  for (const auto& [model, accuracy] : ranking) {
    log.line("  {:<22} {:>11.3f} {:>10.4g} {:>6.2f}{}", model, accuracy.correlation,
             accuracy.mean_squared_error, accuracy.slope,
             has_terms ? fmt::format("  {:>18.3f}", accuracy.marker_correlation) : "");
  }
}

}  // namespace

CvResults::CvResults(const Dataset& data, const FoldPlan& plan, std::vector<std::string> models)
    : data_(data),
      plan_(plan),
      models_(std::move(models)),
      held_out_(data.records().traits().size(), std::vector<std::vector<HeldOut>>(models_.size())) {
}

void CvResults::add(Index model, const FoldPlan::Split& split, const Posterior& posterior) {
  const Records& records = data_.records();
  std::vector<Index> individuals;
  std::vector<double> genetic_values;
  for (Index row = 0; row < records.individuals().size(); ++row) {
    const Index individual = records.individuals()[row];
    if (plan_.folds(split.trait).values[individual] != static_cast<double>(split.fold)) continue;
    individuals.push_back(individual);
    genetic_values.push_back(posterior.genetic_values[row]);
  }
  const Baseline baseline = sum_terms(posterior.intercept(), posterior.terms,
                                      records.predictors().variables, individuals);
  for (Index at = 0; at < individuals.size(); ++at) {
    held_out_[split.trait][model].push_back(
        {individuals[at], split.fold, records.traits()[split.trait].values[individuals[at]],
         genetic_values[at], baseline.values[at] + genetic_values[at]});
  }
}

void CvResults::write(ResultFiles& files, Log& log) {
  const Records& records = data_.records();
  for (Index trait = 0; trait < held_out_.size(); ++trait) {
    std::vector<Ranked> ranking;
    for (Index model = 0; model < models_.size(); ++model) {
      ranking.emplace_back(models_[model], write(trait, model, files));
    }
    log_ranking(records.traits()[trait].name, ranking, !records.predictors().variables.empty(),
                log);
  }
}

Accuracy CvResults::write(Index trait, Index model, ResultFiles& files) {
  std::vector<HeldOut>& all = held_out_[trait][model];
  const std::vector<std::string>& labels = plan_.folds(trait).levels;
  std::vector<Ranked> folds;
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::ranges::upper_bound(all, first->fold, {}, &HeldOut::fold);
    folds.emplace_back(labels[first->fold], Accuracy::of({first, last}));
    first = last;
  }
  folds.emplace_back("all", Accuracy::of(all));

  const Table::Column trait_column{"trait", Table::constant(data_.records().traits()[trait].name)};
  const Table::Column model_column{"model", Table::constant(models_[model])};
  const auto measure = [&](double Accuracy::* field) -> Table::Real {
    return [&, field](Index row) { return folds[row].second.*field; };
  };
  files.add("cv", {folds.size(),
                   {trait_column,
                    model_column,
                    {"fold", Table::Text([&](Index row) { return folds[row].first; })},
                    {"n", Table::Count([&](Index row) { return folds[row].second.count; })},
                    {"correlation", measure(&Accuracy::correlation)},
                    {"mse", measure(&Accuracy::mean_squared_error)},
                    {"slope", measure(&Accuracy::slope)},
                    {"marker_correlation", measure(&Accuracy::marker_correlation)}}});

  std::ranges::sort(all, {}, &HeldOut::individual);
  const auto value = [&](double HeldOut::* field) -> Table::Real {
    return [&, field](Index row) { return all[row].*field; };
  };
  Table predictions{all.size(),
                    id_columns(data_.roster(), [&](Index row) { return all[row].individual; })};
  predictions.columns.insert(predictions.columns.begin() + 1,
                             {trait_column,
                              {"genetic_value", value(&HeldOut::genetic_value)},
                              {"prediction", value(&HeldOut::prediction)},
                              {"observed", value(&HeldOut::observed), true},
                              model_column,
                              {"fold", Table::Text([&](Index row) -> std::string_view {
                                 return labels[all[row].fold];
                               })}});
  files.add("predictions", predictions);
  return folds.back().second;
}

}  // namespace winnow
