#include "io/input/dataset.hpp"

#include "engine/error.hpp"
#include "io/input/filters.hpp"
#include "io/text/strings.hpp"
#include "kernels/packed.hpp"

namespace winnow {
namespace {

std::unique_ptr<GenotypeFile> open_genotypes(const InputOptions& options, Log& log) {
  if (options.bfile.empty() && options.geno.empty()) {
    throw InputError("no genotypes were named; give --bfile PREFIX or --geno FILE");
  }
  auto file = options.geno.empty() ? open_plink(options.bfile)
                                   : open_genotype_table(options.geno, options.map,
                                                         MissingCodes(options.missing_calls), log);
  const Roster& roster = file->roster();
  if (roster.size() > kernels::max_rows) {
    throw InputError("{} has {}; the limit is {}, so split the file", roster.path,
                     count_of(roster.size(), "individual"), kernels::max_rows);
  }
  roster.refuse_duplicates();
  log.line("{}: {} x {}, {}", file->files()[0].path, count_of(roster.size(), "individual"),
           count_of(file->markers().size(), "marker"),
           file->is_packed() ? "hard calls" : "real values");
  return file;
}

}  // namespace

Dataset::Dataset(const InputOptions& options, Log& log)
    : genotypes_(open_genotypes(options, log)),
      files_(genotypes_->files()),
      map_order_(markers(), filter_markers(markers(), options, files_, log)),
      records_(options, genotypes_->roster(),
               filter_individuals(genotypes_->roster(), options, files_, log), files_, log) {}

Index Dataset::genotype_bytes() const {
  const Index values = padded_rows(records_.individuals().size()) * map_order_.file_indices.size();
  return genotypes_->is_packed() ? values / 4 : values * sizeof(double);
}

Genotypes Dataset::load_genotypes(const Teams& teams, Index threads) {
  const Shard shard(map_order_.file_indices.size(), teams.own());
  LoadedColumns loaded;
  teams.world().agree_on([&] {
    loaded = genotypes_->load({records_.individuals(), map_order_.file_indices, shard}, threads);
  });
  files_[0].checksum += teams.own().sum(loaded.checksum_part);
  return {shard, std::move(loaded.columns), map_order_.chromosome_starts};
}

}  // namespace winnow
