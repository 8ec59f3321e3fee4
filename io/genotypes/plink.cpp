#include <filesystem>

#include "engine/error.hpp"
#include "io/bed_format.hpp"
#include "io/genotypes/bed_columns.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

/// Calls `use` on the six words of each line.
template <class Use>
InputFile read_six_columns(const std::string& path, std::string_view role, std::string_view meaning,
                           Use use) {
  LineReader lines(path);
  std::vector<std::string_view> words;
  bool empty = true;
  for (; lines.next(); empty = false) {
    split_words(lines.text(), words);
    if (words.size() != 6) {
      throw InputError("{}: found {} where a {} file has 6 ({}); correct the line", lines.place(),
                       count_of(words.size(), "field"), role, meaning);
    }
    use(words, lines);
  }
  if (empty) throw InputError("{}: the file is empty; write the PLINK files again", path);
  return {std::string(role), path, lines.checksum()};
}

class PlinkFiles final : public GenotypeFile {
 public:
  explicit PlinkFiles(const std::string& prefix)
      : prefix_(prefix), bed_path_(prefix + ".bed"), bed_(bed_path_) {
    check_magic();
    files_ = {{"bed", bed_path_, 0}, read_bim(), read_fam()};
    check_size();
  }

  Index value_bits() const override { return 2; }

  LoadedColumns load(const GenotypeSelection& selection, Index threads) const override {
    return load_bed_columns(bed_, bed_magic.size(), roster_.size(), selection, threads);
  }

 private:
  Index column_bytes() const { return bed_column_bytes(roster_.size()); }

  void check_magic() const {
    std::string magic(std::min(bed_magic.size(), bed_.size()), '\0');
    bed_.read(0, std::as_writable_bytes(std::span(magic)));
    if (magic == bed_magic) return;
    throw InputError(
        "{}: its first bytes are not those of a marker-major PLINK bed file; write it again with "
        "plink --make-bed",
        bed_path_);
  }

  InputFile read_bim() {
    InputFile bim = read_six_columns(
        prefix_ + ".bim", "bim", "chromosome, name, cM, position, two alleles",
        [&](const auto& words, const LineReader& lines) {
          const auto position = parse_number(words[3]);
          if (!position) {
            throw InputError(
                "{}: the position {} is not a number; correct it, and leave out any "
                "header",
                lines.place(), in_quotes(words[3]));
          }
          markers_.add({words[1], words[0], *position, words[4], words[5]});
          markers_.note_centimorgans(words[2]);
        });
    markers_.settle_positions();
    return bim;
  }

  InputFile read_fam() {
    roster_ = {prefix_ + ".fam", true, {}};
    std::vector<std::string> trait;
    InputFile fam =
        read_six_columns(roster_.path, "fam", "family, id, father, mother, sex, trait",
                         [&](const auto& words, const LineReader& lines) {
                           roster_.individuals.push_back(
                               {std::string(words[0]), std::string(words[1]), lines.number()});
                           trait.emplace_back(words[5]);
                         });
    roster_.take_plink_trait(std::move(trait));
    return fam;
  }

  void check_size() const {
    const Index found = bed_.size() - bed_magic.size();
    const Index expected = markers_.size() * column_bytes();
    if (found == expected) return;
    if (found % column_bytes() == 0) {
      throw InputError(
          "{}.bim lists {}, but {} holds {} for the {} of the fam file; the bim has the wrong "
          "length or the bed is truncated, so copy or write the three files again together",
          prefix_, count_of(markers_.size(), "marker"), bed_path_, found / column_bytes(),
          count_of(roster_.size(), "individual"));
    }
    throw InputError(
        "{} has {}, but {} (bim) of {} (fam) need {}; the bed is {} or belongs to other files, so "
        "copy or write the three files again together",
        bed_path_, count_of(found + bed_magic.size(), "byte"), count_of(markers_.size(), "marker"),
        count_of(roster_.size(), "individual"), count_of(expected + bed_magic.size(), "byte"),
        found < expected ? "truncated" : "too long");
  }

  std::string prefix_;
  std::string bed_path_;
  DiskFile bed_;
};

}  // namespace

std::unique_ptr<GenotypeFile> open_plink(const std::string& prefix) {
  const bool names_the_bed = prefix.ends_with(".bed") && !std::filesystem::exists(prefix + ".bed");
  return std::make_unique<PlinkFiles>(prefix.substr(0, prefix.size() - (names_the_bed ? 4 : 0)));
}

}  // namespace winnow
