#include "io/output/fit_results.hpp"

#include "engine/data/among.hpp"
#include "io/output/curve_predictions.hpp"
#include "io/output/curve_tables.hpp"
#include "io/output/prediction_table.hpp"
#include "io/text/strings.hpp"

namespace winnow {

FitResults::FitResults(ResultFiles& files, const Dataset& data, std::span<const std::string> times)
    : files_(files), data_(data), times_(times) {
  for (const std::span part : {data.records().individuals(), data.records().candidates()}) {
    for (const Index individual : part) row_of_.emplace_back(individual, row_of_.size());
  }
  std::ranges::sort(row_of_);
}

void FitResults::add(const FitTables& fit, Log& log) {
  fit.posterior.has_curves()
      ? add_curve_tables(fit, files_)
      : files_.add("markers", fit.markers(fit.posterior.markers, fit.trait.term));
  if (!fit.posterior.regions.pip.empty()) files_.add("regions", fit.regions());
  if (!fit.marker_groups.names.empty()) files_.add("groups", fit.groups());
  if (!fit.posterior.pairs.markers.empty()) files_.add("pairs", fit.pairs());
  files_.add("parameters", fit.parameters());
  if (const Table terms = FitTables::terms(fit.trait.name, fit.posterior.terms); terms.rows > 0) {
    files_.add("terms", terms);
  } else if (!fit.posterior.has_curves()) {
    files_.store("terms", terms);
  }
  files_.store("traits", fit.overview());
  add_predictions(fit, log);
  if (!fit.posterior.chain_pips.empty()) files_.store("chain_pips", fit.chain_pips());
  if (!fit.posterior.path.tracks.empty()) files_.store("path_effects", fit.path_effects());
  if (fit.posterior.is_sampled()) {
    draws_.add(fit.trait.name, fit.posterior);
  } else if (fit.posterior.is_bayesian()) {
    files_.add("lower_bound", fit.lower_bounds());
  } else {
    files_.add("path", fit.path());
  }
  // A score cannot hold products or curves.
  if (!fit.posterior.pairs.markers.empty() || fit.posterior.has_curves()) return;
  if (const Table score = fit.score(); score.rows > 0)
    files_.write_text(score_name(fit.trait.name), score);
}

void FitResults::add_predictions(const FitTables& fit, Log& log) {
  const Posterior& posterior = fit.posterior;
  const Index trait = added_++;
  std::vector<Index> individuals;
  std::vector<Index> rows;
  for (const auto& [individual, row] : row_of_) {
    if (!data_.records().may_have(trait, individual)) continue;
    individuals.push_back(individual);
    rows.push_back(row);
  }
  const auto in_input_order = [&](std::span<const double> by_row) { return among(by_row, rows); };
  const auto predict = [&](std::span<const double> genetic, double intercept,
                           std::span<const Term> terms) {
    return Predictions{
        data_.roster(),
        individuals,
        fit.trait.name,
        in_input_order(genetic),
        in_input_order(posterior.genetic_sds),
        in_input_order(data_.call_rates()),
        sum_terms(intercept, terms, data_.records().predictors(trait).variables, individuals),
        posterior.is_logistic};
  };
  std::vector<Predictions> parts;
  parts.reserve(posterior.curves.terms.size());
  for (const CurvePosterior::Part& term : posterior.curves.terms)
    parts.push_back(predict(term.genetic_values, term.intercept, term.covariates));
  if (parts.empty())
    parts.push_back(predict(posterior.genetic_values, posterior.intercept(), posterior.terms));
  parts[0].log_gaps(log);
  const CurveShape& shape = posterior.curves.shape;
  Table table =
      posterior.has_curves()
          ? curve_predictions(shape, parts, times_to_predict(times_, shape.spline, fit.trait.name))
          : parts[0].table();
  table.columns.push_back({"fitted", Table::Count([&, each = table.rows / rows.size()](Index row) {
                             return std::ranges::binary_search(fit.trait.rows, rows[row / each])
                                        ? 1
                                        : 0;
                           })});
  const Records& records = data_.records();
  const auto observed = [&](Index row) {
    const double value = records.traits()[trait].values[individuals[row]];
    return !posterior.is_logistic || std::isnan(value)
               ? value
               : static_cast<double>(value == records.case_of(trait));
  };
  if (!posterior.has_curves()) table.columns.push_back({"observed", Table::Real(observed)});
  files_.add("predictions", table);
}

std::string FitResults::score_name(const std::string& trait) {
  if (data_.records().traits().size() == 1) return "score";
  std::string name = trait.substr(0, 100);
  std::ranges::replace_if(
      name, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-'; }, '_');
  while (!score_names_.insert(lower_case(name)).second)
    name += std::to_string(score_names_.size() + 1);
  return name + ".score";
}

void FitResults::finish() const {
  draws_.write(files_.file());
  const ValueRange range = data_.value_range();
  files_.store(
      "coding",
      {1, {{"least", Table::of({&range.least, 1})}, {"most", Table::of({&range.most, 1})}}});
}

}  // namespace winnow
