#include "engine/algebra/anderson.hpp"

#include "kernels/dense.hpp"
#include "kernels/indexing.hpp"

namespace winnow {
namespace {

void subtract(std::span<const double> first, const double* second, std::vector<double>& out) {
  out.resize(first.size());
  kernels::for_each(out.size(),
                    [=, to = out.data()](Index at) { to[at] = first[at] - second[at]; });
}

}  // namespace

void Anderson::restart(Index judged) {
  judged_ = judged;
  steps_ = 0;
}

std::span<const double> Anderson::advise(std::span<const double> before,
                                         std::span<const double> after) {
  change_.swap(last_change_);
  subtract(after.first(judged_), before.data(), change_);
  const Index count = std::min(steps_, memory);
  const auto place = [this](Index age) { return (steps_ - 1 - age) % memory; };
  if (count > 0) {
    Difference& newest = history_[place(0)];
    subtract(change_, last_change_.data(), newest.change);
    subtract(after, last_state_.data(), newest.state);
    for (Index other = 0; other < count; ++other) {
      newest.products[other] = history_[other].products[place(0)] =
          kernels::dot(newest.change, history_[other].change.data());
    }
  }
  last_state_.assign_range(after);

  std::array<double, memory> shares{};
  factor_.clear();
  for (Index age = 0; age < count; ++age) {
    const Difference& step = history_[place(age)];
    std::array<double, memory> products{};
    for (Index newer = 0; newer <= age; ++newer) products[newer] = step.products[place(newer)];
    factor_.append({products.data(), age + 1}, 1e-8);
    shares[age] = kernels::dot(step.change, change_.data());
  }
  factor_.solve({shares.data(), count});
  advice_.assign(count > 0 ? after.size() : 0, 0);
  for (Index age = 0; age < count; ++age) {
    kernels::add_scaled(-shares[age], history_[place(age)].state.data(), advice_);
  }
  ++steps_;
  return advice_;
}

}  // namespace winnow
