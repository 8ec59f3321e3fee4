#pragma once

#include <functional>

#include "engine/algebra/small_cholesky.hpp"
#include "engine/random.hpp"
#include "engine/sampling/marker_tally.hpp"

namespace winnow {

/// Moves among the sets of neighbouring markers that may have effects under a spike and a normal
/// slab. All members' effects are integrated out together, so that a marker can join or replace a
/// close proxy whose effect would stand in its way. It holds X'X + I / slab and X'r, swept on the
/// members (Goodnight 1979).
class CollapsedSlab {
 public:
  /// The markers to choose among, by position. Responses have independent noise of one variance;
  /// their scores and effects lie `size` after each other.
  struct Candidates {
    Index size = 0;
    const double* norms = nullptr;
    const double* prior_odds = nullptr;
    const double* scores = nullptr;
    const double* effects = nullptr;
    std::function<const float*(Index)> gram_row;  ///< valid until the next call
    std::function<void(Index, std::span<const double>)> set_effects;
    /// Gets unbiased estimates of inclusion, and of the moments of the first response's effect.
    MarkerEstimates::Pointers credit{};
  };

  /// `slab` is its variance over the noise's.
  void prepare(Index responses, double slab, double noise_variance);

  void move(const Candidates& candidates, Rng& rng);
  /// The same, for a set that has members and must keep one.
  void rearrange(const Candidates& candidates, Rng& rng);
  /// The same, but the number of members stays.
  void relocate(const Candidates& candidates, Rng& rng);

 private:
  /// The odds of the markers that are no members, in all: `total` times e^`log_unit`.
  struct Vacancies {
    double total = 0;
    double log_unit = 0;
    double log_total() const { return std::log(total) + log_unit; }
  };

  void open(const Candidates& candidates);
  void add(Index position);
  void remove(Index position);
  /// Of the swept matrix.
  double* row(Index member) { return &rows_[member * size_]; }
  /// With the row after the last member's, which is that of `position`.
  void pivot_on(Index position, double sign);

  /// Finds the odds from `first` on, each given the other members.
  void weigh(Index first = 0);
  /// Also sets the chances to their odds, in its unit.
  Vacancies weigh_vacancies();
  /// By the chances.
  Index draw_vacancy(double total, Rng& rng) const;
  void credit(const Vacancies& vacancies);

  void relocate_each(Rng& rng);
  void relocate_and_regroup(Rng& rng);
  void split(Rng& rng);
  void merge(Rng& rng);
  /// Sets the chances to those of being the first of a pair. Returns their sum.
  double weigh_firsts();
  /// For splitting one of `count` members, of what follows from weigh_firsts().
  double log_split_ratio(Index first, double firsts, double log_gain, Index count) const;
  void flip_each(Rng& rng);
  void draw_effects(Rng& rng);

  const Candidates* candidates_ = nullptr;
  Index size_ = 0;
  Index responses_ = 1;
  double ridge_ = 1;
  double noise_variance_ = 1;

  std::vector<Index> first_members_;
  std::vector<Index> members_;
  std::vector<double> rows_;
  // By position. An effect has the precision `pivot` and the mean `fit` / `pivot`; a member's has
  // the precision -1 / `pivot` and the mean `fit`.
  std::vector<double> marks_;  ///< 1 for a member
  std::vector<double> pivots_;
  std::vector<double> fits_;
  std::vector<double> inverses_;   ///< of the pivots
  std::vector<double> null_odds_;  ///< at scores of zero
  std::vector<double> exponents_;
  std::vector<double> odds_;
  std::vector<double> chances_;

  std::vector<Index> movers_;
  std::vector<double> deviates_;
  std::vector<double> effects_;
  SmallCholesky covariance_;
};

}  // namespace winnow
