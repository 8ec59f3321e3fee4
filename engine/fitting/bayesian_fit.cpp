#include <numeric>

#include <fmt/core.h>

#include "engine/fitting/posterior_steps.hpp"
#include "engine/sampling/chain.hpp"
#include "engine/summaries/single_markers.hpp"
#include "engine/variational/approximation.hpp"

namespace winnow {

struct Workspace {
  Workspace(const Genotypes& genotypes, const Trait& trait, const FeatureOptions& of_features,
            const AnalysisOptions& options)
      : features(genotypes, {&trait, 1}, of_features, options.workers * options.threads_per_worker),
        analyses(features.designs(), options) {
    analyses[0].take_groups(features.group_of());
    if (features.kept().empty()) return;
    // Regions must not depend on the trait, as screening does.
    const Partition regions = Analysis(features.all_markers(), options).regions();
    region_starts.assign(regions.starts().begin(), regions.starts().end());
    analyses[0].take_regions(regions.restricted(features.kept()));
  }

  Features features;
  Analyses analyses;
  std::vector<double> region_starts;  ///< among all markers, if some were screened out
};

namespace {

/// A trait whose jobs are in the farm.
struct LiveTrait {
  Index number = 0;
  Trait trait;
  std::shared_ptr<Workspace> workspace{};        ///< null on teams that hold none of its jobs
  std::vector<Farm::Ticket> tickets{};           ///< the variational fit's, and then the chains'
  const Approximation* approximation = nullptr;  ///< null on other teams
  std::vector<const Chain*> chains{};            ///< the same
  Index length = 0;
  bool done = false;
  Posterior posterior{};  ///< on the world's root, once done
};

/// Traits go through the farm in batches, so that memory does not grow with their number. A batch
/// gives every team an equal share and every thread a job. Variational fits end when they will, so
/// each thread gets several, where memory allows, to even out their times.
Index batch_size_for(const FitOptions& options, Index teams, const Genotypes& genotypes) {
  const Index jobs = options.jobs_per_trait();
  const Index workers = teams * options.threads;
  const Index least = std::max(teams / std::gcd(teams, jobs), divide_up(workers, jobs));
  if (options.method != Method::variational || workers == 1) return least;
  const Index bytes_per_trait = 400 * (genotypes.shard.markers() + genotypes.columns->rows());
  return least * std::clamp<Index>((Index{256} << 20) / bytes_per_trait / options.threads, 1, 8);
}

class Fit : FitContext {
 public:
  Fit(const TraitSource& source, const FitContext& context)
      : FitContext(context),
        traits_(source),
        world_(teams.world()),
        batch_size_(std::min(traits_.count, batch_size_for(options, teams.count(), genotypes))),
        jobs_per_team_(divide_up(batch_size_ * options.jobs_per_trait(), teams.count())),
        farm_(teams, options.threads, jobs_per_team_, supervisor) {}

  void run() {
    for (Index first = 0; first < traits_.count; first += batch_size_) {
      const Index last = std::min(first + batch_size_, traits_.count);
      std::vector<LiveTrait> batch;
      for (Index index = first; index < last; ++index)
        batch.push_back({index + 1, traits_.make(index)});
      if (options.method != Method::gibbs) approximate(batch);
      if (options.method != Method::variational) sample(batch);
      for (LiveTrait& live : batch) {
        // A resumed run writes these traits' results again, from their finished jobs.
        for (const Farm::Ticket ticket : live.tickets) {
          farm_.retire(ticket, last < traits_.count || traits_.more_follow);
        }
        world_.on_root([&] { observer.finished(live.trait, live.posterior); });
      }
    }
  }

 private:
  void approximate(std::vector<LiveTrait>& batch) {
    prepare(batch, 1, false);
    for (LiveTrait& live : batch) add_approximation(live);
    work_on(batch);
    if (options.method != Method::variational) return;
    for (LiveTrait& live : batch) {
      live.posterior = outline(live);
      Snapshot findings = approximation_of(live);
      if (world_.is_root()) fill_from_approximation(std::move(findings), live.posterior);
      conclude(live);
    }
  }

