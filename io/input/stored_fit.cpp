#include "io/input/stored_fit.hpp"

#include <algorithm>
#include <cmath>

#include "engine/error.hpp"
#include "io/input/stored_result.hpp"
#include "io/result_format.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

void require(bool holds, const char* fault) {
  if (!holds) throw std::runtime_error(fault);
}

}  // namespace

StoredFit::StoredFit(const std::string& path)
    : path_(path), file_(reading(path, [&] { return open_result(path); })) {
  reading(path, [&] {
    if (const std::string command = file_.child("settings").text("command"); command != "fit") {
      throw InputError(
          "{} is the result of winnow {}, which keeps no effects; give --fit that of winnow fit",
          path, command);
    }
    const auto bound = [&](const char* name) { return file_.child(name).read<double>(0, 1)[0]; };
    value_range_ = {bound("coding/least"), bound("coding/most")};
    if (file_.has_child("curve_traits")) stem_ = "curve_";
    trait_names_ = file_.child(stem_ + "traits/trait").read<std::string>();
    owners_ = stem_.empty() ? trait_names_ : file_.child("curve_traits/owner").read<std::string>();
    require(!trait_names_.empty(), "it has no trait");
    markers_ = stored_markers(file_);
    require(markers_.size() * trait_names_.size() == file_.child(stem_ + "markers/effect").size(),
            "its markers are incomplete");
  });
}

std::vector<StoredTrait> StoredFit::traits(std::span<const std::string> names) const {
  std::vector<std::string> all = owners_;
  all.erase(std::ranges::unique(all).begin(), all.end());
  if (names.empty() || (names.size() == 1 && names[0] == "all")) names = all;
  std::vector<StoredTrait> chosen;
  for (const std::string& name : names) {
    auto found = std::ranges::find(all, name);
    if (found == all.end()) found = std::ranges::find(all, lower_case(name), lower_case);
    if (found == all.end()) {
      throw InputError("{}: --trait names {}, but the fit has only {}{}", path_, in_quotes(name),
                       some_of(all), suggestion(name, all));
    }
    for (Index index = 0; index < owners_.size(); ++index) {
      if (owners_[index] == *found) chosen.push_back(reading(path_, [&] { return trait(index); }));
    }
  }
  return chosen;
}

StoredTrait StoredFit::trait(Index index) const {
  const auto numbers = [&](const char* name, Index first, Index count) {
    return file_.child(stem_ + name).read<double>(first, count);
  };
  StoredTrait trait{trait_names_[index], numbers("traits/intercept", index, 1)[0], {}, {}};
  const Index count = markers_.size();
  const auto frequencies = numbers("markers/freq", index * count, count);
  for (const double effect : numbers("markers/effect", index * count, count)) {
    const double mean = 2 * frequencies[trait.weights.size()];
    require(std::isfinite(effect) && (effect == 0 || std::isfinite(mean)),
            "an effect is not a number");
    trait.weights.push_back({mean, effect});
  }

  const auto owners = file_.child(stem_ + "terms/trait").read<std::string>();
  const Index first = std::ranges::find(owners, trait.name) - owners.begin();
  const Index terms = std::ranges::count(owners, trait.name);
  const auto texts = [&](const char* name) {
    return file_.child(stem_ + name).read<std::string>(first, terms);
  };
  const auto columns = texts("terms/column");
  const auto levels = texts("terms/level");
  const auto kinds = texts("terms/kind");
  const auto averages = numbers("terms/average", first, terms);
  const auto effects = numbers("terms/effect", first, terms);
  for (Index at = 0; at < terms; ++at) {
    const auto* kind = std::ranges::find(term_kinds, kinds[at]);
    require(kind != term_kinds.end(), "a term is of no known kind");
    trait.terms.push_back({columns[at], levels[at],
                           static_cast<Term::Kind>(kind - term_kinds.begin()), averages[at],
                           effects[at]});
  }
  trait.pairs = pairs_of(trait.name);
  trait.is_logistic = stem_.empty() && numbers("traits/logistic", index, 1)[0] != 0;
  trait.owner = owners_[index];
  if (!stem_.empty()) trait.shape = shape_of(index);
  return trait;
}

CurveShape StoredFit::shape_of(Index index) const {
  const auto names = file_.child("curve_shapes/trait").read<std::string>();
  const auto curve = [&](const std::string& name) {
    return file_.child("curve_shapes/" + name)
        .read<double>(std::ranges::find(names, trait_names_[index]) - names.begin(),
                      std::ranges::count(names, trait_names_[index]));
  };
  Spline spline{curve("knot"),
                static_cast<Index>(file_.child("curve_traits/degree").read<double>(index, 1)[0])};
  require(spline.degree > 0 && spline.knots.size() > spline.degree, "a curve is incomplete");
  spline.knots.resize(spline.knots.size() + 1 - spline.degree);
  return {spline, curve("mean"), {curve("term")}};
}

std::vector<PairWeight> StoredFit::pairs_of(const std::string& trait) const {
  std::vector<PairWeight> pairs;
  if (!file_.has_child("pairs")) return pairs;
  const auto owners = file_.child("pairs/trait").read<std::string>();
  const auto numbers = [&](const char* name) {
    return file_.child(name).read<double>(std::ranges::find(owners, trait) - owners.begin(),
                                          std::ranges::count(owners, trait));
  };
  const auto firsts = numbers("pairs/index_1");
  const auto seconds = numbers("pairs/index_2");
  const auto means = numbers("pairs/mean");
  for (const double effect : numbers("pairs/effect")) {
    const Index at = pairs.size();
    const MarkerPair pair{static_cast<Index>(firsts[at]) - 1, static_cast<Index>(seconds[at]) - 1};
    require(
        std::max(pair.first, pair.second) < markers_.size() && std::isfinite(effect + means[at]),
        "a pair is incomplete");
    pairs.push_back({pair, {means[at], effect}});
  }
  return pairs;
}

}  // namespace winnow
