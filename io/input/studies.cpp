#include "io/input/studies.hpp"

#include <filesystem>

#include <boost/algorithm/string/split.hpp>

#include "engine/error.hpp"
#include "io/input/mirrored_alleles.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

constexpr Index most_studies = 50;

Study open_study(const std::string& text, Index number, const InputOptions& options, Log& log) {
  std::vector<std::string> parts;
  boost::split(parts, text, [](char byte) { return byte == ','; });
  for (std::string& part : parts) part = trim(part);
  if (parts.size() < 3 || parts.size() > 4 || std::ranges::contains(parts, "")) {
    throw InputError("--study needs NAME,GENOTYPES,PHENO or NAME,GENOTYPES,PHENO,COVAR, not {}",
                     in_quotes(text));
  }
  InputOptions own = options;
  const bool is_plink = parts[1].ends_with(".bed") || std::filesystem::exists(parts[1] + ".bed");
  (is_plink ? own.bfile : own.geno) = parts[1];
  own.pheno = parts[2];
  own.covar = parts.size() == 4 ? parts[3] : "";
  own.family = "binomial";
  own.joint = false;
  if (options.traits.size() > 1) own.traits = {options.traits[number]};
  return {parts[0], own, open_genotypes(own, log)};
}

}  // namespace

std::vector<Index> probe_markers(const GenotypeFile& file, Index most) {
  std::vector<Index> markers;
  for (Index marker = 0; marker < file.markers().size();
       marker += divide_up(file.markers().size(), most))
    markers.push_back(marker);
  return markers;
}

void refuse_mirrored_alleles(std::span<const Study> studies, const GenotypeFile& stacked,
                             std::span<const Index> used) {
  const std::vector<Index> markers = probe_markers(stacked);
  const LoadedColumns loaded =
      stacked.load({used, markers, Shard(markers.size()), ColumnUse::prediction}, 1);
  const auto means_in = [&](const Study& study) {
    std::vector<Index> rows;
    for (Index row = 0; row < used.size(); ++row) {
      if (used[row] - study.first < study.genotypes->roster().size()) rows.push_back(row);
    }
    const RowSet own(std::move(rows), used.size());
    std::vector<double> means(markers.size());
    for (Index slot = 0; slot < means.size(); ++slot) {
      const ColumnMoments moments = loaded.columns->moments(slot, own);
      means[slot] = moments.called > 0 ? moments.mean : NAN;
    }
    return means;
  };
  const std::vector<double> first = means_in(studies[0]);
  for (const Study& study : studies.subspan(1)) {
    MirroredAlleles alleles{stacked.value_range()};
    for (Index slot = 0; const double mean : means_in(study)) alleles.compare(first[slot++], mean);
    if (!alleles.seem_recoded()) continue;
    throw InputError(
        "{} seems to count the other allele than study {}: of {} with a clearly rarer allele, {} "
        "have it the other way round; code both alike, or add --trust-coding",
        study.genotypes->files()[0].path, in_quotes(studies[0].name),
        count_of(alleles.telling, "marker"), alleles.mirrored);
  }
}

std::vector<Study> open_studies(const InputOptions& options, Log& log) {
  const Index count = options.studies.size();
  if (count > most_studies)
    throw InputError("--study is given {} times, and the limit is {}; pool some of them", count,
                     most_studies);
  if (count > 0 && options.traits.size() > 1 && options.traits.size() != count) {
    throw InputError("--trait names {} for {} studies; name one column for all, or one for each",
                     count_of(options.traits.size(), "column"), count);
  }
  std::vector<Study> studies;
  for (const std::string& text : options.studies) {
    Study study = open_study(text, studies.size(), options, log);
    if (std::ranges::contains(studies, study.name, &Study::name))
      throw InputError("--study names {} twice; give each its own name", in_quotes(study.name));
    if (!studies.empty())
      study.first = studies.back().first + studies.back().genotypes->roster().size();
    studies.push_back(std::move(study));
  }
  return studies;
}

}  // namespace winnow