  void sample(std::vector<LiveTrait>& batch) {
    prepare(batch, options.chains, options.model->is_sparse);
    for (LiveTrait& live : batch) add_chains(live);
    while (!std::ranges::all_of(batch, &LiveTrait::done)) {
      work_on(batch);
      for (LiveTrait& live : batch) {
        if (!live.done) examine(live);
      }
    }
  }

  void add_approximation(LiveTrait& live) {
    live.tickets.push_back(farm_.add(job_name(live, "variational"), [&] {
      auto job =
          std::make_unique<Approximation>(live.workspace->analyses, live.trait, *options.model,
                                          options.priors, options.most_variational_sweeps);
      live.approximation = job.get();
      return job;
    }));
    farm_.set_target(live.tickets.back(), Farm::open_ended);
  }

  void add_chains(LiveTrait& live) {
    Snapshot start;
    if (options.method == Method::gibbs_from_variational) {
      start = approximation_of(live);
      for (const char* name : {"effects", "inclusions"}) world_.broadcast(start[name], 0);
    }
    Index furthest = 0;
    for (Index chain = 0; chain < options.chains; ++chain) {
      live.chains.push_back(nullptr);
      live.tickets.push_back(farm_.add(job_name(live, fmt::format("chain{}", chain + 1)), [&] {
        auto job = std::make_unique<Chain>(
            live.workspace->analyses, live.trait, *options.model, options.priors,
            ChainOptions{options.seed, chain, options.schedule.burn_in,
                         !options.is_for_prediction && !options.is_permuted});
        if (!start.empty()) job->start_from(start.at("effects"), start.at("inclusions"));
        live.chains.back() = job.get();
        return job;
      }));
      furthest = std::max(furthest, farm_.steps_done(live.tickets.back()));
    }
    // A restored chain can only have passed a length at which the diagnostics failed.
    set_length(live, furthest);
  }

  std::string job_name(const LiveTrait& live, std::string_view job) const {
    return fmt::format("{}{}-{}", traits_.job_stem, live.number, job);
  }

  std::span<const Farm::Ticket> chain_tickets(const LiveTrait& live) const {
    return std::span(live.tickets).last(options.chains);
  }

  void set_length(LiveTrait& live, Index least) {
    live.length = options.schedule.first_at_least(least);
    for (const Farm::Ticket ticket : chain_tickets(live)) farm_.set_target(ticket, live.length);
  }

  /// Gives each trait a workspace on the teams that will take its next `jobs`. Teams do so side by
  /// side, as none waits for another until the end.
  void prepare(std::vector<LiveTrait>& batch, Index jobs, bool skips_markers) {
    world_.agree_on_input([&] {
      for (Index index = 0; index < batch.size(); ++index) {
        if (!farm_.takes_one_of_next(jobs, index * jobs)) continue;
        std::shared_ptr<Workspace>& own = batch[index].workspace;
        if (!own) own = workspace_for(batch[index].trait);
        for (Index part = 0; part < own->analyses.size(); ++part) {
          prepare(own->analyses[part], skips_markers);
        }
      }
    });
  }

  void prepare(Analysis& analysis, bool skips_markers) const {
    if (skips_markers) {
      analysis.plan();
    } else {
      analysis.full_grid();
      if (options.has_regions()) analysis.regions();
    }
  }

