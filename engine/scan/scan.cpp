#include "engine/scan/scan.hpp"

#include <deque>

#include <fmt/format.h>

#include "engine/scan/curve_scan.hpp"
#include "engine/scan/permuted_scans.hpp"
#include "engine/scan/scan_job.hpp"

namespace winnow {
namespace {

/// Consecutive traits that one job tests.
struct Run {
  Index number = 0;
  std::vector<Trait> traits;
  Farm::Ticket ticket = 0;

  /// How many of the source's they are.
  Index count() const { return traits[0].visits.empty() ? traits.size() : 1; }
};

/// From `first` on, as many as share their individuals and their kind of test, and fit in memory.
std::vector<Trait> next_run(const TraitSource& source, Index first, Index markers,
                            const ScanOptions& options) {
  std::vector<Trait> traits{source.make(first)};
  if (!traits[0].visits.empty()) {
    traits.resize(scanned_terms.size(), traits[0]);
    for (Index at = 0; at < traits.size(); ++at) traits[at].term = scanned_terms[at];
    return traits;
  }
  const Trait& lead = traits[0];
  const Index bytes = sizeof(Test) * markers +
                      sizeof(double) * lead.rows.size() * (2 * lead.covariates.columns() + 100);
  const Index most = options.with_pairs ? 1 : (Index{128} << 20) / bytes;
  while (traits.size() < most && first + traits.size() < source.count) {
    Trait next = source.make(first + traits.size());
    if (next.rows != traits[0].rows || options.is_logistic(next) != options.is_logistic(traits[0]))
      break;
    traits.push_back(std::move(next));
  }
  return traits;
}

std::vector<std::string> names_in(const std::deque<Run>& runs) {
  std::vector<std::string> names;
  for (const Run& run : runs)
    std::ranges::transform(run.traits, std::back_inserter(names), &Trait::name);
  return names;
}

void add_pairs(Snapshot findings, ScanResult& result) {
  for (Index at = 0; const Test& test : as_tests(findings["tests"])) {
    const MarkerPair pair{static_cast<Index>(findings.at("firsts")[at]),
                          static_cast<Index>(findings.at("seconds")[at])};
    if (!std::isnan(test.log10_p))
      result.pairs.push_back({pair, findings.at("linkages")[at], test});
    ++at;
  }
  std::ranges::stable_sort(result.pairs, {},
                           [](const ScanResult::Pair& pair) { return pair.test.log10_p; });
  result.pairs_tested = findings.at("counts")[0];
  result.pairs_significant = findings.at("counts")[1];
}

/// Also sets each test's statistic to the one that is permuted.
std::vector<Outcome> permute(const Run& run, Snapshot& findings, const GenotypeSource& genotypes,
                             const ScanOptions& options, const Teams& teams, Supervisor& supervisor,
                             WorkObserver& observer) {
  if (options.permutations.replicates == 0) return {};
  const ObservedWork work(observer, teams.world(), run.traits,
                          fmt::format("in {} permutations", options.permutations.replicates));
  const std::string name = fmt::format("trait{}-permutations", run.number);
  const Genotypes& all = *genotypes.load({0, genotypes.markers});
  if (const Trait& trait = run.traits[0]; !trait.visits.empty()) {
    const Design design(all, RowSet(trait.rows, all.columns->rows()),
                        Sample::of({&trait, 1}).covariates, options.least_frequency,
                        options.threads);
    return run_replicates(permuted_curve_scans(name, design, trait, options.permutations), teams,
                          options.threads, supervisor);
  }
  const PermutedScans scans(all, run.traits, options);
  scans.set_statistics(as_tests(findings["tests"]));
  return run_replicates(scans.task(name), teams, options.threads, supervisor);
}

void report_all(std::span<const Trait> traits, Snapshot& findings,
                std::span<const Outcome> permutations, const ScanOptions& options,
                const ScanReport& report) {
  const std::span means(findings.at("means"));
  for (Index at = 0; at < traits.size(); ++at) {
    ScanResult result{options.is_logistic(traits[at]), means,
                      as_tests(findings.at("tests")).subspan(at * means.size(), means.size())};
    if (options.with_pairs) add_pairs(nested("pairs_", findings), result);
    result.null_of_markers = {permutations, at};
    if (options.with_pairs) result.null_of_pairs = {permutations, traits.size()};
    report(traits[at], result);
  }
}

}  // namespace

void scan_traits(const GenotypeSource& genotypes, const TraitSource& traits,
                 const ScanOptions& options, const Teams& teams, Supervisor& supervisor,
                 WorkObserver& observer, const ScanReport& report) {
  const Communicator& world = teams.world();
  Farm farm(teams, options.threads, 1, supervisor);
  for (Index next = 0; next < traits.count;) {
    std::deque<Run> runs;
    for (; runs.size() < teams.count() && next < traits.count; next += runs.back().count()) {
      runs.push_back({next + 1, next_run(traits, next, genotypes.markers, options)});
    }
    std::unique_ptr<ScanJob> own;
    world.agree_on_input([&] {
      for (Index at = 0; at < runs.size(); ++at) {
        if (farm.takes_one_of_next(1, at))
          own = std::make_unique<ScanJob>(genotypes, runs[at].traits, options);
      }
    });
    ScanJob* job = own.get();
    for (Run& run : runs) {
      run.ticket =
          farm.add(fmt::format("trait{}-scan", run.number), [&] { return std::move(own); });
      if (job != nullptr) farm.set_target(run.ticket, job->steps());
    }
    {
      const ObservedWork work(observer, world, names_in(runs), "");
      farm.run();
    }

    for (const Run& run : runs) {
      Snapshot findings = farm.collect(run.ticket, [&] { return job->findings(); });
      farm.retire(run.ticket, next < traits.count || options.permutations.replicates > 0);
      const std::vector<Outcome> outcomes =
          permute(run, findings, genotypes, options, teams, supervisor, observer);
      world.on_root([&] { report_all(run.traits, findings, outcomes, options, report); });
    }
  }
}

}  // namespace winnow
