#include "engine/error.hpp"
#include "engine/regression/least_squares.hpp"
#include "engine/regression/path.hpp"

namespace winnow {
namespace {

using Move = LeastSquares::Move;

class StepwisePath final : public Path {
 public:
  StepwisePath(Regressors& regressors, const Trait& trait, const RegressionOptions& options,
               std::optional<Tuning> guide, bool with_tests)
      : regressors_(regressors),
        trait_(trait),
        fit_(regressors, trait.response),
        is_fixed_(options.model->kind == RegressionModel::Kind::least_squares),
        direction_(is_fixed_ ? Direction::backward : options.direction),
        guide_(direction_ == Direction::both ? guide.value_or(Tuning::aic) : guide),
        with_tests_(with_tests) {
    if (direction_ == Direction::backward) include_all();
  }

  bool advance() override {
    if (!std::exchange(has_begun_, true)) return true;
    const std::optional<Move> move = is_fixed_ ? std::nullopt : next_move();
    if (!move) return false;
    fit_.make(*move);
    moves_.push_back(*move);
    return true;
  }

  PathPoint point(bool /*with_exact_df*/) override {
    PathPoint point{.size = fit_.size(), .with_effects = fit_.size().selected};
    if (!moves_.empty()) {
      (moves_.back().adds ? point.added : point.removed) =
          static_cast<double>(moves_.back().column);
    }
    return point;
  }

  std::vector<Estimate> estimates() override {
    const Residual residual = fit_.refine();
    Estimate estimate{
        fit_.effects(),
        trait_.response.coefficients(trait_.covariates, residual.coordinates, [] { return 0; }),
        fit_.size().deviance};
    for (Effect& effect : estimate.effects) effect.value *= trait_.response.scale;
    return {std::move(estimate)};
  }

  void mark() override { marked_ = moves_.size(); }

  void conclude(Snapshot& findings) override {
    for (; moves_.size() > marked_; moves_.pop_back())
      fit_.make({moves_.back().column, !moves_.back().adds});
    fit_.refine();
    const FitSize size = fit_.size();
    const double sd = std::sqrt(size.deviance / (size.observations - size.df));
    std::vector<double> sds(regressors_.size(), NAN);
    std::vector<double>& statistics = findings["statistics"] = std::vector<double>(sds.size());
    for (Index at = 0; const auto& [column, effect] : fit_.effects()) {
      sds[column] = sd / trait_.response.scale * std::sqrt(fit_.variance_of(at++));
      statistics[column] = std::abs(effect) / sds[column];
    }
    if (!with_tests_) return;
    findings["sds"] = std::move(sds);
    for (const double variance : fit_.covariate_variances()) {
      findings["coefficient_sds"].push_back(sd * std::sqrt(variance));
    }
  }

 private:
  void include_all() {
    const Index columns = regressors_.usable().size();
    const Index most =
        std::min(trait_.covariates.degrees_of_freedom() - 1, LeastSquares::most_columns);
    if (columns > most) {
      throw InputError(
          "trait '{}': {} fits all {} markers{} at once, but with {} individuals and their "
          "covariates "
          "it can fit at most {}; choose fewer with --extract or --screen, or use --model {}",
          trait_.name, is_fixed_ ? "least squares" : "a backward search first", columns,
          regressors_.size() > regressors_.design().norms().size() ? " and pairs" : "",
          trait_.rows.size(), most, is_fixed_ ? "lasso or stepwise" : "stepwise --direction both");
    }
    fit_.include_all();
  }

  std::optional<Move> next_move() const {
    std::optional<Move> addition =
        direction_ == Direction::backward ? std::nullopt : fit_.best_addition();
    const std::optional<Move> removal =
        direction_ == Direction::forward ? std::nullopt : fit_.best_removal();
    if (fit_.size(addition).is_too_large()) addition.reset();
    if (!guide_) return addition ? addition : removal;

    std::optional<Move> best;
    double least = fit_.size().criterion(*guide_);
    for (const std::optional<Move>& move : {removal, addition}) {
      const double value = fit_.size(move).criterion(*guide_);
      if (value >= least - 1e-9) continue;
      least = value;
      best = move;
    }
    return best;
  }

  Regressors& regressors_;
  const Trait& trait_;
  LeastSquares fit_;
  bool is_fixed_;
  Direction direction_;
  std::optional<Tuning> guide_;
  bool with_tests_;
  bool has_begun_ = false;
  std::vector<Move> moves_;
  Index marked_ = 0;
};

}  // namespace

std::unique_ptr<Path> stepwise_path(Regressors& regressors, const Trait& trait,
                                    const RegressionOptions& options, std::optional<Tuning> guide,
                                    bool with_tests) {
  return std::make_unique<StepwisePath>(regressors, trait, options, guide, with_tests);
}

}  // namespace winnow
