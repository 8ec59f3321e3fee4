#pragma once

#include "engine/parallel/job.hpp"

namespace winnow {

/// Evenly spaced draws of a chain, each a row of numbers. Past a bound on memory, every other one
/// is dropped.
class ThinnedDraws {
 public:
  /// It keeps at most `most` draws, and down to `fewest` where they would take over `most_numbers`.
  ThinnedDraws(Index fewest, Index most, Index most_numbers)
      : fewest_(fewest), most_(most), most_numbers_(most_numbers) {}
  /// For parameters.
  ThinnedDraws() : ThinnedDraws(2'000, 20'000, 1'000'000) {}

  bool wants(Index kept_sweep) const { return kept_sweep % spacing_ == 0; }
  /// Append a draw to these, and then end it.
  std::vector<double>& numbers() { return numbers_; }
  void end_draw();

  const std::vector<double>& numbers() const { return numbers_; }
  Index size() const { return ends_.size(); }
  std::span<const double> operator[](Index draw) const {
    return std::span(numbers_).first(ends_[draw]).subspan(draw == 0 ? 0 : ends_[draw - 1]);
  }

  void save(const std::string& name, Snapshot& snapshot) const;
  void load(const std::string& name, const Snapshot& snapshot);

 private:
  Index fewest_;
  Index most_;
  Index most_numbers_;
  Index spacing_ = 1;
  std::vector<double> numbers_;
  std::vector<Index> ends_;
};

}  // namespace winnow
