#include "engine/sampling/fit.hpp"

#include <numeric>

#include "engine/error.hpp"
#include "engine/sampling/chain.hpp"

namespace winnow {
namespace {

/// A trait whose chains are in the farm.
struct LiveTrait {
  Trait trait;
  std::shared_ptr<Analysis> analysis;  ///< null on teams that hold none of its chains
  std::vector<Farm::Ticket> tickets;
  std::vector<const Chain*> chains;  ///< null on other teams
  Index length = 0;
  bool done = false;
  Posterior posterior;  ///< on the world's root, once done
};

/// Traits go through the farm in batches that are just large enough to give every team an equal
/// share and every thread a job, so memory does not grow with their number.
class Fit {
 public:
  Fit(const Genotypes& genotypes, const TraitSource& traits, const FitOptions& options,
      const Teams& teams, Supervisor& supervisor, FitObserver& observer)
      : genotypes_(genotypes),
        traits_(traits),
        options_(options),
        world_(teams.world()),
        observer_(observer),
        batch_size_(std::min(traits.count,
                             std::max(teams.count() / std::gcd(teams.count(), options.chains),
                                      divide_up(teams.count() * options.threads, options.chains)))),
        jobs_per_team_(divide_up(batch_size_ * options.chains, teams.count())),
        farm_(teams, options.threads, jobs_per_team_, supervisor) {}

  void run() {
    for (Index first = 0; first < traits_.count; first += batch_size_) {
      const Index last = std::min(first + batch_size_, traits_.count);
      std::vector<LiveTrait> batch;
      for (Index index = first; index < last; ++index) batch.push_back(begin(index));
      sample(batch);
      for (LiveTrait& live : batch) {
        // A resumed run writes these traits' results again, from their finished chains.
        for (const Farm::Ticket ticket : live.tickets) farm_.retire(ticket, last < traits_.count);
        world_.on_root([&] { observer_.finished(live.trait, live.posterior); });
      }
    }
  }

 private:
  LiveTrait begin(Index index) {
    LiveTrait live{traits_.make(index), nullptr, {}, {}, 0, false, {}};
    if (farm_.takes_one_of_next(options_.chains)) live.analysis = analysis_for(live.trait);
    world_.agree_on([&] {
      if (live.analysis && live.analysis->design().usable_markers() == 0) {
        throw InputError(
            "trait '{}': no marker varies among its {} individuals, beyond what the covariates "
            "explain; check the genotypes, --maf and --covar-name",
            live.trait.name, live.trait.rows.size());
      }
    });
    Index furthest = 0;
    for (Index chain = 0; chain < options_.chains; ++chain) {
      live.chains.push_back(nullptr);
      const std::string name = fmt::format("trait{}-chain{}", index + 1, chain + 1);
      live.tickets.push_back(farm_.add(name, [&] {
        const Design& design = live.analysis->design();
        auto job = std::make_unique<Chain>(
            *live.analysis,
            GaussianLikelihood(design, live.trait.response, GaussianLikelihood::default_prior),
            options_.model->make_rule(*live.analysis),
            ChainOptions{options_.seed, chain, options_.schedule.burn_in});
        live.chains.back() = job.get();
        return job;
      }));
      furthest = std::max(furthest, farm_.steps_done(live.tickets.back()));
    }
    // A restored chain can only have passed a length at which the diagnostics failed.
    live.length = options_.schedule.first_at_least(furthest);
    return live;
  }

  /// Consecutive traits with the same individuals share one.
  std::shared_ptr<Analysis> analysis_for(const Trait& trait) {
    if (latest_ && std::ranges::equal(latest_->design().rows().rows(), trait.rows)) return latest_;
    latest_.reset();
    const Index genotype_bytes = genotypes_.shard.markers() / genotypes_.shard.team().size() *
                                 genotypes_.columns->column_bytes();
    const Index cache_bytes = AnalysisOptions{}.cache_bytes + genotype_bytes / 20;
    latest_ = std::make_shared<Analysis>(
        genotypes_, RowSet(trait.rows, genotypes_.columns->rows()), trait.covariates,
        AnalysisOptions{.sampler = options_.sampler,
                        .least_frequency = options_.least_frequency,
                        .workers = farm_.workers(),
                        .threads_per_worker = farm_.threads_per_job(),
                        .cache_bytes = cache_bytes / std::min(batch_size_, jobs_per_team_)});
    return latest_;
  }

