#include "engine/sampling/collapsed_slab.hpp"

#include "engine/priors/hyperpriors.hpp"
#include "kernels/elementary.hpp"
#include "kernels/instruction_set.hpp"

namespace winnow {
namespace {

/// All markers with such odds are alike as the first of a pair.
constexpr double promising_odds = 1000;

}  // namespace

void CollapsedSlab::prepare(Index responses, double slab, double noise_variance) {
  responses_ = responses;
  ridge_ = 1 / slab;
  noise_variance_ = noise_variance;
}

void CollapsedSlab::move(const Candidates& candidates, Rng& rng) {
  open(candidates);
  credit(weigh_vacancies());
  if (!members_.empty()) {
    relocate_and_regroup(rng);
    weigh();
  }
  flip_each(rng);
  draw_effects(rng);
}

void CollapsedSlab::rearrange(const Candidates& candidates, Rng& rng) {
  open(candidates);
  relocate_and_regroup(rng);
  draw_effects(rng);
}

void CollapsedSlab::relocate(const Candidates& candidates, Rng& rng) {
  open(candidates);
  relocate_each(rng);
  draw_effects(rng);
}

void CollapsedSlab::open(const Candidates& candidates) {
  candidates_ = &candidates;
  size_ = candidates.size;
  if (fits_.size() < size_ * responses_) {
    for (auto* array :
         {&marks_, &pivots_, &fits_, &inverses_, &null_odds_, &exponents_, &odds_, &chances_})
      array->resize(size_ * responses_);
  }
  first_members_.clear();
  members_.clear();
  for (Index at = 0; at < size_; ++at) {
    marks_[at] = 0;
    // Rounded as X'X is, or identical markers would seem to differ.
    pivots_[at] = static_cast<float>(candidates.norms[at]) + ridge_;
    if (candidates.effects[at] != 0) first_members_.push_back(at);
  }
  std::copy_n(candidates.scores, size_ * responses_, fits_.begin());
  for (const Index member : first_members_) {
    const float* gram = candidates.gram_row(member);
    for (Index first = 0; first < size_ * responses_; first += size_) {
      const double effect = candidates.effects[first + member];
      for (Index at = 0; at < size_; ++at) fits_[first + at] += effect * gram[at];
    }
  }
  for (const Index member : first_members_) add(member);
}

void CollapsedSlab::add(Index position) {
  rows_.resize(std::max(rows_.size(), (members_.size() + 1) * size_));
  double* own = row(members_.size());
  const float* gram = candidates_->gram_row(position);
  kernels::vectorised([&, size = size_] {
    std::copy_n(gram, size, own);
    for (Index member = 0; member < members_.size(); ++member) {
      const double product = gram[members_[member]];
      const double* other = row(member);
#pragma omp simd
      for (Index at = 0; at < size; ++at) own[at] -= product * other[at];
    }
  });
  for (Index member = 0; member < members_.size(); ++member)
    own[members_[member]] = row(member)[position];
  pivots_[position] = std::max(pivots_[position], ridge_);
  pivot_on(position, 1);
  members_.push_back(position);
  marks_[position] = 1;
}

void CollapsedSlab::remove(Index position) {
  const Index member = std::ranges::find(members_, position) - members_.begin();
  const Index last = members_.size() - 1;
  if (member != last) std::swap_ranges(row(member), row(member) + size_, row(last));
  members_[member] = members_[last];
  members_.pop_back();
  marks_[position] = 0;
  pivot_on(position, -1);
}

void CollapsedSlab::pivot_on(Index position, double sign) {
  kernels::vectorised([&, size = size_, pivots = pivots_.data()] {
    double* own = row(members_.size());
    const double inverse = 1 / pivots[position];
    const auto eliminate = [=](double* other) {
      const double factor = other[position] * inverse;
#pragma omp simd
      for (Index at = 0; at < size; ++at) other[at] -= factor * own[at];
      other[position] = sign * factor;
    };
    for (Index member = 0; member < members_.size(); ++member) eliminate(row(member));
    for (Index k = 0; k < responses_; ++k) eliminate(&fits_[k * size]);
#pragma omp simd
    for (Index at = 0; at < size; ++at) {
      pivots[at] -= own[at] * own[at] * inverse;
      own[at] *= sign * inverse;
    }
    own[position] = pivots[position] = -inverse;
  });
}

void CollapsedSlab::weigh(Index first) {
  kernels::vectorised([this, first, size = size_, ridge = ridge_,
                       half_precision = 0.5 / noise_variance_] {
    const double* prior_odds = candidates_->prior_odds;
    std::fill(exponents_.data() + first, exponents_.data() + size, 0);
    for (Index k = 0; k < responses_; ++k) {
      const double* fits = &fits_[k * size];
      const double* earlier_odds = k == 0 ? prior_odds : null_odds_.data();
#pragma omp simd
      for (Index at = first; at < size; ++at) {
        const bool is_member = marks_[at] != 0;
        const double inverse = 1 / (is_member || pivots_[at] > ridge ? pivots_[at] : ridge);
        inverses_[at] = inverse;
        null_odds_[at] = earlier_odds[at] * std::sqrt(ridge * (is_member ? -pivots_[at] : inverse));
        exponents_[at] = exponents_[at] + fits[at] * fits[at] * std::abs(inverse) * half_precision;
      }
    }
#pragma omp simd
    for (Index at = first; at < size; ++at)
      odds_[at] = null_odds_[at] * kernels::capped_exp(exponents_[at]);
  });
}

CollapsedSlab::Vacancies CollapsedSlab::weigh_vacancies() {
  weigh();
  Vacancies vacancies;
  double top = 0;
  for (Index at = 0; at < size_; ++at) {
    chances_[at] = marks_[at] == 0 ? odds_[at] : 0;
    vacancies.total += chances_[at];
    top = std::max(top, chances_[at] > 0 ? exponents_[at] : 0);
  }
  if (top <= kernels::largest_exponent) return vacancies;
  vacancies = {0, top};
  for (Index at = 0; at < size_; ++at) {
    if (chances_[at] > 0) chances_[at] = null_odds_[at] * std::exp(exponents_[at] - top);
    vacancies.total += chances_[at];
  }
  return vacancies;
}

Index CollapsedSlab::draw_vacancy(double total, Rng& rng) const {
  Index place = 0;
  double left = total * rng.uniform();
  for (Index at = 0; at < size_ && left > 0; ++at) {
    if (chances_[at] == 0) continue;
    place = at;
    left -= chances_[at];
  }
  return place;
}

/// The probability that each vacancy is the next one in, given that at most one is. Summed over the
/// present set and each set with one member fewer, it is unbiased (docs/spike-slab.md).
void CollapsedSlab::credit(const Vacancies& vacancies) {
  const double odds_of_none = vacancies.log_unit == 0 ? 1 : std::exp(-vacancies.log_unit);
  kernels::vectorised([this, size = size_, out = candidates_->credit, noise = noise_variance_,
                       unit = 1 / (odds_of_none + vacancies.total)] {
#pragma omp simd
    for (Index at = 0; at < size; ++at)
      out.add(at, chances_[at] * unit, fits_[at] * inverses_[at], noise * inverses_[at]);
  });
}

/// Takes each member out, and draws its place among the vacancies.
void CollapsedSlab::relocate_each(Rng& rng) {
  movers_ = members_;
  rng.shuffle(std::span(movers_));  // an order that followed positions would not be reversible
  for (const Index origin : movers_) {
    remove(origin);
    const Vacancies vacancies = weigh_vacancies();
    credit(vacancies);
    add(vacancies.total > 0 ? draw_vacancy(vacancies.total, rng) : origin);
  }
}

void CollapsedSlab::relocate_and_regroup(Rng& rng) {
  relocate_each(rng);
  rng.uniform() <= 0.5 ? split(rng) : merge(rng);
}

double CollapsedSlab::weigh_firsts() {
  double total = 0;
  for (Index at = 0; at < size_; ++at)
    total += chances_[at] = marks_[at] == 0 ? std::min(odds_[at], promising_odds) : 0;
  return total;
}

double CollapsedSlab::log_split_ratio(Index first, double firsts, double log_gain,
                                      Index count) const {
  const double excess = std::log(null_odds_[first] / promising_odds) + exponents_[first];
  return std::log(firsts / static_cast<double>(count + 1)) + std::max(excess, 0.0) + log_gain;
}

/// Two markers can mimic a third where neither does alone. So this proposes to replace a member by
/// any promising marker, and by a second that is drawn beside that; merge() is its reverse.
void CollapsedSlab::split(Rng& rng) {
  const Index count = members_.size();
  const Index origin = members_[rng.below(count)];
  remove(origin);
  const double log_singles = weigh_vacancies().log_total();
  if (log_singles > std::log(promising_odds)) {
    const double firsts = weigh_firsts();
    const Index first = draw_vacancy(firsts, rng);
    const double log_ratio = log_split_ratio(first, firsts, -log_singles, count);
    add(first);
    const Vacancies seconds = weigh_vacancies();
    if (log_ratio + seconds.log_total() > -rng.exponential())
      return add(draw_vacancy(seconds.total, rng));
    remove(first);
  }
  add(origin);
}

void CollapsedSlab::merge(Rng& rng) {
  if (members_.size() < 2) return;
  const Index second = members_[rng.below(members_.size())];
  remove(second);
  const double log_seconds = weigh_vacancies().log_total();
  const Index first = members_[rng.below(members_.size())];
  remove(first);
  const Vacancies singles = weigh_vacancies();
  if (singles.log_total() > std::log(promising_odds)) {
    const Index single = draw_vacancy(singles.total, rng);
    const double log_gain = log_seconds - singles.log_total();
    if (log_split_ratio(first, weigh_firsts(), log_gain, members_.size() + 1) < rng.exponential())
      return add(single);
  }
  add(first);
  add(second);
}

/// Proposes to flip each marker in turn, which changes more of them than Gibbs would. One uniform
/// serves a run of vacancies: the next to enter is the first at which the chance that none has
/// entered falls below it.
void CollapsedSlab::flip_each(Rng& rng) {
  double clock = rng.uniform();
  double none_entered = 1;
  for (Index at = 0; at < size_; ++at) {
    if (marks_[at] != 0) {
      if (rng.uniform() * odds_[at] >= 1) continue;
      remove(at);
    } else {
      none_entered *= std::max(1 - odds_[at], 0.0);
      if (none_entered >= clock) continue;
      add(at);
      clock = rng.uniform();
      none_entered = 1;
    }
    weigh(at + 1);
  }
}

void CollapsedSlab::draw_effects(Rng& rng) {
  const Index count = members_.size();
  bool are_the_same = count == first_members_.size();
  for (const Index position : first_members_) {
    if (marks_[position] != 0) continue;
    effects_.assign(responses_, 0);
    candidates_->set_effects(position, effects_);
    are_the_same = false;
  }
  if (count == 0) return;

  double* covariance = covariance_.reset(count);
  for (Index member = 0; member < count; ++member) {
    for (Index other = 0; other <= member; ++other)
      covariance[member * count + other] = -row(member)[members_[other]];
  }
  covariance_.factor();
  // Only the effects of the same members are still a draw from this distribution.
  const double correlation = are_the_same ? over_relaxation : 0;
  const double sd = std::sqrt(noise_variance_ * (1 - correlation * correlation));
  deviates_.resize(count * responses_);
  effects_.resize(responses_);
  for (Index member = 0; member < count; ++member) {
    for (Index k = 0; k < responses_; ++k) {
      const Index entry = k * size_ + members_[member];
      // A deviate takes its mean's sign, so that swapping alleles mirrors a chain draw for draw.
      deviates_[k * count + member] = std::copysign(sd, fits_[entry]) * rng.normal();
      effects_[k] = fits_[entry] + correlation * (candidates_->effects[entry] - fits_[entry]);
      for (Index other = 0; other <= member; ++other)
        effects_[k] += covariance_.at(member, other) * deviates_[k * count + other];
    }
    candidates_->set_effects(members_[member], effects_);
  }
}

}  // namespace winnow
