#include "engine/groups/group_likelihood.hpp"

#include <ranges>

namespace winnow {

GroupLikelihood::GroupLikelihood(const GroupLayout& layout, Index responses,
                                 const InverseWishartPrior& prior)
    : covariance_(responses, prior), layout_(layout) {
  for (Index window = 0; window < layout.windows().size(); ++window)
    stride_ = std::max(stride_, round_up(layout.columns_of(window).size(), 8));
  scores_.assign(stride_ * responses, 0);
}

void GroupLikelihood::score(std::span<const std::vector<Effect>> changes,
                            std::span<Residual> vectors, std::span<const Index> columns) {
  if (columns.empty()) {
    for (Index k = 0; k < responses(); ++k) algebra_->subtract(changes[k], vectors[k]);
    return;
  }
  const auto marker_of = [this](Index column) { return layout_.marker(column); };
  if (!std::ranges::is_sorted(columns, {}, marker_of)) {
    scored_columns_.assign_range(columns);
    std::ranges::sort(scored_columns_, {}, marker_of);
    columns = scored_columns_;
  }
  scored_markers_.assign_range(columns | std::views::transform(marker_of));
  products_.resize(columns.size() * responses());
  algebra_->subtract_and_score(changes, vectors, scored_markers_, products_);
  for (Index k = 0; k < responses(); ++k) {
    for (Index at = 0; at < columns.size(); ++at)
      scores_[k * stride_ + columns[at] - window_.first] = products_[k * columns.size() + at];
  }
}

Setting covariance_setting(bool is_logistic) {
  return {is_logistic ? "effect_covariance" : "residual_covariance"};
}

InverseWishartPrior covariance_prior(const PriorOptions& options, bool is_logistic,
                                     Index responses) {
  const std::string name = covariance_setting(is_logistic).name;
  InverseWishartPrior prior = options.inverse_wishart(name, static_cast<double>(responses + 2), 1);
  // The traits' own variances are fixed at 1, so any given scale would be a prior on heritability,
  // and one that grows stronger with the square of their number.
  if (!is_logistic && !options.priors.contains(name)) prior.shape_of_scale = 0.01;
  return prior;
}

}  // namespace winnow
