#include "io/output/curve_predictions.hpp"

#include <memory>

#include "engine/error.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {

std::vector<double> times_to_predict(std::span<const std::string> words, const Spline& spline,
                                     std::string_view trait) {
  std::vector<double> times;
  for (const std::string& word : words) {
    if (times.emplace_back(parse_number(word).value_or(NAN)) >= spline.first() &&
        times.back() <= spline.last())
      continue;
    throw InputError(
        "--times names {}, but {} was seen only from {} to {}, and curves are not extrapolated; "
        "give times in that range",
        in_quotes(word), in_quotes(trait), spline.first(), spline.last());
  }
  for (int tenth = 0; words.empty() && tenth <= 10; ++tenth)
    times.push_back((spline.first() * (10 - tenth) + spline.last() * tenth) / 10);
  return times;
}

Table curve_predictions(const CurveShape& shape, std::span<const Predictions> terms,
                        const std::vector<double>& times) {
  const Index count = times.size();
  const auto points = std::make_shared<std::vector<CurveShape::Point>>();
  for (const double time : times) points->push_back(shape.at(time));
  const Predictions& first = terms[0];
  const auto value = [=, &first](double of_baseline) -> Table::Real {
    return [=, &first](Index row) {
      const CurveShape::Point& point = (*points)[row % count];
      double sum = of_baseline * point.mean;
      for (Index term = 0; term < terms.size(); ++term)
        sum += point.terms[term] * (terms[term].genetic_values[row / count] +
                                    of_baseline * terms[term].baseline.values[row / count]);
      return first.call_rates[row / count] > 0 ? sum : NAN;
    };
  };
  Table table{first.individuals.size() * count, id_columns(first.roster, [=, &first](Index row) {
                return first.individuals[row / count];
              })};
  table.columns.insert(
      table.columns.begin() + 1,
      {{"trait", Table::constant(first.trait)},
       {"time", Table::Real([=](Index row) { return times[row % count]; }), Table::Style::verbatim},
       {"genetic_value", value(0)},
       {"prediction", value(1)}});
  table.columns.push_back(
      {"call_rate", Table::Real([=, &first](Index row) { return first.call_rates[row / count]; })});
  return table;
}

}  // namespace winnow
