#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/indices.hpp"
#include "io/report/markup.hpp"
#include "io/report/sections.hpp"

namespace winnow {
namespace {

constexpr Index most_rows = 40;

std::vector<Index> first_rows(const StoredRows& rows, Index most) {
  return indices_below(std::min(rows.size(), most));
}

/// Those that are selected, and the next few.
std::vector<Index> leading_rows(const StoredRows& rows) {
  std::vector<double> merits = rows.numbers(rows.first_of({"pip", "frequency", "norm"}));
  Index selected = 0;
  for (Index at = 0; const double mark : rows.numbers("selected")) {
    selected += mark == 1 ? 1 : 0;
    merits[at++] *= mark == 1 ? 1e6 : 1;
  }
  return largest(merits, std::min(selected + 3, most_rows));
}

}  // namespace

std::string finding_tables(const ResultView& result, const std::string& trait) {
  const StoredRows& regions = result.rows("regions", trait);
  std::string html = html_table(regions, leading_rows(regions),
                                {"chr", "start", "end", "n_markers", "lead_marker", "pip",
                                 "q_value", "frequency", "neg_log10_p", "p_adjusted"},
                                "QTL: the strongest regions.");
  const StoredRows& groups = result.rows("groups", trait);
  html += html_table(groups, leading_rows(groups),
                     {"group", "size", "pip", "q_value", "n_selected", "norm", "p_adjusted"},
                     "The strongest groups.");
  // A scan's strongest markers would all be one peak.
  const bool by_peaks = !result.rows("peaks", trait).empty() &&
                        result.markers().chromosome_number(result.markers().size() - 1) > 0;
  for (const StoredRows& rows : result.rows(by_peaks ? "peaks" : "markers", trait).runs("term")) {
    html += html_table(
        rows, by_peaks ? first_rows(rows, 12) : MarkerScores(rows).strongest(10),
        {"term", "marker", "chr", "pos", "start", "end", "allele", "freq", "effect", "sd", "median",
         "pip", "frequency", "lod", "neg_log10_p", "permutation_statistic", "p_adjusted"},
        by_peaks ? "The best marker of the leading chromosomes, with its 1.5-LOD interval."
                 : "The strongest markers. Effects are per copy of the allele.");
  }
  const StoredRows& pairs = result.rows("pairs", trait);
  html += html_table(
      pairs, first_rows(pairs, 10),
      {"marker_1", "marker_2", "effect", "sd", "pip", "lod", "neg_log10_p", "p_adjusted", "r2"},
      "The strongest pairs.");
  const StoredRows& parameters = result.rows("parameters", trait);
  return html +
         html_table(parameters, first_rows(parameters, most_rows),
                    {"parameter", "mean", "sd", "lower", "upper", "neg_log10_p", "rhat", "ess"},
                    "Parameters.");
}

}  // namespace winnow
