#include <bit>

#include "engine/priors/slab_conditionals.hpp"
#include "engine/priors/spike_slab.hpp"
#include "engine/sampling/proxy_sets.hpp"

namespace winnow {
namespace {

class SpikeSlab final : public GibbsRule {
 public:
  SpikeSlab(const PriorOptions& options, Analysis& analysis)
      : prior_(options, analysis.design()),
        plan_(analysis.plan()),
        regions_(analysis.regions()),
        candidates_(static_cast<double>(analysis.design().contenders())),
        rates_(regions_.markers()) {}

  void start(Rng& rng) override {
    slab_ = prior_.slab.draw({}, rng);
    inclusion_odds_ = prior_.inclusion.draw_odds(0, 0, rng);
  }

  const Grid& begin_sweep(const SweepContext& context) override {
    context_ = context;
    if (informed() && context.sweep <= context.burn_in) learn();
    restart_clock();
    return plan_.grid(context.sweep);
  }

  void choose_visits(MarkerRange range, std::span<const Effect> effects,
                     std::vector<Index>& visits) override {
    if (informed()) {
      rates_.draw(range, effects, *context_.rng, visits);
    } else {
      Rule::choose_visits(range, effects, visits);
    }
  }

  void decide(Window& window) override {
    open(window, informed() ? &rates_ : nullptr);
    for (Positions part = window.next_neighbourhood(); part.size() > 0;
         part = window.next_neighbourhood()) {
      informed() ? move_collapsed(part) : redraw_by_gibbs(part);
    }
    if (informed()) context_.tally->add(window.markers(), estimates_);
  }

  std::span<const MarkerSet> extra_sets() const override { return proxies_.sets(context_.sweep); }

  /// Its estimates are not tallied: the windows have covered every marker once.
  void decide_set(Window& window) override {
    open(window, nullptr);
    const Positions all = window.next_neighbourhood();
    set_.open(window, all, slab_);
    relocate(all);
    set_.close(context_.residual_variance, *context_.rng);
  }

  Evidence end_sweep(std::span<const Effect> effects) override {
    double squares = 0;
    for (const Effect& effect : effects) squares += effect.value * effect.value;
    included_ = static_cast<double>(effects.size());
    const Evidence of_slab{included_, squares / context_.residual_variance};
    const double excluded = candidates_ - included_;
    Rng& rng = *context_.rng;
    slab_ = informed() ? prior_.slab.redraw(slab_, of_slab, rng) : prior_.slab.draw(of_slab, rng);
    inclusion_odds_ = informed()
                          ? prior_.inclusion.redraw_odds(inclusion_odds_, included_, excluded, rng)
                          : prior_.inclusion.draw_odds(included_, excluded, rng);
    return {included_, squares / slab_};
  }

  void record(std::vector<double>& draw) const override {
    draw.insert(draw.end(), {included_, inclusion_odds_ / (1 + inclusion_odds_), slab_});
  }

  void save(Snapshot& snapshot) const override {
    snapshot["slab_variance_ratio"] = {slab_};
    snapshot["inclusion_odds"] = {inclusion_odds_};
    if (!informed()) return;
    rates_.save(snapshot);
    proxies_.save(snapshot);
  }

  void load(const Snapshot& snapshot) override {
    slab_ = snapshot.at("slab_variance_ratio").at(0);
    inclusion_odds_ = snapshot.at("inclusion_odds").at(0);
    if (!informed()) return;
    rates_.load(snapshot);
    proxies_.load(snapshot);
  }

 private:
  bool informed() const { return plan_.sampler() == Sampler::informed; }

  void learn() {
    constexpr Index first_lesson = 16;
    const Index sweep = context_.sweep;
    const Index burn_in = context_.burn_in;
    if (sweep >= first_lesson && (sweep == burn_in || std::has_single_bit(sweep))) {
      rates_.learn(context_.tally->inclusions(), sweep, regions_);
    }
    if (ProxySets::is_time_to_learn(sweep, burn_in)) {
      constexpr Index near = 32;  // markers; so close, one of the grids has both in a neighbourhood
      proxies_.learn(likely_leads(context_.tally->inclusions(), sweep, regions_), near,
                     *context_.algebra);
    }
  }

  void open(Window& window, const VisitRates* rates) {
    window_ = &window;
    conditionals_.open(window, rates, inclusion_odds_, slab_, context_.residual_variance);
    if (informed()) estimates_.reset(window.size());
  }

  /// For consecutive markers.
  void credit_own(Positions part) {
    context_.tally->for_each_own_run(window_->markers().subspan(part.first, part.size()),
                                     [&](const Shard::Run& run, MarkerEstimates::Pointers sums) {
                                       const Index first = part.first + run.first;
                                       conditionals_.credit(
                                           {first, first + run.count}, sums,
                                           [](Index, double odds) { return odds / (1 + odds); });
                                     });
  }

