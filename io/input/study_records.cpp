#include "engine/error.hpp"
#include "io/input/records.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// A study's variable, missing for all other individuals.
Variable among_all(Variable variable, Index first, Index count) {
  variable.values.insert(variable.values.begin(), first, NAN);
  variable.values.resize(count, NAN);
  return variable;
}

/// Each study keeps levels of its own.
void append_factor(const std::optional<Variable>& own, std::optional<Variable>& all) {
  if (!own) return;
  if (!all) all = Variable{own->name, {}, {}};
  for (const double value : own->values)
    all->values.push_back(value + static_cast<double>(all->levels.size()));
  all->levels.append_range(own->levels);
}

}  // namespace

Records::Records(std::span<const Study> studies, std::vector<bool> kept,
                 std::vector<InputFile>& files, Log& log)
    : kept_(std::move(kept)) {
  for (const Study& study : studies) {
    log.line("Study {}:", study.name);
    const Roster& roster = study.genotypes->roster();
    const auto first = kept_.begin() + static_cast<std::ptrdiff_t>(study.first);
    const Index earlier_files = files.size();
    Records own(study.options, roster, {first, first + std::ssize(roster.individuals)}, files, log);
    if (own.traits_.size() > 1)
      throw InputError("{} has the columns {}, and a study has one trait; choose with --trait NAME",
                       study.options.pheno, some_of(own.trait_names()));
    for (InputFile& file : std::span(files).subspan(earlier_files))
      file.role = fmt::format("study{}_{}", traits_.size() + 1, file.role);
    traits_.push_back(among_all(std::move(own.traits_[0]), study.first, kept_.size()));
    traits_.back().name = study.name;
    terms_.push_back(study.name);
    cases_.push_back(own.cases_[0]);
    sources_.push_back(
        {study.options.pheno, study.first, study.first + roster.size(), own.predictors(0)});
    for (Variable& variable : sources_.back().predictors.variables)
      variable = among_all(std::move(variable), study.first, kept_.size());
    append_factor(own.families_, families_);
    append_factor(own.strata_, strata_);
  }
  list_individuals();
}

}  // namespace winnow
