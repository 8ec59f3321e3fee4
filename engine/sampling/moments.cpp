#include "engine/sampling/moments.hpp"

#include <cmath>

#include "kernels/dense.hpp"
#include "kernels/indexing.hpp"

namespace winnow {

void Moments::add(std::span<const double> draw) {
  ++count_;
  sums_.resize(draw.size());
  squares_.resize(draw.size());
  kernels::for_each(draw.size(), [=, sums = sums_.data(), squares = squares_.data()](Index at) {
    sums[at] += draw[at];
    squares[at] += draw[at] * draw[at];
  });
}

void Moments::add(const Moments& other) {
  count_ += other.count_;
  sums_.resize(other.sums_.size());
  squares_.resize(sums_.size());
  kernels::add_scaled(1, other.sums_.data(), sums_);
  kernels::add_scaled(1, other.squares_.data(), squares_);
}

std::vector<double> Moments::means() const {
  std::vector<double> values = sums_;
  for (double& value : values) value /= count_;
  return values;
}

std::vector<double> Moments::standard_deviations() const {
  std::vector<double> values(sums_.size());
  for (Index at = 0; at < values.size(); ++at) {
    const double deviations = std::max(0.0, squares_[at] - sums_[at] * sums_[at] / count_);
    values[at] = count_ > 1 ? std::sqrt(deviations / (count_ - 1)) : NAN;
  }
  return values;
}

void Moments::save(const std::string& name, Snapshot& snapshot) const {
  snapshot[name + "_count"] = {count_};
  snapshot[name + "_sums"] = sums_;
  snapshot[name + "_squares"] = squares_;
}

Moments Moments::load(const std::string& name, const Snapshot& snapshot) {
  Moments moments;
  moments.count_ = snapshot.at(name + "_count").at(0);
  moments.sums_ = snapshot.at(name + "_sums");
  moments.squares_ = snapshot.at(name + "_squares");
  return moments;
}

}  // namespace winnow
