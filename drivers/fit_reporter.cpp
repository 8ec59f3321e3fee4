#include "drivers/fit_reporter.hpp"

#include "io/output/fit_summary.hpp"
#include "io/text/strings.hpp"

namespace winnow {

void FitReporter::begin_sampling(std::span<const std::string> traits, Index length) {
  progress_.begin(fmt::format("sampling {} to {}", some_of(traits), count_of(length, "sweep")));
  stopwatch_ = {};
}

void FitReporter::examined(const Trait& trait, const Posterior& posterior) {
  log_.line("{} after {}: {}", trait.name, count_of(posterior.kept_sweeps, "kept sweep"),
            describe(posterior.convergence, posterior.chains));
}

void FitReporter::finished(const Trait& trait, const Posterior& posterior) {
  const FitTables tables{data_.markers(), data_.map_order(), trait, posterior, fdr_};
  results_->add(tables);
  log_summary(tables, log_);
  if (!posterior.convergence.passed()) unconverged_.push_back(trait.name);
}

}  // namespace winnow
