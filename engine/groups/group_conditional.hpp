#pragma once

#include "engine/groups/covariance.hpp"

namespace winnow {

/// The curvature of the log likelihood in one group's effects.
struct Curvature {
  const double* grams = nullptr;
  /// For studies, what lies between one's Gram matrix and the next one's, and a factor for each.
  /// Traits share theirs, and have no factors.
  Index stride = 0;
  const double* factors = nullptr;
  // Of a shared one, if they are known:
  const double* eigenvectors = nullptr;
  const double* eigenvalues = nullptr;

  bool is_shared() const { return factors == nullptr; }
};

/// The likelihood of one group's effects B, given all others. Row j of B is its marker's `scale`
/// times a row from N(0, S). For traits, S is the residuals' covariance too; studies have
/// independent likelihoods. Effects lie row after row.
class GroupConditional {
 public:
  /// The log likelihood of t times a row, less that of no effect, is slope * t - curvature * t^2
  /// / 2.
  struct Line {
    double slope = 0;
    double curvature = 0;
  };

  explicit GroupConditional(const Covariance& covariance)
      : covariance_(covariance), width_(covariance.size()) {}

  const Covariance& covariance() const { return covariance_; }
  /// For a group without effects. Each response's scores lie `stride` after the last one's.
  void open(Index size, const double* scores, Index stride);
  /// After that, for a group that has these effects.
  void take_out(const double* effects, const Curvature& curvature);

  /// They start as those taken out.
  std::span<double> effects() { return {effects_.data(), size_ * width_}; }
  std::span<const double> row(Index member) const { return {&effects_[member * width_], width_}; }
  // In a group that was taken out:
  /// Given the other members' effects.
  Line along(Index member, std::span<const double> direction);
  void set_row(Index member, double scale, std::span<const double> direction);

  /// Of the slab against no effects. With eigenvectors, the scales must be equal.
  double log_bayes_factor(std::span<const double> scales, const Curvature& curvature);
  /// Sets the effects to a draw from the latest slab.
  void draw(RandomPool& random);

 private:
  double by_eigenvectors();
  double by_shared_gram();
  double by_study();
  /// Sets `solved_` to the scaled fits of the members with a scale, response after response.
  void gather_fits(bool whitens);
  const double* gram_row(Index response, Index member) const {
    return exact_.grams + response * exact_.stride + member * size_;
  }
  double entry(const Curvature& curvature, Index response, Index row, Index column) const {
    const double value = curvature.grams[response * curvature.stride + row * size_ + column];
    return curvature.is_shared() ? value : value * curvature.factors[response];
  }

  const Covariance& covariance_;
  Index width_;
  Index size_ = 0;
  std::vector<double>
      fits_;  ///< the scores without the group's own effects, response after response
  std::vector<double> left_;  ///< the same with them
  std::vector<double> effects_;
  Curvature exact_;

  // Of the latest slab:
  std::span<const double> scales_;
  Curvature curvature_;
  std::vector<Index> members_;
  SmallCholesky factor_;
  std::vector<double> solved_;
  std::vector<double> scratch_;
  std::vector<double> shrinkages_;
};

}  // namespace winnow
