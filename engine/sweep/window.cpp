#include "engine/sweep/window.hpp"

#include "kernels/indexing.hpp"

namespace winnow {

void Window::open(MarkerRange range, std::span<const Index> markers,
                  std::span<const Effect> effects, Residual& residual) {
  open_set(markers, effects, residual);
  window_ = extent_ = range;
  next_start_ = &grid_.neighbourhoods.starts()[grid_.neighbourhoods.part_of(range.first)];
}

void Window::open_set(std::span<const Index> markers, std::span<const Effect> effects,
                      Residual& residual) {
  markers_ = markers;
  neighbourhood_ = window_ = extent_ = {};
  for (auto* array : {&scores_, &norms_, &effects_, &opening_effects_}) {
    array->resize(std::max(array->size(), size() + padding));
  }
  steps_.resize(scores_.size() + padding);
  for (auto* array : {&scores_, &norms_}) std::fill_n(&(*array)[size()], padding, 0);
  touched_.clear();

  if (grid_.gram != nullptr) algebra_.subtract_rounded(take_changes(), residual);
  algebra_.subtract_and_score(take_changes(), residual, markers, {scores_.data(), size()});
  kernels::for_each_indexed(markers,
                            [to = norms_.data(), from = algebra_.design().norms().data()](
                                Index position, Index marker) { to[position] = from[marker]; });
  const Index first = markers.front();
  const bool consecutive = markers.back() - first + 1 == size();
  for (const auto& [marker, effect] : effects) {
    const Index position =
        consecutive ? marker - first : std::ranges::lower_bound(markers, marker) - markers.begin();
    effects_[position] = opening_effects_[position] = effect;
    touched_.push_back(position);
  }
  if (grid_.gram != nullptr) return;
  for (const Effect& effect : effects) gram_.prefetch(effect.marker);
}

Positions Window::next_neighbourhood() {
  neighbourhood_.first = neighbourhood_.last;
  if (neighbourhood_.first == size()) return neighbourhood_;
  gathered_positions_.clear();
  if (window_.size() == 0) return neighbourhood_ = {0, size()};
  while (next_start_[1] <= markers_[neighbourhood_.first]) ++next_start_;
  extent_.first = *next_start_++;
  neighbourhood_.last = size() == window_.size()
                            ? *next_start_ - window_.first
                            : std::ranges::lower_bound(markers_, *next_start_) - markers_.begin();
  return neighbourhood_;
}

void Window::set_effect(Index position, double effect) {
  const double change = effect - effects_[position];
  effects_[position] = effect;
  touched_.push_back(position);
  const float* row = gram_row(position);
  double* scores = &scores_[neighbourhood_.first];
  kernels::vectorised([=, count = size() - neighbourhood_.first] {
    for (Index at = 0; at < count; ++at) scores[at] -= change * row[at];
  });
}

const float* Window::gram_row(Index position) {
  const std::span wanted = markers_.subspan(neighbourhood_.first);
  if (wanted.size() == extent_.size()) return gram_.row(markers_[position], extent_, wanted);

  const Index index =
      std::ranges::find(gathered_positions_, position) - gathered_positions_.begin();
  if (index == gathered_positions_.size()) {
    gathered_positions_.push_back(position);
    gathered_.resize(std::max(gathered_.size(), (index + 1) * wanted.size()));
    float* out = &gathered_[index * wanted.size()];
    if (window_.size() == 0) {
      uncached_.resize(size());
      algebra_.gram(markers_.subspan(position, 1), markers_, uncached_);
      std::ranges::copy(uncached_, out);
    } else {
      const float* row = gram_.row(markers_[position], extent_, wanted);
      std::ranges::transform(wanted, out,
                             [&](Index marker) { return row[marker - extent_.first]; });
    }
  }
  return &gathered_[index * wanted.size()];
}

void Window::close(std::vector<Effect>& effects) {
  for (auto* list : {&kept_, &changes_}) list->resize(scores_.size());
  Effect* kept = kept_.data();
  Effect* changed = changes_.data();
  const auto take = [&, now = effects_.data(), before = opening_effects_.data(),
                     markers = markers_](Index at) {
    const Effect effect{markers[at], std::exchange(now[at], 0)};
    const double change = effect.value - std::exchange(before[at], 0);
    *kept = effect;
    *changed = {effect.marker, change};
    kept += bits(effect.value) == 0 ? 0 : 1;
    changed += bits(change) == 0 ? 0 : 1;
  };
  if (step_count_) {
    for (const Step& step : std::span(steps_).first(*step_count_)) take(step.position);
    std::fill_n(&effects_[size()], padding, 0);
  } else {
    std::ranges::sort(touched_);
    for (const Index position : touched_) take(position);
  }
  effects.insert(effects.end(), kept_.data(), kept);
  change_count_ = changed - changes_.data();
  step_count_.reset();
}

}  // namespace winnow
