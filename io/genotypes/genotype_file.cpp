#include "io/genotypes/genotype_file.hpp"

#include <filesystem>

#include "engine/error.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

[[noreturn]] void refuse_format(const std::string& path, bool is_bgen) {
  const std::string stem = std::filesystem::path(path).replace_extension();
  const std::vector<std::string> source =
      is_bgen ? std::vector<std::string>{"--bgen", path, "ref-first", "--sample", stem + ".sample"}
              : std::vector<std::string>{"--pfile", stem};
  const std::string out = shell_text(std::array{stem});
  throw InputError(
      "{0} is a {1} file, which winnow does not read; convert it with `plink2 {2} --make-bed --out "
      "{3}`, and give --bfile {3}; or to keep dosages, with `plink2 {2} --export bcf vcf-dosage=DS "
      "--out {3}`",
      path, is_bgen ? "BGEN" : "pgen", shell_text(source), out);
}

std::unique_ptr<GenotypeFile> open_by_format(const InputOptions& options, Log& log) {
  using std::filesystem::exists;
  if (options.geno.empty()) {
    if (!exists(options.bfile + ".bed") && exists(options.bfile + ".pgen"))
      refuse_format(options.bfile + ".pgen", false);
    return open_plink(options.bfile);
  }
  const std::string start = first_bytes(options.geno, 100);
  if (start.starts_with("\x6c\x1b") && options.geno.ends_with(".bed"))
    return open_plink(options.geno);
  if (start.starts_with("\x6c\x1b") || options.geno.ends_with(".pgen"))
    refuse_format(options.geno, false);
  if ((start.find("bgen") == 16 && start[7] == 0) || options.geno.ends_with(".bgen"))
    refuse_format(options.geno, true);
  if (std::ranges::contains(std::array{".yaml", ".yml", ".json"},
                            std::filesystem::path(options.geno).extension())) {
    throw InputError(
        "{} seems to be a control file of R/qtl2; give the tables that it names as --geno, --map "
        "and --pheno, "
        "and its crosstype as --cross",
        options.geno);
  }
  if (start.starts_with("BCF\2")) return open_vcf(options, true, log);
  for (LineReader lines(options.geno); lines.next() && lines.text().starts_with('#');) {
    if (lines.text().starts_with("##fileformat=VCF") || lines.text().starts_with("#CHROM\tPOS"))
      return open_vcf(options, false, log);
  }
  return open_genotype_table(options, log);
}

}  // namespace

std::unique_ptr<GenotypeFile> open_genotypes(const InputOptions& options, Log& log) {
  if (options.bfile.empty() && options.geno.empty()) {
    throw InputError("no genotypes were named; give --bfile PREFIX or --geno FILE");
  }
  auto file = open_by_format(options, log);
  const Roster& roster = file->roster();
  if (roster.size() > kernels::max_rows) {
    throw InputError("{} has {}; the limit is {}, so split the file", roster.path,
                     count_of(roster.size(), "individual"), kernels::max_rows);
  }
  if (roster.size() == 0 || file->markers().size() == 0) {
    throw InputError("{} has no {}; check that it was written whole", file->files()[0].path,
                     roster.size() == 0 ? "individuals" : "markers");
  }
  roster.refuse_duplicates();
  log.line("{}: {} x {}, {}", file->files()[0].path, count_of(roster.size(), "individual"),
           count_of(file->markers().size(), "marker"),
           file->is_packed() ? "hard calls" : "real values");
  if (file->value_range().is_up_to_one()) {
    log.line(
        "Its values run from 0 to 1, so an effect is the difference between those two, and freq is "
        "half the share of 1");
  }
  if (!options.map.empty() && options.cross.empty() && !file->is_cross())
    log.line("Any missing call counts as its marker's mean; in a cross, --cross fills it better");
  const bool is_cross = options.cross.empty() ? file->is_cross() : options.cross != "none";
  return is_cross ? fill_cross(*file, options.cross, log) : std::move(file);
}

}  // namespace winnow
