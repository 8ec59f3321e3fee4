#include <fmt/format.h>

#include "engine/fitting/curve_steps.hpp"
#include "engine/parallel/short_job.hpp"

namespace winnow {
namespace {

class CurveJob final : public ShortJob {
 public:
  CurveJob(const Genotypes& genotypes, const Trait& trait, const FitOptions& options, Index threads)
      : genotypes_(genotypes), trait_(trait), options_(options), threads_(threads) {}

 private:
  bool step(Index number, Index /*worker*/, Snapshot& findings) override {
    if (number == 0) {
      features_ = std::make_unique<Features>(genotypes_, std::span(&trait_, 1), options_.features,
                                             threads_);
      algebra_ = std::make_unique<DesignAlgebra>(features_->all_markers(), threads_);
      search_ =
          options_.model == nullptr
              ? penalised_mixed_search(*algebra_, trait_, options_.regression)
              : varying_coefficient_search(*algebra_, trait_, options_.varying, options_.priors);
    }
    if (search_->advance()) return true;
    findings = search_->findings();
    findings.merge(features_->describe());
    GeneticValues values(features_->designs(), threads_);
    if (!options_.is_permuted)
      add_genetic_curves(findings.at("effects"), genotypes_.shard.markers(), values, findings);
    search_.reset();
    return false;
  }

  const Genotypes& genotypes_;
  const Trait& trait_;
  const FitOptions& options_;
  Index threads_;
  std::unique_ptr<Features> features_;
  std::unique_ptr<DesignAlgebra> algebra_;
  std::unique_ptr<CurveSearch> search_;
};

Posterior posterior_of_search(const Trait& trait, const FitOptions& options, Snapshot findings) {
  Posterior posterior;
  posterior.markers.effect = std::move(findings.at("effects"));
  posterior.markers.statistic = std::move(findings.at("statistics"));
  posterior.convergence.passed = findings.at("converged")[0] != 0;
  posterior.lower_bounds = findings["bounds"];
  const auto add = [&](const std::string& name, double value) {
    posterior.parameters.push_back({name});
    posterior.parameters.back().summary.mean = value;
  };
  if (options.model == nullptr) {
    TunedPath& path = posterior.path;
    path.points = PathPoint::unflatten(findings.at("path"));
    path.chosen = static_cast<Index>(findings.at("chosen")[0]);
    if (options.regression.is_tuned())
      path.tuning = static_cast<Tuning>(findings.at("criterion")[0]);
    add("lambda", path.fit().lambda);
    add("n_included", path.fit().with_effects);
  }
  for (Index at = 0;
       const std::string& name : options.model == nullptr ? variance_names : varying_names)
    add(name, findings.at("estimates")[at++]);
  complete_curves(trait, options, std::move(findings), posterior);
  return posterior;
}

}  // namespace

void search_for_curves(const TraitSource& traits, const FitContext& context) {
  const FitOptions& options = context.options;
  const Index batch = std::min(traits.count, context.teams.count() * options.threads);
  Farm farm(context.teams, options.threads, divide_up(batch, context.teams.count()),
            context.supervisor);
  for (Index first = 0; first < traits.count; first += batch) {
    std::vector<Trait> own;
    while (own.size() < batch && first + own.size() < traits.count)
      own.push_back(traits.make(first + own.size()));
    std::vector<Farm::Ticket> tickets;
    std::vector<const CurveJob*> jobs(own.size());
    for (Index at = 0; at < own.size(); ++at) {
      tickets.push_back(farm.add(fmt::format("{}{}-search", traits.job_stem, first + at + 1), [&] {
        auto job = std::make_unique<CurveJob>(
            context.genotypes, own[at], options,
            std::min(farm.threads_per_job(), options.useful_parts(own[at].rows.size())));
        jobs[at] = job.get();
        return job;
      }));
      farm.set_target(tickets[at], Farm::open_ended);
    }
    {
      const ObservedWork work(context.observer, context.teams.world(), own, "", true);
      farm.run();
    }
    for (Index at = 0; at < own.size(); ++at) {
      Snapshot findings = farm.collect(tickets[at], [&] { return jobs[at]->findings(); });
      farm.retire(tickets[at], first + batch < traits.count || traits.more_follow);
      context.teams.world().on_root([&] {
        context.observer.finished(own[at],
                                  posterior_of_search(own[at], options, std::move(findings)));
      });
    }
  }
}

}  // namespace winnow
