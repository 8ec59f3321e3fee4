#include "engine/groups/group_likelihood.hpp"

namespace winnow {

GroupLikelihood::GroupLikelihood(const GroupLayout& layout, Index responses,
                                 const InverseWishartPrior& prior)
    : covariance_(responses, prior), layout_(layout) {
  for (Index window = 0; window < layout.windows().size(); ++window)
    stride_ = std::max(stride_, round_up(layout.columns_of(window).size(), 8));
  scores_.assign(stride_ * responses, 0);
}

void GroupLikelihood::choose(Index window, std::span<const std::uint8_t> is_wanted) {
  window_ = layout_.columns_of(window);
  wanted_markers_.resize(window_.size());
  wanted_places_.resize(window_.size());
  Index count = 0;
  for (const Index column : layout_.in_map_order(window)) {
    wanted_markers_[count] = layout_.marker(column);
    wanted_places_[count] = column - window_.first;
    count += is_wanted.empty() ? 1 : is_wanted[column - window_.first];
  }
  wanted_markers_.resize(count);
  products_.resize(count * responses());
}

void GroupLikelihood::score(std::span<const std::vector<Effect>> changes,
                            std::span<Residual> vectors) {
  if (wanted_markers_.empty()) {
    for (Index k = 0; k < responses(); ++k) algebra_->subtract(changes[k], vectors[k]);
    return;
  }
  algebra_->subtract_and_score(changes, vectors, wanted_markers_, products_);
  const Index count = wanted_markers_.size();
  for (Index k = 0; k < responses(); ++k) {
    for (Index at = 0; at < count; ++at)
      scores_[k * stride_ + wanted_places_[at]] = products_[k * count + at];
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
