#pragma once

#include "engine/parallel/job.hpp"

namespace winnow {

/// Sums of a vector's draws and of their squares.
class Moments {
 public:
  void add(std::span<const double> draw);
  /// Pools another's draws.
  void add(const Moments& other);

  /// Empty without draws; the standard deviations are NaN with only one.
  std::vector<double> means() const;
  std::vector<double> standard_deviations() const;

  void save(const std::string& name, Snapshot& snapshot) const;
  static Moments load(const std::string& name, const Snapshot& snapshot);

 private:
  double count_ = 0;
  std::vector<double> sums_;
  std::vector<double> squares_;
};

}  // namespace winnow
