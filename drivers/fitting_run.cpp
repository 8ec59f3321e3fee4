#include "drivers/fitting_run.hpp"

#include "drivers/run_supervisor.hpp"
#include "io/text/strings.hpp"

namespace winnow {

class FittingRun::Observer final : public FitObserver {
 public:
  Observer(FittingRun& run, const std::string& model, const Report& examined,
           const Report& finished)
      : run_(run), model_(model), examined_(examined), finished_(finished) {}

  void begin_work(std::span<const std::string> traits, std::optional<Index> length) override {
    run_.progress_.begin(fmt::format("{}: {}{}", model_, some_of(traits),
                                     length ? " to " + count_of(*length, "sweep") : ""),
                         !length);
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
  const std::string& model_;
  const Report& examined_;
  const Report& finished_;
  Stopwatch stopwatch_;
};

FittingRun::FittingRun(const Invocation& invocation, const RunOptions& options,
                       const InputOptions& input, std::span<const std::string_view> tables,
                       bool with_candidates)
    : invocation_(invocation), options_(options), machine_(invocation, options) {
  catch_stop_signals();
  invocation.world.agree_on([&] {
    if (invocation.world.is_root()) files_ = std::make_unique<ResultFiles>(options.out, tables);
    data_ = std::make_unique<Dataset>(input, with_candidates, invocation.log);
  });
}

void FittingRun::start(std::span<const FitOptions> fits, Index traits, Provenance provenance) {
  Log& log = invocation_.log;
  const FitOptions& widest = *std::ranges::max_element(fits, {}, &FitOptions::jobs_per_trait);
  teams_ = std::make_unique<Teams>(machine_.form_teams(
      {traits * widest.jobs_per_trait(), widest.useful_parts(data_->records().individuals().size()),
       data_->genotype_bytes()},
      log));
  genotypes_ = std::make_unique<Genotypes>(data_->load_genotypes(*teams_, threads()));

  provenance_ = std::move(provenance);
  provenance_.command = invocation_.text;
  provenance_.seed = static_cast<std::int64_t>(widest.seed);
  provenance_.files.insert(provenance_.files.begin(), data_->files().begin(), data_->files().end());
  invocation_.world.on_root([&] {
    checkpoints_ = std::make_unique<Checkpoints>(options_.out, provenance_, options_.restart);
    log.open(options_.out + ".log", checkpoints_->resuming());
    if (checkpoints_->resuming()) log.line("Resuming from {}", checkpoints_->folder());
  });
}

void FittingRun::fit(const TraitSource& traits, const FitOptions& options, const Report& examined,
                     const Report& finished) {
  RunSupervisor supervisor(checkpoints_.get(), options_.checkpoint_seconds, progress_, stopwatch_);
  Observer observer(*this, options.model->name, examined, finished);
  fit_traits(*genotypes_, traits, options, *teams_, supervisor, observer);
}

void FittingRun::commit(const std::function<void()>& write_rest) {
  invocation_.world.on_root([&] {
    write_rest();
    files_->commit(provenance_, unconverged_.empty(), fitting_seconds_);
    checkpoints_->discard();
  });
  Log& log = invocation_.log;
  log.line("\nDone in {}, of which fitting took {}.", duration_text(stopwatch_.seconds()),
           duration_text(fitting_seconds_));
  if (!unconverged_.empty()) log.line("WARNING: not converged: {}.", some_of(unconverged_));
}

}  // namespace winnow
