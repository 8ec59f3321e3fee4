#include "engine/summaries/effect_draws.hpp"

#include <algorithm>

namespace winnow {

void EffectDraws::add(std::span<const double> draws, std::span<const Index> group_of) {
  std::vector<Index> model;
  for (; !draws.empty(); ++count_) {
    const Index end = 1 + 2 * static_cast<Index>(draws[0]);
    model.clear();
    for (Index at = 1; at < end; at += 2) {
      const auto marker = static_cast<Index>(draws[at]);
      effects_.emplace_back(marker, draws[at + 1]);
      model.push_back(group_of.empty() ? marker : group_of[marker]);
    }
    std::ranges::sort(model);
    model.erase(std::ranges::unique(model).begin(), model.end());
    ++models_[model];
    draws = draws.subspan(end);
  }
}

void EffectDraws::summarise(Posterior& posterior) && {
  if (count_ == 0) return;
  const auto best =
      std::ranges::max_element(models_, {}, [](const auto& entry) { return entry.second; });
  posterior.best_model = {best->first,
                          static_cast<double>(best->second) / static_cast<double>(count_)};

  MarkerPosterior& markers = posterior.markers;
  for (auto* values : {&markers.median, &markers.lower, &markers.upper})
    values->assign(markers.pip.size(), 0);
  markers.positive = markers.pip;
  for (double& probability : markers.positive) probability /= 2;
  markers.negative = markers.positive;
  std::ranges::sort(effects_);
  for (auto first = effects_.begin(); first != effects_.end();) {
    const Index marker = first->first;
    const std::span own(first, std::find_if(first, effects_.end(),
                                            [=](const auto& one) { return one.first != marker; }));
    const double pip = markers.pip[marker];
    const double each = pip / static_cast<double>(own.size());
    const double below = each * static_cast<double>(std::ranges::count_if(
                                    own, [](const auto& one) { return one.second < 0; }));
    const auto quantile = [=](double level) -> double {
      if (level >= below && level <= below + 1 - pip) return 0;
      return own[std::min(static_cast<Index>((level < below ? level : level - 1 + pip) / each),
                          own.size() - 1)]
          .second;
    };
    markers.median[marker] = quantile(0.5);
    markers.lower[marker] = quantile(0.025);
    markers.upper[marker] = quantile(0.975);
    markers.negative[marker] = below;
    markers.positive[marker] = std::max(pip - below, 0.0);
    first += std::ssize(own);
  }
}

}  // namespace winnow
