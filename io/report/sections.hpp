#pragma once

#include "io/report/result_view.hpp"

namespace winnow {

struct Finding {
  std::string subject;
  std::string text;
};

// Plain text:
/// What a joint fit selects comes once, and first.
std::vector<Finding> findings_of(const ResultView& result, std::span<const std::string> traits);
std::string verdict_of(const ResultView& result);
std::string methods_of(const ResultView& result);
/// The column of a path that chose its fit, and its name in words.
std::string tuning_criterion(const ResultView& result, const StoredRows& path);
std::string criterion_name(const std::string& column);

// Figures and tables, as far as the result has what they show:
std::string genome_figures(const ResultView& result, const std::string& trait);
std::string finding_tables(const ResultView& result, const std::string& trait);
std::string null_figures(const ResultView& result, const std::string& trait);
std::string curve_figures(const ResultView& result, const std::string& trait);
std::string path_figures(const ResultView& result, const std::string& trait);
std::string prediction_figures(const ResultView& result, const std::string& trait);
std::string convergence_figures(const ResultView& result, const std::string& trait);
std::string joint_figures(const ResultView& result, std::span<const std::string> traits);

}  // namespace winnow
