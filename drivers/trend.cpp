#include "drivers/commands.hpp"
#include "drivers/shared_options.hpp"
#include "engine/error.hpp"
#include "io/input/stored_result.hpp"
#include "io/output/trend_results.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

// In the order of their enumeration, and of their numbers of terms.
const std::vector<std::string> curve_kinds{"p-spline", "b-spline", "polynomial"};
const std::vector<std::string> random_parts{"none", "intercept", "slope"};
const std::vector<std::string> random_words{"none", "intercept", "intercept and slope"};

struct TrendArguments {
  InputOptions input;
  TrendOptions trend;
  std::string curve = curve_kinds[0];
  std::string tune = "reml";
  std::string random;
  std::vector<std::string> knots;
  std::vector<std::string> varying;
  std::vector<std::string> smooth;
  std::string out = "winnow-trend";
};

void add_options(CommandLine& command_line, TrendArguments& arguments) {
  InputOptions& input = arguments.input;
  command_line.section("Data");
  command_line.add("--pheno FILE", input.pheno,
                   "A table, with a column named id if individuals have several rows");
  command_line.require();
  command_line.add("--trait NAME", input.traits, "Default: the only other column of numbers");
  add_time_option(command_line, input);
  command_line.require();
  add_missing_option(command_line, input);
  command_line.section("Curves");
  command_line.add_choice("--curve NAME", arguments.curve, curve_kinds, "Over time");
  command_line.add_number("--degree N", arguments.trend.degree, 1, 10,
                          "Of the polynomial, or of a spline's pieces");
  command_line.add_number("--segments N", arguments.trend.segments, 1, 200,
                          "Of a spline (default: 21, or 4 without a penalty)");
  command_line.add("--knots X,Y", arguments.knots, "Where a polynomial's highest power may change");
  command_line.add_number("--order N", arguments.trend.order, 1, 3,
                          "Of the differences that a P-spline penalises");
  command_line.add_choice("--tune NAME", arguments.tune, {"reml", "gcv"},
                          "What chooses the smoothness");
  command_line.add_number("--lambda X", arguments.trend.lambda, 0, 1e10, "The penalty instead");
  command_line.section("Other terms");
  command_line.add("--covar-name A,B", input.covariates,
                   "Columns with a constant effect; text columns are factors");
  command_line.add("--by A,B", arguments.varying, "Columns whose effect is a curve over time");
  command_line.add("--factor A,B", input.factors, "Those of either whose numbers are labels");
  command_line.add("--smooth A,B", arguments.smooth,
                   "Columns whose effect is a P-spline of their values");
  command_line.add_choice("--random NAME", arguments.random, random_parts,
                          "For each individual (default: as much as the visits allow)");
  command_line.add("--out PREFIX", arguments.out, "Where results go");
}

/// Random slopes can be told from the noise only beside a third visit, or at differing times.
Index possible_random_terms(const Visits& visits) {
  Index repeated = 0;
  Index with_slopes = 0;
  for (Index individual = 0; individual < visits.individuals(); ++individual) {
    repeated += visits[individual].size() > 1 ? 1 : 0;
    with_slopes += visits.has_slope(individual) ? 1 : 0;
  }
  if (with_slopes >= 3 &&
      (visits.distinct_times().size() > 2 || visits.times.size() > 2 * visits.individuals()))
    return 2;
  return repeated >= 2 ? 1 : 0;
}

void settle(TrendArguments& arguments, const Visits& visits, Log& log) {
  TrendOptions& options = arguments.trend;
  options.curve = static_cast<TrendOptions::Curve>(std::ranges::find(curve_kinds, arguments.curve) -
                                                   curve_kinds.begin());
  const Index distinct = visits.distinct_times().size();
  if (distinct == 2) options.curve = TrendOptions::Curve::polynomial;
  if (distinct <= options.degree && arguments.smooth.empty()) options.degree = distinct - 1;
  for (const std::string& word : arguments.knots) {
    const double knot = options.knots.emplace_back(parse_number(word).value_or(NAN));
    if (options.curve != TrendOptions::Curve::polynomial)
      throw InputError("--knots needs --curve polynomial; a spline's are set by --segments");
    if (std::isnan(knot) || knot <= visits.first_time || knot >= visits.last_time)
      throw InputError("--knots needs times between {} and {}, not {}", visits.first_time,
                       visits.last_time, in_quotes(word));
  }
  const Index possible = possible_random_terms(visits);
  options.random_terms =
      arguments.random.empty()
          ? possible
          : std::ranges::find(random_parts, arguments.random) - random_parts.begin();
  if (options.random_terms > possible)
    throw InputError("the visits are too few to tell --random {} from noise; give --random {}",
                     arguments.random, random_parts[possible]);
  options.by_gcv = arguments.tune == "gcv";
  if (options.by_gcv && options.random_terms > 0)
    throw InputError(
        "--tune gcv takes the visits as independent; add --random none, or leave it out");
  log.line("Random terms: {}", random_words[options.random_terms]);
}

}  // namespace

void run_trend(const Invocation& invocation) {
  TrendArguments arguments;
  CommandLine command_line(
      "trend",
      "  winnow trend --pheno bone.csv --trait spnbmd --time age --by sex --out bone\n\n"
      "Fits a trait over time without markers: curves, additive terms, and each individual's own "
      "level and slope.");
  add_options(command_line, arguments);
  if (!invocation.parse(command_line)) return;
  Log& log = invocation.log;
  invocation.world.on_root([&] {
    kernels::keep_blas_single_threaded();
    refuse_to_replace_other_results(arguments.out, "trend");
    ResultFiles files(arguments.out, trend_tables, 1);
    const TrendData data(arguments.input, arguments.varying, arguments.smooth, log);
    settle(arguments, data.visits, log);
    const Trend trend(data.visits, data.columns, arguments.trend);
    log.open(arguments.out + ".log", false);
    write_trend(data, trend, files, log);
    files.commit({invocation.text,
                  0,
                  {{"command", "trend"},
                   {"time", data.columns.time_name},
                   {"curve", curve_kinds[static_cast<Index>(arguments.trend.curve)]},
                   {"random", random_words[arguments.trend.random_terms]}},
                  {{"pheno", data.table.path(), data.table.checksum()}}},
                 true, 0, log);
  });
  log.line(
      "\nOpen {0}.html for the report, {0}.curves.tsv for the curves and their 95% bands, and "
      "{0}.predictions.tsv for each "
      "visit's fit.",
      arguments.out);
}

}  // namespace winnow
