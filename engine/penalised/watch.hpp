#pragma once

#include "engine/penalised/grouping.hpp"
#include "engine/penalised/loss.hpp"
#include "engine/penalised/penalty.hpp"

namespace winnow {

/// Keeps the scores of all columns that could break the optimality conditions, while scoring few.
/// By Cauchy and Schwarz, a score has moved since the last full pass by at most its column's length
/// times the distance that the gradient has moved. A group that passes even then is safe.
class Watch {
 public:
  Watch(Regressors& regressors, Loss& loss, const Grouping& grouping, Index responses);

  /// A held group is never safe.
  void hold(Index group, bool is_held);
  bool is_held(Index group) const { return held_[grouping_[group].front()] > 0; }

  /// Scores the groups that are not safe, and returns them. With full precision, it scores every
  /// column. Collective over the team.
  std::span<const Index> look(const Penalty& penalty, Precision precision);
  /// What rounding can do to a score.
  double noise(Precision precision) const;
  /// A row for each column; up to date for those groups.
  std::span<const double> scores() const { return scores_; }
  double size_of(Index column) const { return length({&scores_[column * responses_], responses_}); }

 private:
  void find_suspects(const Penalty& penalty, double distance);
  void score(std::span<const Index> columns, Precision precision);

  Regressors& regressors_;
  Loss& loss_;
  const Grouping& grouping_;
  Index responses_;
  std::vector<Index> usable_;
  double longest_ = 0;
  std::vector<Residual> reference_;  ///< the gradient at the last full pass
  // By column:
  std::vector<double> lengths_;
  std::vector<double> reference_sizes_;
  std::vector<double> held_;  ///< 0 or huge
  std::vector<double> bounds_;
  std::vector<double> scores_;

  std::vector<Index> suspects_;
  std::vector<Index> columns_;
  std::vector<double> products_;
};

}  // namespace winnow
