#include <numeric>

#include <fmt/format.h>

#include "engine/fitting/curve_steps.hpp"
#include "engine/fitting/posterior_steps.hpp"
#include "engine/fitting/workspace.hpp"
#include "engine/groups/group_tuner.hpp"
#include "engine/sampling/chain.hpp"
#include "engine/summaries/single_markers.hpp"
#include "engine/variational/approximation.hpp"

namespace winnow {

namespace {

/// A trait, or several that form one fit, whose jobs are in the farm.
struct LiveJobs {
  Index number = 0;
  std::vector<Trait> traits;
  std::shared_ptr<Workspace> workspace{};  ///< null on teams that hold none of its jobs
  std::vector<Farm::Ticket>
      tickets{};  ///< the variational fit's or the tuner's, and then the chains'
  const Approximation* approximation = nullptr;  ///< null on other teams
  GroupTuner* tuner = nullptr;                   ///< the same
  std::vector<const ChainJob*> chains{};         ///< the same
  Snapshot tuning{};
  Index length = 0;
  bool done = false;
  std::vector<Posterior> posteriors{};  ///< on the world's root, once done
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
        fits_(traits_.count / options.joint_traits),
        batch_size_(std::min(fits_, batch_size_for(options, teams.count(), genotypes))),
        jobs_per_team_(divide_up(batch_size_ * options.jobs_per_trait(), teams.count())),
        farm_(teams, options.threads, jobs_per_team_, supervisor) {}

  void run() {
    for (Index first = 0; first < fits_; first += batch_size_) {
      const Index last = std::min(first + batch_size_, fits_);
      std::vector<LiveJobs> batch;
      for (Index index = first; index < last; ++index)
        batch.push_back({index + 1, traits_.of_fit(index, options.joint_traits)});
      if (options.method != Method::gibbs) approximate(batch);
      if (options.selects_groups()) tune(batch);
      if (options.method != Method::variational) sample(batch);
      for (LiveJobs& live : batch) {
        // A resumed run writes these traits' results again, from their finished jobs.
        for (const Farm::Ticket ticket : live.tickets) {
          farm_.retire(ticket, last < fits_ || traits_.more_follow);
        }
        world_.on_root([&] {
          for (Index k = 0; k < live.traits.size(); ++k)
            observer.finished(live.traits[k], live.posteriors[k]);
        });
      }
    }
  }

 private:
  void approximate(std::vector<LiveJobs>& batch) {
    prepare(batch, 1, false);
    for (LiveJobs& live : batch) add_approximation(live);
    work_on(batch);
    if (options.method != Method::variational) return;
    for (LiveJobs& live : batch) {
      live.posteriors = {outline(live, 0)};
      Snapshot findings = approximation_of(live);
      if (world_.is_root()) fill_from_approximation(std::move(findings), live.posteriors[0]);
      conclude(live);
    }
  }

  void tune(std::vector<LiveJobs>& batch) {
    prepare(batch, 1, false);
    for (LiveJobs& live : batch) {
      live.tickets.push_back(farm_.add(job_name(live, "em"), [&] {
        auto job = std::make_unique<GroupTuner>(group_task(live), options.seed);
        live.tuner = job.get();
        return job;
      }));
      farm_.set_target(live.tickets.back(), Farm::open_ended);
    }
    work_on(batch);
    for (LiveJobs& live : batch) {
      live.tuning = farm_.collect(live.tickets.back(), [&] { return live.tuner->findings(); });
      world_.broadcast(live.tuning["tuned"], 0);
    }
  }

  GroupTask group_task(const LiveJobs& live) const {
    const bool is_logistic = options.is_logistic(live.traits[0]);
    return {live.workspace->analyses,
            live.workspace->layout(*options.model, live.traits, is_logistic),
            live.traits,
            *options.model,
            options.priors,
            {.is_logistic = is_logistic, .relocates = options.sampler == Sampler::informed}};
  }

  void sample(std::vector<LiveJobs>& batch) {
    prepare(batch, options.chains, options.model->is_sparse);
    for (LiveJobs& live : batch) add_chains(live);
    while (!std::ranges::all_of(batch, &LiveJobs::done)) {
      work_on(batch);
      for (LiveJobs& live : batch) {
        if (!live.done) examine(live);
      }
    }
    if (!is_extensible()) return;
    for (const LiveJobs& live : batch) {
      for (const Farm::Ticket ticket : chain_tickets(live)) farm_.archive_chain(ticket);
    }
  }

  void add_approximation(LiveJobs& live) {
    live.tickets.push_back(farm_.add(job_name(live, "variational"), [&] {
      auto job =
          std::make_unique<Approximation>(live.workspace->analyses, live.traits[0], *options.model,
                                          options.priors, options.most_variational_sweeps);
      live.approximation = job.get();
      return job;
    }));
    farm_.set_target(live.tickets.back(), Farm::open_ended);
  }

