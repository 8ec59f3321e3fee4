#include "io/output/scan_results.hpp"

#include <algorithm>

#include "engine/summaries/p_values.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

using TestOf = std::function<const Test*(Index row)>;

const Test untested;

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

std::string adjusted_text(const Test& test, const NullDistribution& distribution) {
  if (distribution.maxima().empty()) return "";
  const bool differs = std::abs(test.linear_lod - test.lod) > 0.005;
  return fmt::format("  adjusted {:.3g}{}", distribution.adjusted_p(test.linear_lod),
                     differs ? fmt::format(", as LOD {:.2f}", test.linear_lod) : "");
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
        {"inflation", Table::of({&inflation, 1})}}});

  log.line(
      "\n{}: {}, {} tested by {} regression{}", label_of(trait),
      count_of(trait.rows.size(), "individual"), count_of(log10_p.size(), "marker"),
      options_.with_kinship || !trait.visits.empty() ? "mixed-model" : test_name(result, options_),
      result.is_logistic ? "; effects are log odds" : "");
  log_markers(result, tests, log);
  add_claims(trait, "markers", result.markers, tests, result.null_of_markers, log);
  log.line("  genomic inflation {:.2f}{}", inflation,
           inflation > 1.2 && !options_.with_kinship && trait.visits.empty()
               ? ": many QTL can cause that, but so can relatedness, which --kinship allows for in "
                 "single markers"
               : "");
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
  if (distribution.maxima().empty()) return;

  std::vector<double> lods(tests.size());
  std::ranges::transform(tests, lods.begin(), &Test::linear_lod);
  std::string_view statistic = options_.is_logistic(trait) ? "LOD on the linear scale" : "LOD";
  if (options_.with_kinship) statistic = "whitened LOD";
  significance_.add({label, units, are_pairs ? "global: no marker or pair has an effect" : null,
                     statistic, distribution, lods},
                    log);
}

void ScanResults::log_markers(const ScanResult& result, double tests, Log& log) const {
  const auto log10_p = [&](Index index) { return std::fmin(result.markers[index].log10_p, 1); };
  std::vector<Index> peaks;
  Index significant = 0;
  Index separated = 0;
  for (Index index = 0; index < result.markers.size(); ++index) {
    significant += is_significant(log10_p(index), tests) ? 1 : 0;
    separated += result.markers[index].is_firth > 0 ? 1 : 0;
    if (index == order_.chromosome_starts[peaks.size()]) peaks.push_back(index);
    if (log10_p(index) < log10_p(peaks.back())) peaks.back() = index;
  }
  std::erase_if(peaks, [&](Index index) { return log10_p(index) > 0; });
  std::ranges::stable_sort(peaks, {}, log10_p);
  const Index shown = std::ranges::count_if(
      peaks, [&](Index index) { return is_significant(log10_p(index), tests); });
  if (separated > 0)
    log.line("  Firth's estimates for {} that separate cases from controls, or nearly",
             count_of(separated, "marker"));
  log.line(
      "  {} pass Bonferroni's 5% threshold, p {:.2g}; the best marker of the leading chromosomes:",
      significant, 0.05 / tests);
  for (const Index index :
       std::span(peaks).first(std::min(peaks.size(), std::clamp<Index>(shown, 3, 10)))) {
    const Test& test = result.markers[index];
    log.line("    {:<20} chr {:<5} {:>12}{}  LOD {:>7.2f}  p {}{}", rows_[index].name,
             rows_.chromosome_text(index), rows_.position_text(index),
             std::isnan(test.effect) ? "" : fmt::format("  effect {:>10.3g}", test.effect),
             test.lod, power_of_ten_text(test.log10_p, 2),
             adjusted_text(test, result.null_of_markers));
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
