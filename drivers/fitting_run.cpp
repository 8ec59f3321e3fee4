#include "drivers/fitting_run.hpp"

#include "drivers/run_supervisor.hpp"
#include "io/output/timing_table.hpp"
#include "io/text/strings.hpp"

namespace winnow {

class FittingRun::Observer final : public FitObserver {
 public:
  Observer(FittingRun& run, std::string model, Report examined, Report finished)
      : run_(run),
        model_(std::move(model)),
        examined_(std::move(examined)),
        finished_(std::move(finished)) {}

  void begin_work(std::span<const std::string> traits, std::string_view goal,
                  bool is_open_ended) override {
    run_.progress_.begin(
        fmt::format("{}: {}{}{}", model_, some_of(traits), goal.empty() ? "" : " ", goal),
        is_open_ended);
    stopwatch_ = {};
  }
  void end_work() override { run_.fitting_seconds_ += stopwatch_.seconds(); }
  void examined(const Trait& trait, const Posterior& posterior) override {
    if (examined_) examined_(trait, posterior);
  }
  void finished(const Trait& trait, const Posterior& posterior) override {
    if (!posterior.convergence.passed)
      run_.unconverged_.push_back(fmt::format("{} by {}", trait.name, model_));
    finished_(trait, posterior);
  }

 private:
  FittingRun& run_;
  std::string model_;
  Report examined_;
  Report finished_;
  Stopwatch stopwatch_;
};

FittingRun::FittingRun(const Invocation& invocation, const RunOptions& options,
                       const InputOptions& input, std::span<const std::string_view> tables,
                       bool with_candidates)
    : invocation_(invocation),
      options_(options),
      has_weights_(!input.weights.empty()),
      machine_(invocation, options) {
  catch_stop_signals();
  invocation.world.agree_on([&] {
    if (invocation.world.is_root())
      files_ = std::make_unique<ResultFiles>(options.out, tables, threads());
    data_ = std::make_unique<Dataset>(input, with_candidates, invocation.log);
  });
}

void FittingRun::start(std::span<const FitOptions> fits, Index traits, Provenance provenance) {
  const FitOptions& widest = *std::ranges::max_element(fits, {}, &FitOptions::jobs_per_trait);
  provenance.seed = static_cast<std::int64_t>(widest.seed);
  provenance.settings["burn-in"] = std::to_string(widest.schedule.burn_in);
  const Index individuals = data_->records().individuals().size();
  Workload work{std::max(widest.permutations.replicates,
                         traits / widest.joint_traits * widest.jobs_per_trait()),
                widest.useful_parts(individuals)};
  if (data_->can_be_shared() && data_->is_packed() && !has_weights_ &&
      std::ranges::all_of(fits, &FitOptions::can_divide_individuals)) {
    work.most_sample_shards = divide_up(individuals, kernels::tile_rows);
    work.useful_sample_shards = widest.useful_sample_shards(individuals);
  }
  start(work, MemoryNeeds::of_fits(*data_, fits, invocation_.world.size()), true,
        std::move(provenance));
}

void FittingRun::start(Workload work, MemoryNeeds needs, bool holds_genotypes,
                       Provenance provenance) {
  Log& log = invocation_.log;
  provenance_ = std::move(provenance);
  provenance_.command = invocation_.text;
  invocation_.world.on_root([&] {
    files_->spare(data_->paths());
    files_->spare(provenance_.files);
  });
  work.can_be_shared = holds_genotypes && data_->can_be_shared();
  work.genotype_bytes = holds_genotypes ? data_->genotype_bytes() : 0;
  work.marker_bytes = needs.by_marker;
  work.other_bytes = needs.on_each_rank;
  if (work.genotype_bytes > 16'000'000)
    invocation_.world.agree_on([&] { work.genotype_bytes += data_->missing_list_bytes(); });
  teams_ = std::make_unique<Teams>(machine_.form_teams(work, log));
  if (holds_genotypes)
    genotypes_ = std::make_shared<Genotypes>(data_->load_genotypes(*teams_, threads()));

  invocation_.world.on_root([&] {
    const auto whole = [this] { return this->provenance(); };
    checkpoints_ = std::make_unique<Checkpoints>(options_.out, whole, options_.restart);
    const std::string earlier = options_.restart ? "" : options_.out + ".h5";
    replicates_ =
        std::make_unique<Archive>(Archive::Kind::replicates, earlier, whole, *files_, log);
    chains_ = std::make_unique<Archive>(Archive::Kind::chains, earlier, whole, *files_, log);
    log.open(options_.out + ".log", checkpoints_->resuming());
    if (checkpoints_->resuming()) log.line("Resuming from {}", checkpoints_->folder());
  });
}

Provenance FittingRun::provenance() const {
  Provenance whole = provenance_;
  const std::vector<InputFile>& files = data_->files();
  whole.files.insert(whole.files.begin(), files.begin(), files.end());
  return whole;
}

void FittingRun::fit(const TraitSource& traits, const FitOptions& options, const Report& examined,
                     const Report& finished) {
  RunSupervisor supervisor = this->supervisor();
  Observer observer(*this, options.name(), examined, finished);
  std::shared_ptr<Workspace> workspace;
  fit_traits(traits, {*genotypes_, options, *teams_, supervisor, observer, workspace});
}

void FittingRun::scan(const TraitSource& traits, const ScanOptions& options,
                      const ScanReport& report) {
  RunSupervisor supervisor = this->supervisor();
  Observer observer(*this, "scan", {}, {});
  const Index markers = data_->map_order().file_indices.size();
  const Index slice =
      genotypes_ ? markers : data_->slices(teams_->own().size() * threads())[0].size();
  const GenotypeSource source{markers, slice, [&](MarkerRange range) {
                                if (genotypes_) return genotypes_;
                                return std::make_shared<Genotypes>(
                                    data_->load_slice(range, teams_->placement(), threads()));
                              }};
  scan_traits(source, traits, options, *teams_, supervisor, observer, report);
}

void FittingRun::select(const TraitSource& traits, const SelectOptions& options,
                        const std::function<void(const Trait&, const Selection&)>& report) {
  RunSupervisor supervisor = this->supervisor();
  Observer observer(*this, "select", {}, {});
  for (Index index = 0; index < traits.count; ++index) {
    const Trait trait = traits.make(index);
    const Selection selection =
        select_markers(trait, fmt::format("{}{}-", traits.job_stem, index + 1),
                       {*genotypes_, options, *teams_, supervisor, observer});
    invocation_.world.on_root([&] { report(trait, selection); });
  }
}

void FittingRun::commit(const std::function<void()>& write_rest) {
  genotypes_.reset();  // to make room for the report
  const Table timing = timing_table(invocation_.world);
  invocation_.world.on_root([&] {
    write_rest();
    files_->store("timing", timing);
    files_->store_text_of(data_->markers());
    files_->commit(provenance(), unconverged_.empty(), fitting_seconds_, invocation_.log);
    checkpoints_->discard();
  });
  Log& log = invocation_.log;
  log.line("\nDone in {}, of which fitting took {}. The report is {}.html.",
           duration_text(stopwatch_.seconds()), duration_text(fitting_seconds_), options_.out);
  if (!unconverged_.empty()) log.line("WARNING: not converged: {}.", some_of(unconverged_));
}

}  // namespace winnow