  void sample(std::vector<LiveTrait>& batch) {
    while (!std::ranges::all_of(batch, &LiveTrait::done)) {
      std::vector<std::string> names;
      Index longest = 0;
      for (const LiveTrait& live : batch) {
        if (live.done) continue;
        for (const Farm::Ticket ticket : live.tickets) farm_.set_target(ticket, live.length);
        names.push_back(live.trait.name);
        longest = std::max(longest, live.length);
      }
      if (world_.is_root()) observer_.begin_sampling(names, longest);
      farm_.run();
      if (world_.is_root()) observer_.end_sampling();
      for (LiveTrait& live : batch) {
        if (!live.done) examine(live);
      }
    }
  }

  void examine(LiveTrait& live) {
    ChainPool pool(parameters_of(live.trait), live.length - options_.schedule.burn_in);
    for (Index chain = 0; chain < options_.chains; ++chain) {
      const Snapshot findings =
          farm_.collect(live.tickets[chain], [&] { return live.chains[chain]->findings(); });
      if (world_.is_root()) pool.add(findings);
    }
    Snapshot description =
        farm_.collect(live.tickets[0], [&] { return live.analysis->describe(); });
    Posterior posterior;
    if (world_.is_root()) {
      posterior = std::move(pool).finish(std::move(description), live.trait.response.scale,
                                         options_.threads);
      observer_.examined(live.trait, posterior);
    }
    live.done =
        world_.any(posterior.convergence.passed()) || live.length == options_.schedule.last_length;
    if (live.done) {
      live.posterior = std::move(posterior);
    } else {
      live.length = options_.schedule.first_at_least(live.length + 1);
    }
  }

  std::vector<Parameter> parameters_of(const Trait& trait) const {
    std::vector<Parameter> parameters;
    const auto add = [&](const std::vector<std::string>& names, bool are_covariates) {
      for (const std::string& name : names) parameters.push_back({name, are_covariates, {}, {}});
    };
    add(options_.model->parameter_names, false);
    add(GaussianLikelihood::parameter_names(), false);
    add(trait.covariates.names(), true);
    return parameters;
  }

  const Genotypes& genotypes_;
  const TraitSource& traits_;
  const FitOptions& options_;
  const Communicator& world_;
  FitObserver& observer_;
  Index batch_size_;
  Index jobs_per_team_;
  std::shared_ptr<Analysis> latest_;
  Farm farm_;
};

}  // namespace

Schedule Schedule::from(std::optional<Index> iterations, std::optional<Index> burn_in) {
  if (iterations) {
    const Index discarded = burn_in.value_or(*iterations / 5);
    if (discarded >= *iterations) {
      throw InputError(
          "--burn-in {} leaves nothing of --iterations {}, which includes it; "
          "raise --iterations",
          discarded, *iterations);
    }
    return {discarded, *iterations, *iterations};
  }
  constexpr Index first_kept = 1000;
  const Index discarded = burn_in.value_or(1000);
  return {discarded, discarded + first_kept, discarded + 256 * first_kept};
}

Index Schedule::first_at_least(Index sweeps) const {
  Index length = first_length;
  while (length < sweeps) length += length - burn_in;
  return length;
}

void fit_traits(const Genotypes& genotypes, const TraitSource& traits, const FitOptions& options,
                const Teams& teams, Supervisor& supervisor, FitObserver& observer) {
  Fit(genotypes, traits, options, teams, supervisor, observer).run();
}

}  // namespace winnow
