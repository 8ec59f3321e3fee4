#include "engine/groups/group_tuner.hpp"

#include "kernels/dense.hpp"

namespace winnow {
namespace {

constexpr Index round_length = 100;
constexpr Index most_rounds = 100;
/// Rounds are compared, and averaged, so many at a time.
constexpr Index stretch_of_rounds = 5;

double mean_of(std::span<const double> values) {
  return kernels::sum(values) / static_cast<double>(values.size());
}

}  // namespace

GroupTuner::GroupTuner(const GroupTask& task, std::uint64_t seed)
    : task_(task),
      seed_(seed),
      sampler_(task.sampler()),
      has_work_(!sampler_.rule().tuned().empty()) {}

bool GroupTuner::is_finished() const {
  const GroupPriorOptions& options = task_.priors.groups;
  const Index rounds = logarithms_.size();
  if (!has_work_ || rounds == options.em_rounds.value_or(most_rounds)) return true;
  if (options.em_rounds || options.tunes_each || rounds < 3 * stretch_of_rounds ||
      rounds % stretch_of_rounds != 0)
    return false;
  const std::span latest = std::span(logarithms_).last(2 * stretch_of_rounds);
  return std::abs(mean_of(latest.first(stretch_of_rounds)) -
                  mean_of(latest.last(stretch_of_rounds))) < 0.05;
}

void GroupTuner::advance(Index worker) {
  RandomPool random(Rng(seed_, Stream::tuning, 0, sampler_.sweeps()));
  sampler_.sweep(task_.algebra(worker), random);
  GroupRule& rule = sampler_.rule();
  rule.gather(sampler_.state(), sums_);
  if (sampler_.sweeps() % round_length != 0) return;
  limits_.push_back(rule.maximise(std::exchange(sums_, {}), round_length) ? 1 : 0);
  logarithms_.push_back(std::log(rule.tuned()[0]));
  if (task_.analyses[0].sampler() == Sampler::informed) sampler_.learn_rates(round_length);
  sampler_.clear_sums();
}

Snapshot GroupTuner::findings() {
  const std::span tuned = sampler_.rule().tuned();
  Snapshot found{{"tuned", {tuned.begin(), tuned.end()}},
                 {"rounds", {static_cast<double>(logarithms_.size())}},
                 {"is_at_limit", {0}}};
  if (logarithms_.empty()) return found;
  const Index count = std::min(stretch_of_rounds, divide_up(logarithms_.size(), 2));
  if (tuned.size() == 1) found["tuned"] = {std::exp(mean_of(std::span(logarithms_).last(count)))};
  found["is_at_limit"] = {std::ranges::max(std::span(limits_).last(count))};
  return found;
}

Snapshot GroupTuner::save() const {
  Snapshot snapshot{{"sums", sums_}, {"logarithms", logarithms_}, {"limits", limits_}};
  sampler_.save(snapshot);
  return snapshot;
}

void GroupTuner::load(const Snapshot& snapshot) {
  sums_ = snapshot.at("sums");
  logarithms_ = snapshot.at("logarithms");
  limits_ = snapshot.at("limits");
  sampler_.load(snapshot);
}

}  // namespace winnow
