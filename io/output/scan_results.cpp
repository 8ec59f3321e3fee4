#include "io/output/scan_results.hpp"

#include <algorithm>

#include "engine/indices.hpp"
#include "engine/scan/peaks.hpp"
#include "engine/summaries/p_values.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

using TestOf = std::function<const Test*(Index row)>;

const Test untested;

/// With fewer markers, their median tells of the QTL and not of the population.
constexpr double fewest_for_inflation = 50;

double bonferroni(double log10_p, double tests) {
  return std::min(log10_p + std::log10(tests), 0.0);
}

bool is_significant(double log10_p, double tests) {
  return bonferroni(log10_p, tests) <= std::log10(0.05);
}

void add_tests(const TestOf& test, double tests, const NullDistribution& distribution, double level,
               Table& table) {
  const auto real = [=](double Test::* field) -> Table::Real {
    return [=](Index row) { return test(row)->*field; };
  };
  table.columns.insert(table.columns.end(), {{"effect", real(&Test::effect)},
                                             {"sd", real(&Test::standard_error)},
                                             {"statistic", Table::Real([=](Index row) {
                                                return test(row)->effect /
                                                       test(row)->standard_error;
                                              })},
                                             {"lod", real(&Test::lod)}});
  table.add_p_values(real(&Test::log10_p));
  table.columns.insert(
      table.columns.end(),
      {{"p_bonferroni",
        Table::Real([=](Index row) { return bonferroni(test(row)->log10_p, tests); }),
        Table::Style::power_of_ten},
       {"n", real(&Test::individuals), Table::Style::verbatim},
       {"firth", Table::Count([=](Index row) { return test(row)->is_firth > 0 ? 1 : 0; })}});
  add_adjusted_p(distribution, level, real(&Test::linear_lod), table);
}

std::string_view permuted_statistic(const Trait& trait, const ScanOptions& options) {
  if (options.with_kinship) return "whitened LOD";
  return options.is_logistic(trait) ? "LOD on the linear scale" : "LOD";
}

std::string adjusted_text(const Test& test, const NullDistribution& distribution,
                          std::string_view statistic) {
  if (distribution.maxima().empty()) return "";
  return fmt::format(
      "  adjusted p {:.3g}{}", distribution.adjusted_p(test.linear_lod),
      statistic == "LOD" ? "" : fmt::format(", by its {} of {:.2f}", statistic, test.linear_lod));
}

std::string label_of(const Trait& trait) {
  return trait.visits.empty() ? trait.name : trait.name + ':' + trait.term;
}

std::string_view test_name(const ScanResult& result, const ScanOptions& options) {
  if (options.with_kinship) return "mixed";
  return result.is_logistic ? "logistic" : "linear";
}

}  // namespace

void ScanResults::add(const Trait& trait, const ScanResult& result, Log& log) {
  std::vector<double> log10_p;
  for (const Test& test : result.markers) {
    if (!std::isnan(test.log10_p)) log10_p.push_back(test.log10_p);
  }
  const auto tests = static_cast<double>(log10_p.size());
  const double inflation = genomic_inflation(log10_p);
  const bool doubts_independence =
      may_be_related_ && tests >= fewest_for_inflation && inflation > 1.2;
  Table markers = rows_.table(trait.name, result.means, trait.term);
  add_tests(rows_.cells<TestOf>([&](Index index) { return &result.markers[index]; }, &untested),
            tests, result.null_of_markers, significance_.level(), markers);
  files_.add("markers", markers);
  files_.store(
      "traits",
      {1,
       {{"trait", Table::constant(trait.name)},
        {"test", Table::constant(trait.visits.empty() ? test_name(result, options_) : trait.term)},
        {"individuals", Table::Count([&](Index /*row*/) { return trait.rows.size(); })},
        {"markers_tested", Table::of({&tests, 1})},
        {"pairs_tested", Table::of({&result.pairs_tested, 1})},
        {"inflation", Table::of({&inflation, 1})},
        {"doubts_independence",
         Table::Count([=](Index /*row*/) { return doubts_independence ? 1 : 0; })}}});

  log.line(
      "\n{}: {}, {} tested by {} regression{}", label_of(trait),
      count_of(trait.rows.size(), "individual"), count_of(log10_p.size(), "marker"),
      options_.with_kinship || !trait.visits.empty() ? "mixed-model" : test_name(result, options_),
      result.is_logistic ? "; effects are log odds" : "");
  if (const auto separated = std::ranges::count(result.markers, 1.0, &Test::is_firth);
      separated > 0) {
    log.line("  Firth's estimates for {} that separate cases from controls, or nearly",
             count_of(separated, "marker"));
  }
  add_claims(trait, "markers", result.markers, tests, result.null_of_markers, log);
  add_peaks(trait, result, tests, log);
  if (tests >= fewest_for_inflation) {
    log.line("  genomic inflation {:.2f}{}", inflation,
             doubts_independence ? ": strong or many QTL cause that, as in a cross; so do families "
                                   "or subpopulations, which need --kinship"
                                 : "");
  }
  if (!options_.with_pairs) return;

  const auto pair = [&](Index row) { return result.pairs[row].markers; };
  Table pairs = rows_.pair_table(trait.name, result.pairs.size(), pair);
  add_tests([&](Index row) { return &result.pairs[row].test; }, result.pairs_tested,
            result.null_of_pairs, significance_.level(), pairs);
  rows_.describe_pairs(pair, [&](Index row) { return result.pairs[row].linkage; }, pairs);
  files_.add("pairs", pairs);
  log_pairs(result, log);
  std::vector<Test> listed(result.pairs.size());
  std::ranges::transform(result.pairs, listed.begin(), &ScanResult::Pair::test);
  add_claims(trait, "pairs", listed, result.pairs_tested, result.null_of_pairs, log);
}

