#include "io/report/report.hpp"

#include <algorithm>
#include <sstream>

#include "engine/error.hpp"
#include "io/report/markup.hpp"
#include "io/report/page_style.hpp"
#include "io/report/sections.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

constexpr Index most_traits_in_words = 30;
constexpr Index most_traits_in_figures = 10;
/// Of all figures, so that the page stays under 5 MB.
constexpr Index most_figure_bytes = 4'200'000;

std::string section(std::string_view title, std::string_view figures) {
  return figures.empty() ? ""
                         : fmt::format("<h2>{}</h2>\n<div class=\"figures\">\n{}</div>\n",
                                       escaped(shortened(title)), figures);
}

}  // namespace

Report::Report(const Hdf5& file, std::span<const std::string> traits)
    : result_(file), traits_(traits.begin(), traits.end()) {
  const std::vector<std::string>& all = result_.traits();
  if (all.empty()) throw std::runtime_error("it has no trait");
  for (const std::string& name : traits) {
    if (!std::ranges::contains(all, name))
      throw InputError("--trait names {}, but the result has only {}{}", in_quotes(name),
                       some_of(all), suggestion(name, all));
  }
  if (traits.empty()) traits_ = all;
  traits_.resize(std::min(traits_.size(), most_traits_in_words));
  const std::vector<char> log = file.child("log/bytes").read<char>();
  log_.assign_range(log);
}

std::string Report::summary() const {
  std::string text = fmt::format("{}\n\n{}\n", result_.file().text("command"), verdict_of(result_));
  for (const Finding& finding : findings_of(result_, traits_))
    text += fmt::format("{}: {}\n", finding.subject, finding.text);
  return text;
}

std::string Report::opening() const {
  std::string html = "<h2>Findings</h2>\n";
  for (const Finding& finding : findings_of(result_, traits_))
    html += fmt::format("<p><b>{}.</b> {}</p>\n", escaped(shortened(finding.subject)),
                        escaped(finding.text));
  html += fmt::format("<p class=\"{}\">{}</p>\n",
                      result_.file().number("converged") == 0 ? "warning" : "verdict",
                      escaped(verdict_of(result_)));
  std::istringstream lines(log_);
  Index warnings = 0;
  for (std::string line; std::getline(lines, line);) {
    if (trim(line).starts_with("WARNING: ") && !line.contains("did not converge") &&
        ++warnings <= 5)
      html += fmt::format("<p class=\"warning\">{}</p>\n", escaped(shortened(trim(line), 500)));
  }
  return html;
}

std::string Report::figures() const {
  const std::span shown =
      std::span(traits_).first(std::min(traits_.size(), most_traits_in_figures));
  std::string html = section(result_.has_studies() ? "Across studies" : "Across traits",
                             joint_figures(result_, shown));
  Index count = 0;
  for (const std::string& trait : shown) {
    std::string own;
    for (const auto part : {genome_figures, curve_figures, finding_tables, null_figures,
                            path_figures, prediction_figures, convergence_figures})
      own += part(result_, trait);
    if (count > 0 && html.size() + own.size() > most_figure_bytes) break;
    html += section(trait, own);
    ++count;
  }
  if (count == result_.traits().size()) return html;
  return html + fmt::format(
                    "<p>This page draws {} of the result's {}; <code>winnow report FILE --trait "
                    "A,B</code> draws others.</p>\n",
                    count, count_of(result_.traits().size(), "trait"));
}

std::string Report::closing() const {
  return fmt::format(
      "<details><summary>The command and its "
      "log</summary><pre>{}\n\n{}</pre></details>\n<h2>Methods</h2>\n<p>{}</p>\n",
      escaped(shortened(result_.file().text("command"), 10'000)), escaped(shortened(log_, 100'000)),
      escaped(methods_of(result_)));
}

std::string Report::html() const {
  const std::string title = escaped(fmt::format(
      "winnow {}: {}", result_.command(),
      traits_.size() > 4 ? count_of(result_.traits().size(), "trait") : in_words(traits_)));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}</title><style>{1}</style></head>
<body><main><h1>{0}</h1>
{2}{3}<br>{4}</main><div id="tip" hidden></div><script>{5}</script></body></html>
)",
                     title, page_style, opening(), figures(), closing(), page_script);
}

}  // namespace winnow
