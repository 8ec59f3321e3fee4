#include "io/output/simulation_files.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "engine/error.hpp"
#include "engine/parallel/shard.hpp"
#include "io/bed_format.hpp"
#include "io/output/text_table.hpp"
#include "kernels/bed_repacker.hpp"

namespace winnow {
namespace {

std::string numbered(std::string_view stem, Index index) {
  return fmt::format("{}{}", stem, index + 1);
}

/// A column of names such as ind1, ind2, ...
template <class IndexOfRow>
Table::Text numbered_cells(std::string_view stem, IndexOfRow index_of_row) {
  return [=, name = std::string()](Index row) mutable -> std::string_view {
    return name = numbered(stem, index_of_row(row));
  };
}

Table by_individual(std::string_view stem, const std::vector<std::span<const double>>& columns,
                    MarkerRange individuals) {
  Table table{individuals.size(),
              {{"id", numbered_cells("ind", [=](Index row) { return individuals.first + row; })}}};
  for (const std::span values : columns) {
    table.columns.push_back(
        {numbered(stem, table.columns.size() - 1), Table::of(values.subspan(individuals.first))});
  }
  return table;
}

Table by_visit(const Visits& visits) {
  const auto individual = [&](Index row) -> Index {
    return std::ranges::upper_bound(visits.starts, row) - visits.starts.begin() - 1;
  };
  return {visits.times.size(),
          {{"id", numbered_cells("ind", individual)},
           {"time", Table::of(visits.times)},
           {"trait1", Table::of(visits.values)}}};
}

Table truth_of(Index trait, std::span<const SimulatedQtl> qtl) {
  return {qtl.size(),
          {{"trait", numbered_cells("trait", [=](Index /*row*/) { return trait; })},
           {"marker", numbered_cells("snp", [=](Index row) { return qtl[row].marker.index; })},
           {"chr", Table::Count([=](Index row) { return qtl[row].marker.chromosome; })},
           {"pos", Table::Count([=](Index row) { return qtl[row].marker.position; })},
           {"effect", Table::Real([=](Index row) { return qtl[row].effect; })},
           {"variance", Table::Real([=](Index row) { return qtl[row].variance; })}}};
}

Table truth_of(Index trait, std::span<const SimulatedPair> pairs) {
  return {
      pairs.size(),
      {{"trait", numbered_cells("trait", [=](Index /*row*/) { return trait; })},
       {"marker_1", numbered_cells("snp", [=](Index row) { return pairs[row].markers[0].index; })},
       {"marker_2", numbered_cells("snp", [=](Index row) { return pairs[row].markers[1].index; })},
       {"effect", Table::Real([=](Index row) { return pairs[row].effect; })},
       {"variance", Table::Real([=](Index row) { return pairs[row].variance; })}}};
}

/// The genotypes, traits and covariates of all individuals, or of one study's.
class SampleFiles {
 public:
  SampleFiles(const std::string& prefix, MarkerRange individuals)
      : individuals_(individuals),
        bed_(prefix + ".bed"),
        bim_(prefix + ".bim"),
        fam_(prefix + ".fam"),
        pheno_(prefix + ".pheno.csv", ','),
        covar_(prefix + ".covar.csv", ','),
        column_(bed_column_bytes(individuals.size()), '\0') {
    for (Index individual = individuals.first; individual < individuals.last; ++individual) {
      fam_.write(fmt::format("{0} {0} 0 0 0 -9\n", numbered("ind", individual)));
    }
    bed_.write(bed_magic);
  }

  void add(const SimulatedMarker& marker, std::span<const std::uint8_t> codes) {
    kernels::pack_bed_column(codes.subspan(individuals_.first, individuals_.size()),
                             reinterpret_cast<std::uint8_t*>(column_.data()));
    bed_.write(column_);
    bim_.write(fmt::format("{}\t{}\t0\t{}\tA\tG\n", marker.chromosome,
                           numbered("snp", marker.index), marker.position));
  }

  void commit(std::span<const SimulatedTrait> traits, const Simulation& simulation) {
    const auto& covariates = simulation.covariates;
    std::vector<std::span<const double>> columns;
    std::ranges::transform(traits, std::back_inserter(columns), &SimulatedTrait::values);
    pheno_.append(simulation.visits.empty() ? by_individual("trait", columns, individuals_)
                                            : by_visit(simulation.visits));
    if (!covariates.empty()) {
      covar_.append(
          by_individual("covariate", {covariates.begin(), covariates.end()}, individuals_));
      covar_.commit();
    }
    for (PendingFile* file : {&bed_, &bim_, &fam_}) file->commit();
    pheno_.commit();
  }

 private:
  MarkerRange individuals_;
  PendingFile bed_;
  PendingFile bim_;
  PendingFile fam_;
  TextTable pheno_;
  TextTable covar_;
  std::string column_;
};

void refuse_to_replace(const std::string& path, const std::string& prefix) {
  if (!std::filesystem::exists(path) || std::filesystem::exists(prefix + ".truth.tsv")) return;
  throw InputError("{} exists, and was not simulated; choose another --out", path);
}

}  // namespace

std::vector<std::string> sample_prefixes(const SimulationOptions& options,
                                         const std::string& prefix) {
  if (options.studies == 0) return {prefix};
  std::vector<std::string> prefixes;
  while (prefixes.size() < options.studies)
    prefixes.push_back(prefix + numbered(".study", prefixes.size()));
  return prefixes;
}

void write_simulation(const SimulationOptions& options, const std::string& prefix) {
  const std::vector<std::string> prefixes = sample_prefixes(options, prefix);
  if (options.group_size > 0) refuse_to_replace(prefix + ".groups.csv", prefix);
  std::deque<SampleFiles> samples;
  for (const std::string& own : prefixes) {
    for (const char* ending : {".bed", ".bim", ".fam", ".pheno.csv", ".covar.csv"})
      refuse_to_replace(own + ending, prefix);
    const auto start = [&](Index sample) { return options.individuals * sample / prefixes.size(); };
    samples.emplace_back(own, MarkerRange{start(samples.size()), start(samples.size() + 1)});
  }
  TextTable truth(prefix + ".truth.tsv");
  TextTable true_pairs(prefix + ".truth_pairs.tsv");

  const Simulation simulation =
      simulate(options, [&](const SimulatedMarker& marker, std::span<const std::uint8_t> codes) {
        for (SampleFiles& sample : samples) sample.add(marker, codes);
      });
  const std::span traits(simulation.traits);
  for (Index trait = 0; trait < traits.size(); ++trait) {
    Table qtl = truth_of(trait, traits[trait].qtl);
    if (options.visits > 0)
      qtl.columns[0] = {"term", Table::constant(trait == 0 ? "level" : "slope")};
    truth.append(qtl);
    true_pairs.append(truth_of(trait, traits[trait].pairs));
  }
  for (Index at = 0; at < samples.size(); ++at)
    samples[at].commit(options.studies == 0 ? traits : traits.subspan(at, 1), simulation);
  if (options.group_size > 0) {
    TextTable groups(prefix + ".groups.csv", ',');
    groups.append({options.markers,
                   {{"marker", numbered_cells("snp", std::identity{})},
                    {"group", numbered_cells(
                                  "group", [&](Index row) { return row / options.group_size; })}}});
    groups.commit();
  }
  if (options.pairs > 0) {
    true_pairs.commit();
  } else {
    std::filesystem::remove(true_pairs.file().path());
  }
  truth.commit();
}

}  // namespace winnow