  std::shared_ptr<Workspace> workspace_for(const Trait& trait) {
    if (workspace && !options.features.looks_at_the_trait() &&
        std::ranges::equal(workspace->features.all_markers().rows().rows(), trait.rows) &&
        workspace->features.all_markers().covariates() == trait.covariates) {
      return workspace;
    }
    workspace.reset();
    const Index genotype_bytes = genotypes.shard.markers() / genotypes.shard.team().size() *
                                 genotypes.columns->column_bytes();
    const Index cache_bytes = AnalysisOptions{}.cache_bytes + genotype_bytes / 20;
    workspace = std::make_shared<Workspace>(
        genotypes, trait, options.features,
        AnalysisOptions{
            .sampler = options.sampler,
            .finds_regions = (!options.is_for_prediction && options.has_regions()) ||
                             (options.model->is_sparse && options.method != Method::variational),
            .has_few_sweeps = options.method == Method::variational,
            .workers = farm_.workers(),
            .threads_per_worker = farm_.threads_per_job(),
            .threads_per_sweep =
                std::min(farm_.threads_per_job(), options.useful_parts(trait.rows.size())),
            .cache_bytes = cache_bytes / std::min(batch_size_, jobs_per_team_)});
    return workspace;
  }

  void work_on(const std::vector<LiveTrait>& batch) {
    std::vector<std::string> names;
    Index longest = 0;
    for (const LiveTrait& live : batch) {
      if (live.done) continue;
      names.push_back(live.trait.name);
      longest = std::max(longest, live.length);
    }
    if (world_.is_root())
      observer.begin_work(names, longest > 0 ? fmt::format("to {} sweeps", longest) : "",
                          longest == 0);
    farm_.run();
    if (world_.is_root()) observer.end_work();
  }

  Posterior outline(const LiveTrait& live) const {
    Snapshot regions = farm_.collect(live.tickets.back(), [&] {
      if (options.model->inclusion == nullptr) return Snapshot{{"starts", {0}}};
      const std::span starts = live.workspace->analyses[0].regions().starts();
      return Snapshot{{"starts", {starts.begin(), starts.end()}}};
    });
    if (!world_.is_root()) return {};
    return outline_posterior(live.trait, options,
                             Partition({regions["starts"].begin(), regions["starts"].end()}));
  }

  Snapshot approximation_of(const LiveTrait& live) const {
    return farm_.collect(live.tickets.front(), [&] { return live.approximation->findings(); });
  }

  void examine(LiveTrait& live) {
    Posterior posterior = outline(live);
    posterior.kept_sweeps = live.length - options.schedule.burn_in;
    const auto inclusion = options.model->inclusion;
    ChainPool pool(std::move(posterior), inclusion != nullptr && !inclusion(options.priors, 1).qtl);
    for (Index chain = 0; chain < options.chains; ++chain) {
      const Snapshot findings =
          farm_.collect(chain_tickets(live)[chain], [&] { return live.chains[chain]->findings(); });
      if (world_.is_root()) pool.add(findings);
    }
    if (world_.is_root()) {
      live.posterior = std::move(pool).finish(options.limits(), options.threads);
      observer.examined(live.trait, live.posterior);
    }
    if (world_.any(live.posterior.convergence.passed) ||
        live.length == options.schedule.last_length) {
      return conclude(live);
    }
    live.posterior = {};
    set_length(live, live.length + 1);
  }

  /// What needs both the pooled effects and the genotypes.
  void conclude(LiveTrait& live) {
    Posterior& posterior = live.posterior;
    world_.broadcast(posterior.markers.effect, 0);
    Snapshot products = farm_.collect(live.tickets.back(), [&] {
      auto& [features, analyses, region_starts] = *live.workspace;
      Snapshot made = features.describe();
      made["region_starts"] = region_starts;
      if (options.is_permuted) return made;
      made["genetic_values"] =
          analyses.genetic_values(0).of(list_effects(posterior.markers.effect));
      if (!options.is_for_prediction) {
        DesignAlgebra algebra(features.all_markers(), options.threads);
        made["log10_bf_alone"] = log10_bayes_factors_alone(algebra, live.trait.response);
      }
      return made;
    });
    live.done = true;
    if (world_.is_root()) complete_posterior(live.trait, options, std::move(products), posterior);
  }

  const TraitSource& traits_;
  const Communicator& world_;
  Index batch_size_;
  Index jobs_per_team_;
  Farm farm_;
};

}  // namespace

void fit_with_priors(const TraitSource& traits, const FitContext& context) {
  Fit(traits, context).run();
}

}  // namespace winnow
