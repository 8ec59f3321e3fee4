#include "engine/sampling/thinned_draws.hpp"

#include <algorithm>

namespace winnow {

void ThinnedDraws::end_draw() {
  ends_.push_back(numbers_.size());
  if (size() <= fewest_ || (size() <= most_ && numbers_.size() <= most_numbers_)) return;
  std::vector<Index> ends{ends_[0]};
  for (Index draw = 2; draw < size(); draw += 2) {
    std::ranges::copy((*this)[draw], numbers_.data() + ends.back());
    ends.push_back(ends.back() + (*this)[draw].size());
  }
  ends_ = std::move(ends);
  numbers_.resize(ends_.back());
  spacing_ *= 2;
}

void ThinnedDraws::save(const std::string& name, Snapshot& snapshot) const {
  snapshot[name] = numbers_;
  snapshot[name + "_ends"].assign_range(ends_);
  snapshot[name + "_spacing"] = {static_cast<double>(spacing_)};
}

void ThinnedDraws::load(const std::string& name, const Snapshot& snapshot) {
  numbers_ = snapshot.at(name);
  ends_.assign(snapshot.at(name + "_ends").begin(), snapshot.at(name + "_ends").end());
  spacing_ = static_cast<Index>(snapshot.at(name + "_spacing").at(0));
}

}  // namespace winnow
