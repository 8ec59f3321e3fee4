#pragma once

#include "engine/algebra/cholesky.hpp"

namespace winnow {

/// Anderson's acceleration of a fixed-point iteration: the mixture of the latest steps that would
/// leave the least change.
class Anderson {
 public:
  /// A state's first `judged` entries are the unknowns, and the rest are linear in them.
  void restart(Index judged);

  /// Takes the states before and after a step. Returns how to move on from `after`; empty if
  /// nothing is known yet.
  std::span<const double> advise(std::span<const double> before, std::span<const double> after);

 private:
  static constexpr Index memory = 12;

  struct Difference {
    std::vector<double> change;
    std::vector<double> state;
    std::array<double, memory> products{};  ///< of its change with the others'
  };

  Index judged_ = 0;
  Index steps_ = 0;
  std::array<Difference, memory> history_;
  std::vector<double> change_;
  std::vector<double> last_change_;
  std::vector<double> last_state_;
  std::vector<double> advice_;
  Cholesky factor_;
};

}  // namespace winnow