  bool samples_rows(const LiveJobs& live) const {
    return options.samples_rows(live.traits[0].is_binary);
  }

  bool is_extensible() const { return !options.is_for_prediction && !options.is_permuted; }

  void add_chains(LiveJobs& live) {
    Snapshot start;
    if (options.method == Method::gibbs_from_variational) {
      start = approximation_of(live);
      for (const char* name : {"effects", "inclusions"}) world_.broadcast(start[name], 0);
    }
    Index furthest = 0;
    for (Index chain = 0; chain < options.chains; ++chain) {
      live.chains.push_back(nullptr);
      live.tickets.push_back(farm_.add(
          job_name(live, fmt::format("chain{}", chain + 1)),
          [&] {
            std::unique_ptr<ChainJob> job = make_chain(live, chain, start);
            live.chains.back() = job.get();
            return job;
          },
          options.schedule.is_fixed() && is_extensible() ? options.schedule.last_length : 0));
      furthest = std::max(furthest, farm_.steps_done(live.tickets.back()));
    }
    // A restored chain can only have passed a length at which the diagnostics failed.
    set_length(live, furthest);
  }

  std::unique_ptr<ChainJob> make_chain(LiveJobs& live, Index number, const Snapshot& start) const {
    const ChainOptions own{options.seed, number, options.schedule.burn_in,
                           !options.is_for_prediction && !options.is_permuted};
    if (options.has_visits)
      return mixed_chain(live.workspace->analyses[0], live.traits[0], options.priors, own);
    if (samples_rows(live))
      return std::make_unique<GroupChain>(group_task(live), own, live.tuning["tuned"]);
    auto chain = std::make_unique<Chain>(live.workspace->analyses, live.traits[0], *options.model,
                                         options.priors, own);
    if (!start.empty()) chain->start_from(start.at("effects"), start.at("inclusions"));
    return chain;
  }

  std::string job_name(const LiveJobs& live, std::string_view job) const {
    return fmt::format("{}{}-{}", traits_.job_stem, live.number, job);
  }

  std::span<const Farm::Ticket> chain_tickets(const LiveJobs& live) const {
    return std::span(live.tickets).last(options.chains);
  }

  void set_length(LiveJobs& live, Index least) {
    live.length = options.schedule.first_at_least(least);
    for (const Farm::Ticket ticket : chain_tickets(live)) farm_.set_target(ticket, live.length);
  }

  /// Gives each trait a workspace on the teams that will take its next `jobs`. Teams do so side by
  /// side, as none waits for another until the end.
  void prepare(std::vector<LiveJobs>& batch, Index jobs, bool skips_markers) {
    world_.agree_on_input([&] {
      for (Index index = 0; index < batch.size(); ++index) {
        if (options.has_visits) check_visits(batch[index].traits[0]);
        if (!farm_.takes_one_of_next(jobs, index * jobs)) continue;
        std::shared_ptr<Workspace>& own = batch[index].workspace;
        if (!own) own = workspace_for(batch[index].traits);
        if (samples_rows(batch[index])) {
          group_task(batch[index]);
          continue;
        }
        for (Index part = 0; part < own->analyses.size(); ++part) {
          prepare(own->analyses[part], skips_markers);
        }
      }
    });
  }

  void prepare(Analysis& analysis, bool skips_markers) const {
    if (options.has_visits) {
      analysis.regions();
    } else if (skips_markers) {
      analysis.plan();
    } else {
      analysis.full_grid();
      if (options.has_regions()) analysis.regions();
    }
  }

  std::shared_ptr<Workspace> workspace_for(std::span<const Trait> traits) {
    if (workspace && !options.features.looks_at_the_trait() && workspace->has_sample_of(traits)) {
      return workspace;
    }
    workspace.reset();
    // A team's caches must be of one size, as filling them is collective.
    const Index genotype_bytes =
        genotypes.shard.markers() / genotypes.ranks() *
        genotypes.columns->samples().group().sum(genotypes.columns->column_bytes());
    const Index cache_bytes = AnalysisOptions{}.cache_bytes + genotype_bytes / 20;
    workspace = std::make_shared<Workspace>(
        genotypes, traits, options.features,
        AnalysisOptions{
            .sampler = options.sampler,
            .finds_regions = (!options.is_for_prediction && options.has_regions()) ||
                             (options.model->is_sparse && options.method != Method::variational),
            .has_few_sweeps = options.method == Method::variational,
            .workers = farm_.workers(),
            .threads_per_worker = farm_.threads_per_job(),
            .threads_per_sweep =
                std::min(farm_.threads_per_job(), options.useful_parts(traits[0].rows.size())),
            .cache_bytes = cache_bytes / std::min(batch_size_, jobs_per_team_)});
    return workspace;
  }

