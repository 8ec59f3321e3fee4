#include <atomic>
#include <filesystem>

#include "engine/data/packed_columns.hpp"
#include "engine/error.hpp"
#include "engine/parallel/threads.hpp"
#include "io/bed_format.hpp"
#include "io/input/genotype_file.hpp"
#include "io/text/strings.hpp"
#include "kernels/bed_repacker.hpp"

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
  explicit PlinkFiles(const std::string& prefix) : prefix_(prefix), bed_path_(prefix + ".bed") {
    check_magic();
    files_ = {{"bed", bed_path_, 0}, read_bim(), read_fam()};
    check_size();
  }

  bool is_packed() const override { return true; }
  bool is_by_marker() const override { return true; }

  LoadedColumns load(const GenotypeSelection& selection, Index threads) const override {
    const Index rows = selection.individuals.size();
    const Index slots = selection.shard.slots();
    const kernels::BedRepacker repacker(selection.individuals);
    TileMatrix matrix(rows, slots);
    std::atomic<std::uint64_t> checksum_part = 0;
    split_over_threads(slots, threads, [&](Index first, Index last) {
      const auto in_file = [&](Index slot) {
        return selection.markers[selection.shard.marker(slot)];
      };
      std::ifstream bed;
      bed.rdbuf()->pubsetbuf(nullptr, 0);  // a buffer would read into other ranks' blocks
      bed.open(bed_path_, std::ios::binary);
      std::vector<std::uint8_t> bytes(Shard::block_size * column_bytes() + sizeof(std::uint64_t));
      kernels::AlignedVector<kernels::Tile> tiles(matrix.column_tiles());
      for (Index slot = first; slot < last;) {
        Index count = 1;
        while (count < Shard::block_size && slot + count < last &&
               in_file(slot + count) == in_file(slot) + count) {
          ++count;
        }
        read_columns(bed, in_file(slot), count, bytes.data());
        for (Index at = 0; at < count; ++at, ++slot) {
          const std::span column(&bytes[at * column_bytes()], column_bytes());
          if (selection.use == ColumnUse::fitting)
            checksum_part += checksum(std::as_bytes(column), in_file(slot));
          repacker.repack(column.data(), tiles.data());
          matrix.set_column(slot, tiles.data());
        }
      }
    });
    return {std::make_unique<PackedColumns>(std::move(matrix), selection.use, threads),
            checksum_part};
  }

 private:
  Index column_bytes() const { return bed_column_bytes(roster_.size()); }

  void read_columns(std::ifstream& bed, Index first, Index count, std::uint8_t* bytes) const {
    bed.seekg(static_cast<std::streamoff>(bed_magic.size() + first * column_bytes()));
    if (!bed.read(reinterpret_cast<char*>(bytes),
                  static_cast<std::streamsize>(count * column_bytes()))) {
      throw InputError(
          "{}: cannot read marker {}; check the disk, and that nothing is writing to "
          "the file",
          bed_path_, first + 1);
    }
  }

  void check_magic() const {
    std::string magic(bed_magic.size(), '\0');
    open_for_reading(bed_path_).read(magic.data(), std::ssize(magic));
    if (magic == bed_magic) return;
    throw InputError(
        "{}: its first bytes are not those of a marker-major PLINK bed file; write it again with "
        "plink --make-bed",
        bed_path_);
  }

  InputFile read_bim() {
    return read_six_columns(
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
        });
  }

  InputFile read_fam() {
    roster_ = {prefix_ + ".fam", true, {}};
    return read_six_columns(roster_.path, "fam", "family, id, father, mother, sex, trait",
                            [&](const auto& words, const LineReader& lines) {
                              roster_.individuals.push_back(
                                  {std::string(words[0]), std::string(words[1]), lines.number()});
                            });
  }

  void check_size() const {
    const Index found = std::filesystem::file_size(bed_path_) - bed_magic.size();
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
};

}  // namespace

std::unique_ptr<GenotypeFile> open_plink(const std::string& prefix) {
  const bool names_the_bed = prefix.ends_with(".bed") && !std::filesystem::exists(prefix + ".bed");
  return std::make_unique<PlinkFiles>(prefix.substr(0, prefix.size() - (names_the_bed ? 4 : 0)));
}

}  // namespace winnow
