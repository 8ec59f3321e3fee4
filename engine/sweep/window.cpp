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
  for (auto* array : {&scores_, &norms_}) array->resize(std::max(array->size(), size() + padding));
  effects_.assign(size() + padding, 0);

  algebra_.subtract_and_score(changes_, residual, markers, {scores_.data(), size()});
  changes_.clear();
  kernels::for_each_indexed(markers,
                            [to = norms_.data(), from = algebra_.design().norms().data()](
                                Index position, Index marker) { to[position] = from[marker]; });
  before_.clear();
  for (const Effect& effect : effects) {
    const Index position = std::ranges::lower_bound(markers, effect.marker) - markers.begin();
    gram_.prefetch(effect.marker);
    effects_[position] = effect.value;
    before_.push_back({position, effect.value});
  }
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
  if (effects_[position] == 0) before_.push_back({position, 0});
  effects_[position] = effect;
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
  // A position that left and returned is listed twice; its effect at the opening comes first.
  std::ranges::sort(before_, {}, [](const Before& before) {
    return 2 * before.position + (before.effect == 0 ? 1 : 0);
  });
  before_.erase(std::ranges::unique(before_, {}, &Before::position).begin(), before_.end());
  for (const auto& [position, before] : before_) {
    const double now = effects_[position];
    if (now != before) changes_.push_back({markers_[position], now - before});
    if (now != 0) effects.push_back({markers_[position], now});
  }
}

void Window::finish(Residual& residual) {
  algebra_.subtract(changes_, residual);
  changes_.clear();
}

}  // namespace winnow
