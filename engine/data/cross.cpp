#include "engine/data/cross.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace winnow {
namespace {

/// By state: one homozygote, the heterozygote and the other. A cross with two classes uses the
/// outer two.
using States = std::array<double, 3>;

bool is_partial(double value) {
  return value == not_second_homozygote || value == not_first_homozygote;
}

/// A hidden Markov chain along the chromosome.
class CrossChain {
 public:
  explicit CrossChain(const CrossChromosome& chromosome) : of_(chromosome) {
    const auto [least, most] = range_of(of_.markers);
    const double middle = (least + most) / 2;
    const bool has_middle = std::ranges::any_of(
        of_.markers, [&](std::span<const double> marker) { return count(marker, middle) > 0; });
    has_three_ = of_.cross == Cross::f2;
    for (const std::span<double> marker : of_.markers) {
      States values{least, middle, most};
      // Where each marker counts its own allele, the recurrent parent is at either end.
      if (of_.cross == Cross::backcross && has_middle)
        values[count(marker, most) > count(marker, least) ? 0 : 2] = middle;
      if (has_three_ && least >= 0 && most > 1) values = {0, 1, 2};
      values_.push_back(values);
      if (values_.size() > 1) link(values_.size() - 1);
    }
  }

  Index fill(Index individual) {
    const Index count = values_.size();
    forward_.resize(count);
    States state{1, has_three_ ? 2.0 : 0.0, 1};
    for (Index at = 0; at < count; ++at)
      forward_[at] = state = observe(at == 0 ? state : step(state, at - 1, true), at, individual);
    Index filled = 0;
    state = {1, 1, 1};
    for (Index at = count; at-- > 0;) {
      States weights{};
      std::ranges::transform(forward_[at], state, weights.begin(), std::multiplies{});
      if (at > 0) state = step(observe(state, at, individual), at - 1, false);
      double& value = of_.markers[at][individual];
      if (!std::isnan(value) && !is_partial(value)) continue;
      value = std::inner_product(weights.begin(), weights.end(), values_[at].begin(), 0.0) /
              (weights[0] + weights[1] + weights[2]);
      filled += std::isnan(value) ? 0 : 1;
    }
    return filled;
  }

 private:
  Index count(std::span<const double> marker, double value) const {
    return std::ranges::count(of_.individuals, value,
                              [&](Index individual) { return marker[individual]; });
  }

  std::pair<double, double> range_of(std::span<const std::span<double>> markers) const {
    std::pair<double, double> range{NAN, NAN};
    for (const std::span<double> marker : markers) {
      for (const Index individual : of_.individuals) {
        if (!is_partial(marker[individual]))
          range = {std::fmin(range.first, marker[individual]),
                   std::fmax(range.second, marker[individual])};
      }
    }
    return range;
  }

  /// -1, 0 or 1; NaN unless the call is one of the states.
  double signed_state(Index at, Index individual) const {
    const double value = of_.markers[at][individual];
    if (value == values_[at][0] || value == values_[at][2]) return value == values_[at][0] ? -1 : 1;
    return has_three_ && value == values_[at][1] ? 0 : NAN;
  }

  /// Finds the chance of a switch before this marker, and turns it if it clearly counts the other
  /// parent's allele.
  void link(Index at) {
    double pairs = 0;
    double products = 0;
    double sizes = 0;
    double squares = 0;
    for (const Index individual : of_.individuals) {
      const double before = signed_state(at - 1, individual);
      const double here = signed_state(at, individual);
      if (std::isnan(before + here)) continue;
      ++pairs;
      products += before * here;
      sizes += std::abs(before * here);
      squares += before * before + here * here;
    }
    if (products < -4 * std::sqrt(sizes)) {
      std::swap(values_[at][0], values_[at][2]);
      products = -products;
    }
    if (of_.centimorgans.empty())
      return switches_.push_back(
          std::min(((squares - 2 * products) / (has_three_ ? 2 : 4) + 0.5) / (pairs + 1), 0.5));
    const double fraction =
        std::max(-std::expm1((of_.centimorgans[at - 1] - of_.centimorgans[at]) / 50) / 2, 1e-14);
    switches_.push_back(fraction);
    if (of_.cross == Cross::selfed) switches_.back() = 2 * fraction / (1 + 2 * fraction);
    if (of_.cross == Cross::sibling_mated) switches_.back() = 4 * fraction / (1 + 6 * fraction);
  }

  States step(const States& from, Index gap, bool is_forward) const {
    const double turn = switches_[gap];
    const double stay = 1 - turn;
    if (!has_three_) return {stay * from[0] + turn * from[2], 0, turn * from[0] + stay * from[2]};
    const double outward = (is_forward ? 1 : 2) * turn * stay * from[1];
    return {stay * stay * from[0] + outward + turn * turn * from[2],
            (is_forward ? 2 : 1) * turn * stay * (from[0] + from[2]) +
                (stay * stay + turn * turn) * from[1],
            turn * turn * from[0] + outward + stay * stay * from[2]};
  }

  /// Weighs the states by the call, and scales them to a sum of 1.
  States observe(States states, Index at, Index individual) const {
    constexpr double error = 1e-4;
    const double value = of_.markers[at][individual];
    for (Index state = 0; state < states.size(); ++state) {
      if (is_partial(value)) {
        states[state] *= std::abs(values_[at][state] - value) < 1 ? 1 - error / 2 : error;
      } else if (!std::isnan(signed_state(at, individual))) {
        states[state] *= values_[at][state] == value ? 1 - error : error / (has_three_ ? 2 : 1);
      }
    }
    const double sum = states[0] + states[1] + states[2];
    return {states[0] / sum, states[1] / sum, states[2] / sum};
  }

  const CrossChromosome& of_;
  bool has_three_ = false;
  std::vector<States> values_;    ///< by marker
  std::vector<double> switches_;  ///< between neighbours
  std::vector<States> forward_;
};

}  // namespace

Index fill_from_flanks(const CrossChromosome& chromosome) {
  CrossChain chain(chromosome);
  Index filled = 0;
  for (const Index individual : chromosome.individuals) filled += chain.fill(individual);
  return filled;
}

}  // namespace winnow
