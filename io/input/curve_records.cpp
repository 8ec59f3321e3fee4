#include "engine/error.hpp"
#include "engine/longitudinal/curve_models.hpp"
#include "io/input/records.hpp"
#include "io/input/visit_columns.hpp"
#include "io/text/strings.hpp"
#include "kernels/dense.hpp"

namespace winnow {
namespace {

/// None if they are all alike.
std::optional<Variable> unless_equal(std::vector<double> weights) {
  double least = INFINITY;
  double most = 0;
  for (const double weight : weights) {
    least = std::fmin(least, weight);
    most = std::fmax(most, weight);
  }
  if (most < least * (1 + 1e-9)) return {};
  for (double& weight : weights) weight = std::max(weight, 1e-6 * most);
  return Variable{"", std::move(weights), {}};
}

}  // namespace

void Records::choose_curves(const SampleTable& table, const InputOptions& options, Log& log) {
  const VisitColumns columns(table, options.time);
  for (const std::string& name : chosen_names(table, columns.traits(), options, log)) {
    if (std::ranges::contains(traits_, name, &Variable::name))
      throw InputError("--trait names {} twice; name it once", in_quotes(name));
    std::vector<Index> rows;
    const Visits& visits = visits_.emplace_back(columns.read(name, rows));
    traits_.push_back({name, std::vector<double>(visits.individuals(), NAN), {}});
    cases_.push_back(NAN);
    for (Index individual = 0; individual < visits.individuals(); ++individual) {
      const MarkerRange own = visits[individual];
      if (own.size() > 0)
        traits_.back().values[individual] =
            kernels::sum({&visits.values[own.first], own.size()}) / static_cast<double>(own.size());
    }
  }
}

void Records::settle_curves(Log& log) {
  for (Index index = 0; index < visits_.size(); ++index) {
    std::vector<Index> used = individuals_;
    std::erase_if(used, [&](Index individual) { return !uses(index, individual); });
    set_time_range(visits_[index], used, source(index).trait_path);
    const Visits own = visits_[index].of(used);
    log.line("{}: {} at {}, from {} to {}", traits_[index].name,
             count_of(own.times.size(), "visit"), count_of(own.distinct_times().size(), "time"),
             own.first_time, own.last_time);
  }
}

void Records::take_two_steps(Log& log) {
  std::vector<Variable> parts;
  std::vector<Source> sources;
  std::vector<std::string> terms;
  std::vector<double> shared(kept_.size(), 1);
  for (Index index = 0; index < traits_.size(); ++index) {
    const Trait curves = trait(index);
    const TwoStep step(curves);
    log.line("{}: the level is at time {:.6g}; {} seen at only one time dropped", curves.name,
             step.level_time,
             count_of(std::ranges::count_if(step.values[1],
                                            [](double slope) { return std::isnan(slope); }),
                      "individual"));
    if (unless_equal(step.weights[1]))
      log.line(
          "{}: visits differ between individuals; if dropout depends on the trait, two steps are "
          "biased and the mixed model is not",
          curves.name);
    for (const Index term : {0, 1}) {
      terms.emplace_back(term == 0 ? "level" : "slope");
      std::vector<double> weights(kept_.size(), NAN);
      parts.push_back({curves.name + '_' + terms.back(), weights, {}});
      for (Index at = 0; at < curves.rows.size(); ++at) {
        const Index individual = individuals_[curves.rows[at]];
        parts.back().values[individual] = step.values[term][at];
        weights[individual] = step.weights[term][at];
      }
      // Traits of a joint fit share their weights, as a geometric mean.
      for (Index at = 0; at < shared.size(); ++at)
        shared[at] *= std::pow(weights[at], 0.5 / static_cast<double>(traits_.size()));
      sources.push_back(sources_[0]);
      sources.back().predictors.weights = unless_equal(std::move(weights));
    }
  }
  for (Source& one : std::span(sources).first(is_joint_ ? sources.size() : 0))
    one.predictors.weights = unless_equal(shared);
  traits_ = std::move(parts);
  sources_ = std::move(sources);
  terms_ = std::move(terms);
  cases_.assign(traits_.size(), NAN);
  visits_.clear();
  list_individuals();
}

}  // namespace winnow
