#include "io/input/genotype_file.hpp"

#include "engine/error.hpp"
#include "io/text/strings.hpp"

namespace winnow {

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

}  // namespace winnow
