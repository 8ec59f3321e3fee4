#include "engine/priors/spike_slab_sampler.hpp"
#include "kernels/elementary.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

/// Each marker in turn, from its full conditional. Those are computed a vector at a time, as they
/// are needed.
class PlainSpikeSlab final : public SpikeSlabSampler {
 public:
  using SpikeSlabSampler::SpikeSlabSampler;

  const Grid& begin_sweep(const SweepContext& context) override {
    clock_ = context.rng->uniform();
    return SpikeSlabSampler::begin_sweep(context);
  }

  void decide(Window& window) override {
    open(window);
    Rng& rng = *context().rng;
    for (Positions part = window.next_neighbourhood(); part.size() > 0;
         part = window.next_neighbourhood()) {
      weigh(window, part);
      credit(window, part);
      while ((part.first = next_event(window, part)) < part.last) {
        const Index at = part.first++;
        const bool leaves = window.effects()[at] != 0 && rng.uniform() * (1 + odds_[at]) < 1;
        // The deviate takes the mean's sign, so that swapping alleles mirrors a chain draw for
        // draw.
        const double sd =
            std::copysign(std::sqrt(context().residual_variance * gains_[at]), means_[at]);
        window.set_effect(at, leaves ? 0 : means_[at] + sd * rng.normal());
        weigh(window, part);
      }
    }
  }

 private:
  void open(const Window& window) {
    for (auto* array : {&null_odds_, &gains_, &means_, &odds_})
      array->resize(std::max(array->size(), window.size() + Window::padding));
    kernels::for_each(window.size(),
                      [prior_odds = inclusion_odds(), slab = slab(), norms = window.norms(),
                       null_odds = null_odds_.data(), gains = gains_.data()](Index at) {
                        const double shrinkage = 1 / (1 + slab * norms[at]);
                        null_odds[at] = norms[at] > 0 ? prior_odds * std::sqrt(shrinkage) : 0;
                        gains[at] = slab * shrinkage;
                      });
  }

  /// Finds the means and the odds of inclusion, each with the marker's own effect integrated out.
  void weigh(const Window& window, Positions part) {
    kernels::vectorised(
        [this, first = part.first, last = part.first + round_up(part.size(), Window::padding),
         scores = window.scores(), norms = window.norms(), effects = window.effects(),
         half_precision = 0.5 / context().residual_variance] {
#pragma omp simd
          for (Index at = first; at < last; ++at) {
            const double score = scores[at] + norms[at] * effects[at];
            const double mean = score * gains_[at];
            means_[at] = mean;
            odds_[at] = null_odds_[at] * kernels::capped_exp(score * mean * half_precision);
          }
        });
  }

  void credit(const Window& window, Positions part) {
    context().tally->for_each_own_run(
        window.markers().subspan(part.first, part.size()),
        [&](const Shard::Run& run, MarkerEstimates::Pointers sums) {
          const Index first = part.first + run.first;
          kernels::for_each(
              run.count, [sums, odds = &odds_[first], means = &means_[first],
                          gains = &gains_[first], noise = context().residual_variance](Index at) {
                sums.add(at, odds[at] / (1 + odds[at]), means[at], noise * gains[at]);
              });
        });
  }

  /// The first position that is included or enters. One uniform serves a whole run of excluded
  /// markers: the next to enter is the first at which the chance that none has falls below it.
  Index next_event(const Window& window, Positions part) {
    const double* odds = odds_.data();
    const double* effects = window.effects();
    double clock = clock_;
    Index at = part.first;
    kernels::vectorised([&] {
      // Most stretches hold no event, and one product shows that.
      for (constexpr Index lanes = 8; at + 2 * lanes <= part.last; at += 2 * lanes) {
        const auto factor = [&](Index position) {
          const double if_excluded = 1 + odds[position];
          return effects[position] == 0 ? if_excluded : INFINITY;
        };
        std::array<double, lanes> two{};
#pragma omp simd
        for (Index lane = 0; lane < lanes; ++lane)
          two[lane] = factor(at + lane) * factor(at + lanes + lane);
        const double later =
            clock * (two[0] * two[4] * (two[2] * two[6]) * (two[1] * two[5] * (two[3] * two[7])));
        if (later > 1) return;
        clock = later;
      }
    });
    while (at < part.last && effects[at] == 0 && (clock *= 1 + odds[at]) <= 1) ++at;
    clock_ = clock > 1 ? context().rng->uniform() : clock;
    return at;
  }

  double clock_ = 1;
  std::vector<double> null_odds_;  ///< at a score of zero
  std::vector<double> gains_;      ///< an effect's mean over its score
  std::vector<double> means_;
  std::vector<double> odds_;
};

}  // namespace

std::unique_ptr<GibbsRule> make_plain_spike_slab(const PriorOptions& options, Analysis& analysis) {
  return std::make_unique<PlainSpikeSlab>(options, analysis);
}

}  // namespace winnow
