#include "io/output/simulation_files.hpp"

#include <filesystem>

#include "engine/error.hpp"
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

Table by_individual(std::string_view stem, const std::vector<std::span<const double>>& columns) {
  Table table{columns[0].size(), {{"id", numbered_cells("ind", std::identity{})}}};
  for (const std::span values : columns) {
    table.columns.push_back({numbered(stem, table.columns.size() - 1), Table::of(values)});
  }
  return table;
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

}  // namespace

void write_simulation(const SimulationOptions& options, const std::string& prefix) {
  for (const char* ending : {".bed", ".bim", ".fam", ".pheno.csv", ".covar.csv"}) {
    if (std::filesystem::exists(prefix + ending) &&
        !std::filesystem::exists(prefix + ".truth.tsv")) {
      throw InputError("{}{} exists, and was not simulated; choose another --out", prefix, ending);
    }
  }
  PendingFile bed(prefix + ".bed");
  PendingFile bim(prefix + ".bim");
  PendingFile fam(prefix + ".fam");
  TextTable pheno(prefix + ".pheno.csv", ',');
  TextTable covar(prefix + ".covar.csv", ',');
  TextTable truth(prefix + ".truth.tsv");
  TextTable true_pairs(prefix + ".truth_pairs.tsv");

  for (Index individual = 0; individual < options.individuals; ++individual) {
    fam.write(fmt::format("{0} {0} 0 0 0 -9\n", numbered("ind", individual)));
  }
  bed.write(bed_magic);
  std::string column(bed_column_bytes(options.individuals), '\0');
  const Simulation simulation =
      simulate(options, [&](const SimulatedMarker& marker, std::span<const std::uint8_t> codes) {
        kernels::pack_bed_column(codes, reinterpret_cast<std::uint8_t*>(column.data()));
        bed.write(column);
        bim.write(fmt::format("{}\t{}\t0\t{}\tA\tG\n", marker.chromosome,
                              numbered("snp", marker.index), marker.position));
      });

  std::vector<std::span<const double>> traits;
  for (const SimulatedTrait& trait : simulation.traits) {
    truth.append(truth_of(traits.size(), trait.qtl));
    true_pairs.append(truth_of(traits.size(), trait.pairs));
    traits.emplace_back(trait.values);
  }
  pheno.append(by_individual("trait", traits));
  if (options.covariates > 0) {
    covar.append(
        by_individual("covariate", {simulation.covariates.begin(), simulation.covariates.end()}));
    covar.commit();
  }
  if (options.pairs > 0) {
    true_pairs.commit();
  } else {
    std::filesystem::remove(true_pairs.file().path());
  }
  for (PendingFile* file : {&bed, &bim, &fam}) file->commit();
  for (TextTable* table : {&pheno, &truth}) table->commit();
}

}  // namespace winnow