  void work_on(const std::vector<LiveJobs>& batch) {
    std::vector<std::string> names;
    Index longest = 0;
    for (const LiveJobs& live : batch) {
      if (live.done) continue;
      for (const Trait& trait : live.traits) names.push_back(trait.name);
      longest = std::max(longest, live.length);
    }
    const ObservedWork work(observer, world_, names,
                            longest > 0 ? fmt::format("to {} sweeps", longest) : "", longest == 0);
    farm_.run();
  }

  Posterior outline(const LiveJobs& live, Index response) const {
    Snapshot regions = farm_.collect(live.tickets.back(), [&] {
      if (options.model->inclusion == nullptr) return Snapshot{{"starts", {0}}};
      const std::span starts = live.workspace->analyses[0].regions().starts();
      return Snapshot{{"starts", {starts.begin(), starts.end()}}};
    });
    if (!world_.is_root()) return {};
    return outline_posterior(live.traits, response, options,
                             Partition({regions["starts"].begin(), regions["starts"].end()}));
  }

  Snapshot approximation_of(const LiveJobs& live) const {
    return farm_.collect(live.tickets.front(), [&] { return live.approximation->findings(); });
  }

  void examine(LiveJobs& live) {
    bool have_passed = true;
    for (Index k = 0; k < live.traits.size(); ++k) {
      const Posterior& posterior = live.posteriors.emplace_back(pool_chains(live, k, false));
      if (world_.is_root()) observer.examined(live.traits[k], posterior);
      have_passed = have_passed && posterior.convergence.passed;
    }
    if (world_.any(have_passed) || live.length == options.schedule.last_length)
      return conclude(live);
    live.posteriors.clear();
    set_length(live, live.length + 1);
  }

  Posterior pool_chains(const LiveJobs& live, Index response, bool is_final) const {
    Posterior posterior = outline(live, response);
    posterior.kept_sweeps = live.length - options.schedule.burn_in;
    if (live.tuning.contains("rounds"))
      posterior.em = {static_cast<Index>(live.tuning.at("rounds")[0]),
                      live.tuning.at("is_at_limit")[0] != 0};
    const auto inclusion = options.model->inclusion;
    ChainPool pool(std::move(posterior), inclusion == nullptr || !inclusion(options.priors, 1).qtl);
    for (Index chain = 0; chain < options.chains; ++chain) {
      const Snapshot findings = farm_.collect(chain_tickets(live)[chain], [&] {
        return live.chains[chain]->findings(response, is_final);
      });
      if (world_.is_root()) pool.add(findings);
    }
    return world_.is_root() ? std::move(pool).finish(options.limits(), options.threads)
                            : Posterior{};
  }

  void conclude(LiveJobs& live) {
    for (Index k = 0; k < live.traits.size(); ++k) {
      if (samples_rows(live) && !options.is_permuted && !options.is_for_prediction)
        live.posteriors[k] = pool_chains(live, k, true);
      // All traits of a run share the columns of one table.
      if (!options.samples_rows(options.has_only_binary_traits))
        live.posteriors[k].markers.drop_quantiles();
      complete(live, live.traits[k], live.posteriors[k]);
    }
    live.done = true;
  }

  /// What needs both the pooled effects and the genotypes.
  void complete(const LiveJobs& live, const Trait& trait, Posterior& posterior) {
    world_.broadcast(posterior.markers.effect, 0);
    Snapshot products = farm_.collect(live.tickets.back(), [&] {
      Workspace& own = *live.workspace;
      Snapshot made = own.features.describe();
      made["region_starts"] = own.region_starts;
      if (options.has_visits) {
        made.merge(dynamic_cast<const CurveChain&>(*live.chains.back())
                       .describe(posterior.markers.effect));
        add_genetic_curves(posterior.markers.effect, genotypes.shard.markers(),
                           own.analyses.genetic_values(0), made);
      }
      if (options.is_permuted || options.has_visits) return made;
      made["genetic_values"] =
          own.analyses.genetic_values(0).of(list_effects(posterior.markers.effect));
      if (!options.is_for_prediction && !options.samples_rows(false)) {
        DesignAlgebra algebra(own.features.all_markers(), options.threads);
        made["log10_bf_alone"] = log10_bayes_factors_alone(algebra, trait.response);
      }
      return made;
    });
    if (world_.is_root())
      (options.has_visits ? complete_curves : complete_posterior)(trait, options,
                                                                  std::move(products), posterior);
  }

  const TraitSource& traits_;
  const Communicator& world_;
  Index fits_;
  Index batch_size_;
  Index jobs_per_team_;
  Farm farm_;
};

}  // namespace

void fit_with_priors(const TraitSource& traits, const FitContext& context) {
  Fit(traits, context).run();
}

}  // namespace winnow
