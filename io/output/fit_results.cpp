#include "io/output/fit_results.hpp"

#include "io/output/prediction_table.hpp"
#include "io/text/strings.hpp"

namespace winnow {

FitResults::FitResults(ResultFiles& files, const Dataset& data) : files_(files), data_(data) {
  std::vector<std::pair<Index, Index>> row_of;
  for (const std::span part : {data.records().individuals(), data.records().candidates()}) {
    for (const Index individual : part) row_of.emplace_back(individual, row_of.size());
  }
  std::ranges::sort(row_of);
  for (const auto& [individual, row] : row_of) {
    individuals_.push_back(individual);
    rows_.push_back(row);
  }
}

void FitResults::add(const FitTables& fit, Log& log) {
  files_.add("markers", fit.markers());
  if (!fit.posterior.regions.pip.empty()) files_.add("regions", fit.regions());
  if (!fit.marker_groups.names.empty()) files_.add("groups", fit.groups());
  if (!fit.posterior.pairs.markers.empty()) files_.add("pairs", fit.pairs());
  files_.add("parameters", fit.parameters());
  if (fit.posterior.terms.empty()) {
    files_.store("terms", fit.terms());
  } else {
    files_.add("terms", fit.terms());
  }
  files_.store("traits", fit.overview());
  add_predictions(fit, log);
  if (fit.posterior.is_sampled()) {
    draws_.add(fit.trait.name, fit.posterior);
  } else if (fit.posterior.is_bayesian()) {
    files_.add("lower_bound", fit.lower_bounds());
  } else {
    files_.add("path", fit.path());
  }
  // A score cannot hold products.
  if (!fit.posterior.pairs.markers.empty()) return;
  if (const Table score = fit.score(); score.rows > 0)
    files_.write_text(score_name(fit.trait.name), score);
}

void FitResults::add_predictions(const FitTables& fit, Log& log) {
  const Posterior& posterior = fit.posterior;
  const auto in_input_order = [this](std::span<const double> by_row) {
    std::vector<double> values(by_row.size());
    for (Index at = 0; at < values.size(); ++at) values[at] = by_row[rows_[at]];
    return values;
  };
  const Predictions predictions{data_.roster(),
                                individuals_,
                                fit.trait.name,
                                in_input_order(posterior.genetic_values),
                                in_input_order(posterior.genetic_sds),
                                in_input_order(data_.call_rates()),
                                sum_terms(posterior.intercept(), posterior.terms,
                                          data_.records().predictors().variables, individuals_),
                                posterior.is_logistic()};
  predictions.log_gaps(log);
  Table table = predictions.table();
  table.columns.push_back({"fitted", Table::Count([&](Index row) {
                             return std::ranges::binary_search(fit.trait.rows, rows_[row]) ? 1 : 0;
                           })});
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
  // The markers' text again, as one array: it reads a hundred times faster, and has a checksum.
  std::vector<char> text;
  for (Index index = 0; index < data_.markers().size(); ++index) {
    const Marker marker = data_.markers()[index];
    for (const std::string_view word :
         {marker.name, marker.chromosome, marker.allele, marker.other_allele}) {
      text.insert(text.end(), word.begin(), word.end());
      text.push_back('\0');
    }
  }
  files_.file().add_group("marker_text").add_array("bytes", text).make_scale("bytes");
}

}  // namespace winnow