void ScanResults::add_claims(const Trait& trait, std::string_view units,
                             std::span<const Test> tests, double tested,
                             const NullDistribution& distribution, Log& log) {
  const bool are_pairs = units == "pairs";
  const auto passing = std::ranges::count_if(
      tests, [=](const Test& test) { return is_significant(test.log10_p, tested); });
  const std::string_view null =
      are_pairs ? "the product adds nothing to the two markers and the covariates"
                : "marginal: the marker is not associated with the trait, beside the covariates";
  const std::string label = label_of(trait);
  significance_.add({label, units, "Bonferroni", null, "family-wise error rate over the genome",
                     0.05, "p", 0.05 / tested, static_cast<Index>(passing)});
  if (!are_pairs)
    log.line("  markers: {} pass Bonferroni's 5% threshold, p {:.2g}", passing, 0.05 / tested);
  if (distribution.maxima().empty()) return;

  std::vector<double> lods(tests.size());
  std::ranges::transform(tests, lods.begin(), &Test::linear_lod);
  significance_.add({label, units, are_pairs ? "global: no marker or pair has an effect" : null,
                     permuted_statistic(trait, options_), distribution, lods},
                    log);
}

void ScanResults::add_peaks(const Trait& trait, const ScanResult& result, double tests, Log& log) {
  const NullDistribution& distribution = result.null_of_markers;
  const bool is_permuted = !distribution.maxima().empty();
  const std::vector<Peak> peaks =
      find_peaks(result.markers, Partition(order_.chromosome_starts), is_permuted);
  const auto test = [&](Index row) { return &result.markers[peaks[row].marker]; };
  const auto passes = [&](Index row) {
    return is_permuted ? distribution.is_significant(test(row)->linear_lod, significance_.level())
                       : is_significant(test(row)->log10_p, tests);
  };
  const auto position = [&](const char* name, Index Peak::* which) {
    return Table::Column{
        name, Table::Real([&, which](Index row) { return rows_[peaks[row].*which].position; }),
        Table::Style::verbatim};
  };
  Table table{peaks.size(),
              {{"trait", Table::constant(trait.name)},
               {"marker", Table::Text([&](Index row) { return rows_[peaks[row].marker].name; })},
               {"chr", Table::Text([&](Index row) { return rows_[peaks[row].marker].chromosome; })},
               position("pos", &Peak::marker),
               position("start", &Peak::first),
               position("end", &Peak::last),
               {"allele", Table::Text([&](Index row) { return rows_[peaks[row].marker].allele; })},
               {"selected", Table::Count([&](Index row) { return passes(row) ? 1 : 0; })}}};
  if (!trait.term.empty())
    table.columns.insert(table.columns.begin() + 1, {"term", Table::constant(trait.term)});
  add_tests(test, tests, distribution, significance_.level(), table);
  files_.add("peaks", table);

  const Index passing = std::ranges::count_if(indices_below(peaks.size()), passes);
  log.line("  {} the {} threshold; the best marker of {}:",
           passing == 1 ? "1 chromosome passes" : fmt::format("{} chromosomes pass", passing),
           is_permuted ? "permutation" : "Bonferroni", passing == 0 ? "all" : "each");
  for (Index row = 0; row < std::min(peaks.size(), std::clamp<Index>(passing, 1, 20)); ++row) {
    const Index marker = peaks[row].marker;
    log.line(
        "    {:<20} chr {:<5} {:>12}{}  LOD {:>7.2f}  p {}{}", rows_[marker].name,
        rows_.chromosome_text(marker), rows_.position_text(marker),
        std::isnan(test(row)->effect) ? "" : fmt::format("  effect {:>10.3g}", test(row)->effect),
        test(row)->lod, power_of_ten_text(test(row)->log10_p, 2),
        adjusted_text(*test(row), distribution, permuted_statistic(trait, options_)));
  }
}

void ScanResults::log_pairs(const ScanResult& result, Log& log) const {
  const Index listed = std::ranges::count_if(result.pairs, [&](const ScanResult::Pair& pair) {
    return is_significant(pair.test.log10_p, result.pairs_tested);
  });
  log.line(
      "  {} tested; of the best {}, which are listed, {} pass Bonferroni's 5% threshold, p {:.2g}; "
      "the strongest, without their neighbours:",
      count_of(static_cast<Index>(result.pairs_tested), "pair"), result.pairs.size(), listed,
      0.05 / result.pairs_tested);
  std::vector<MarkerPair> shown;
  for (const auto& [pair, linkage, test] : result.pairs) {
    if (!is_worth_showing(pair, shown)) continue;
    log.line("    {:<20} x {:<20} effect {:>10.3g}  LOD {:>7.2f}  p {}{}", rows_[pair.first].name,
             rows_[pair.second].name, test.effect, test.lod, power_of_ten_text(test.log10_p, 2),
             linkage > close_linkage ? "  (closely linked)" : "");
  }
  if (result.pairs_significant > static_cast<double>(options_.listed_pairs)) {
    log.line("  {:.0f} pass in all; raise --pairs to list them", result.pairs_significant);
  }
}

}  // namespace winnow