  /// One term of an estimator that averages over positions too: the probability that each excluded
  /// marker is the next one in, given that at most one is. Summed over the present model and each
  /// model with one marker fewer, it is unbiased (docs/spike-slab.md). Returns the total odds.
  double credit_vacancies(Positions part, const double* marks, double odds_of_none) {
    const auto vacant = [=](Index at, double odds) { return marks[at] == 0 ? odds : 0; };
    double total = 0;
    for (Index at = part.first; at < part.last; ++at) total += vacant(at, conditionals_.odds()[at]);
    const double unit = 1 / (odds_of_none + total);
    conditionals_.credit(part, estimates_.pointers(part.first),
                         [=](Index at, double odds) { return vacant(at, odds) * unit; });
    return total;
  }

  /// Takes each of the set's members out, and draws its place among the free ones.
  void relocate(Positions part) {
    movers_.assign_range(set_.members());
    Rng& rng = *context_.rng;
    rng.shuffle(std::span(movers_));  // an order that followed positions would not be reversible
    const double* marks = set_.marks();
    for (Index place : movers_) {
      set_.remove(place);
      conditionals_.integrate_out(set_, part);
      double left =
          credit_vacancies(part, marks, conditionals_.rescale(part, marks)) * rng.uniform();
      for (Index at = part.first; at < part.last && left > 0; ++at) {
        if (marks[at] != 0 || conditionals_.odds()[at] == 0) continue;
        place = at;
        left -= conditionals_.odds()[at];
      }
      set_.add(place);
    }
  }

  /// One uniform serves a whole run of excluded markers: the next to enter is the first at which
  /// the chance that none has entered falls below it.
  void restart_clock() { clock_ = context_.rng->uniform(); }

  /// The first position that has a mark or enters. `one_over_stay` takes a marker's odds, and
  /// returns one over its probability of staying out.
  template <class OneOverStay>
  Index next_event(Positions part, const double* marks, OneOverStay one_over_stay) {
    const double* odds = conditionals_.odds();
    double clock = clock_;
    Index at = part.first;
    kernels::vectorised([&] {
      // Most stretches hold no event, and one product shows that.
      for (constexpr Index lanes = 8; at + 2 * lanes <= part.last; at += 2 * lanes) {
        const auto factor = [&](Index position) {
          const double if_excluded = one_over_stay(odds[position]);
          return marks[position] == 0 ? if_excluded : INFINITY;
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
    while (at < part.last && marks[at] == 0 && (clock *= one_over_stay(odds[at])) <= 1) ++at;
    clock_ = clock;
    if (clock > 1) restart_clock();
    return at;
  }

  /// Each marker in turn, from its full conditional.
  void redraw_by_gibbs(Positions part) {
    const auto one_over_stay = [](double odds) { return 1 + odds; };
    const double* effects = window_->effects();
    conditionals_.require(part);
    credit_own(part);
    while ((part.first = next_event(part, effects, one_over_stay)) < part.last) {
      const Index at = part.first++;
      const bool leaves =
          effects[at] != 0 && context_.rng->uniform() * (1 + conditionals_.odds()[at]) < 1;
      window_->set_effect(at, leaves ? 0 : conditionals_.draw_effect(at, *context_.rng));
      conditionals_.forget();
      conditionals_.require(part);
    }
  }

  /// Relocates, and then proposes to flip each marker in turn, which changes more of them than
  /// Gibbs would. Most neighbourhoods are empty and stay so, and need no set.
  void move_collapsed(Positions part) {
    const auto one_over_stay = [](double odds) { return 1 / std::max(1 - odds, 0.0); };
    const double* effects = window_->effects();
    Index at = part.first;
    if (std::all_of(effects + part.first, effects + part.last,
                    [](double effect) { return effect == 0; })) {
      conditionals_.require(part);
      credit_vacancies(part, effects, 1);
      at = next_event(part, effects, one_over_stay);
      if (at == part.last) return;
      set_.open(*window_, part, slab_);
    } else {
      set_.open(*window_, part, slab_);
      conditionals_.integrate_out(set_, part);
      credit_vacancies(part, set_.marks(), 1);
      relocate(part);
      conditionals_.integrate_out(set_, part);
      at = next_event(part, set_.marks(), one_over_stay);
    }
    for (; at < part.last; at = next_event({at + 1, part.last}, set_.marks(), one_over_stay)) {
      const bool is_member = set_.marks()[at] != 0;
      if (is_member && context_.rng->uniform() * conditionals_.odds()[at] >= 1) continue;
      is_member ? set_.remove(at) : set_.add(at);
      conditionals_.integrate_out(set_, {at + 1, part.last});
    }
    set_.close(context_.residual_variance, *context_.rng);
    conditionals_.forget();
  }

  SpikeSlabPrior prior_;
  const SweepPlan& plan_;
  const Partition& regions_;
  double candidates_;
  VisitRates rates_;
  ProxySets proxies_;
  double slab_ = 1;
  double inclusion_odds_ = 1;
  double included_ = 0;

  SweepContext context_;
  Window* window_ = nullptr;
  SlabConditionals conditionals_;
  CollapsedSlab set_;
  MarkerEstimates estimates_;
  double clock_ = 1;
  std::vector<Index> movers_;
};

}  // namespace

std::unique_ptr<GibbsRule> make_spike_slab_sampler(const PriorOptions& options,
                                                   Analysis& analysis) {
  return std::make_unique<SpikeSlab>(options, analysis);
}

}  // namespace winnow
