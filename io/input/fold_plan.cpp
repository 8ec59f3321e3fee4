#include "io/input/fold_plan.hpp"

#include <cmath>
#include <set>
#include <utility>

#include "engine/error.hpp"
#include "engine/indices.hpp"
#include "engine/prediction/folds.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

constexpr Index most_folds = 10'000;

/// Fold 10 follows fold 9, 1.0 is fold 1, and what is labelled for training has no fold.
void tidy_labels(Variable& factor) {
  std::vector<Index> order = indices_below(factor.levels.size());
  std::ranges::stable_sort(order, {}, [&](Index level) {
    return parse_number(factor.levels[level]).value_or(INFINITY);
  });
  std::vector<std::string> levels;
  std::vector<double> place_of(order.size(), NAN);
  for (const Index level : order) {
    const std::string& label = factor.levels[level];
    if (lower_case(label) == "train" || lower_case(label) == "training") continue;
    const auto number = parse_number(label);
    if (levels.empty() || !number || number != parse_number(levels.back())) levels.push_back(label);
    place_of[level] = static_cast<double>(levels.size() - 1);
  }
  factor.levels = std::move(levels);
  for (double& value : factor.values)
    value = std::isnan(value) ? value : place_of[static_cast<Index>(value)];
}

void check_families(const Variable& families, const std::vector<bool>& members, Log& log) {
  std::vector<Index> sizes(families.levels.size());
  for (Index individual = 0; individual < members.size(); ++individual) {
    const double family = families.values[individual];
    if (members[individual] && !std::isnan(family)) ++sizes[static_cast<Index>(family)];
  }
  std::erase(sizes, 0);
  if (sizes.empty() || std::ranges::max(sizes) == 1) {
    throw InputError(
        "no two individuals share a value of {}, so it names no families; give --leave-out another "
        "column",
        in_quotes(families.name));
  }
  log.line("{}: {} to leave out whole; the largest has {}", families.name,
           count_of(sizes.size(), "group"), count_of(std::ranges::max(sizes), "individual"));
}

}  // namespace

std::optional<Index> FoldPlan::count_in(const std::string& folds) {
  const auto number = parse_number(folds);
  if (!number) return {};
  if (*number < 2 || *number > most_folds || *number != std::floor(*number)) {
    throw InputError("--folds needs a file or a whole number from 2 to {}, not {}", most_folds,
                     in_quotes(folds));
  }
  return static_cast<Index>(*number);
}

FoldPlan::FoldPlan(const std::string& folds, const Dataset& data, const InputOptions& options,
                   std::uint64_t seed, Log& log) {
  const Records& records = data.records();
  const auto number = count_in(folds);
  const Variable given = number ? Variable{} : read(folds, data, options, log);
  for (Index trait = 0; trait < records.traits().size(); ++trait) {
    if (records.families() != nullptr)
      check_families(*records.families(), records.members(trait), log);
    add_trait(
        number ? draw_folds(records.members(trait), records.families(), *number, seed) : given,
        records, log);
  }
  if (!options.joint && options.studies.empty()) return;
  std::set<Index> used;
  for (const Split& split : std::exchange(splits_, {})) used.insert(split.fold);
  for (const Index fold : used) {
    for (Index trait = 0; trait < folds_.size(); ++trait) splits_.push_back({trait, fold});
  }
  // A small study may lack the last folds.
  const std::vector<std::string> labels =
      std::ranges::max(folds_, {}, [](const Variable& one) { return one.levels.size(); }).levels;
  for (Variable& one : folds_) {
    std::ranges::copy(std::span(labels).subspan(one.levels.size()), std::back_inserter(one.levels));
  }
}

Variable FoldPlan::read(const std::string& path, const Dataset& data, const InputOptions& options,
                        Log& log) {
  if (!options.leave_out.empty()) {
    throw InputError("--leave-out draws its own folds; give --folds a number, or drop --leave-out");
  }
  const SampleTable table(path, "fold", data.roster(), MissingCodes(options.missing), log);
  files_.push_back({"folds", path, table.checksum()});
  Variable folds = table.factor(table.names().size() == 1 ? 0 : table.find("fold", "--folds"));
  if (folds.levels.size() > most_folds) {
    throw InputError("{} has {}; the limit is {}", path, count_of(folds.levels.size(), "fold"),
                     most_folds);
  }
  tidy_labels(folds);
  return folds;
}

void FoldPlan::add_trait(Variable folds, const Records& records, Log& log) {
  const Index trait = folds_.size();
  const std::string& name = records.traits()[trait].name;
  const std::vector<bool> members = records.members(trait);
  std::vector<Index> sizes(folds.levels.size());
  Index without_fold = 0;
  for (Index individual = 0; individual < members.size(); ++individual) {
    double& fold = folds.values[individual];
    if (members[individual]) {
      ++(std::isnan(fold) ? without_fold : sizes[static_cast<Index>(fold)]);
    } else {
      fold = NAN;
    }
  }
  for (Index fold = 0; fold < sizes.size(); ++fold) {
    if (sizes[fold] == 0) continue;
    if (std::cmp_equal(sizes[fold], std::ranges::count(members, true))) {
      throw InputError(
          "all individuals of trait {} are in fold {}, which leaves none to learn from; give "
          "--folds or --leave-out more groups",
          in_quotes(name), in_quotes(folds.levels[fold]));
    }
    records.trait_without(trait, folds, fold);
    splits_.push_back({trait, fold});
  }
  std::erase(sizes, 0);
  if (sizes.empty()) {
    throw InputError("no individual of trait {} has a fold; check the ids and values in --folds",
                     in_quotes(name));
  }
  log.line("{}: {}; the largest has {}{}", name, count_of(sizes.size(), "fold"),
           count_of(std::ranges::max(sizes), "individual"),
           without_fold == 0
               ? ""
               : fmt::format("; {} without a fold are only learnt from", without_fold));
  folds_.push_back(std::move(folds));
}

}  // namespace winnow
