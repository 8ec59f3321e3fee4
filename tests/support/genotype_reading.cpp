#include "tests/support/genotype_reading.hpp"

#include <filesystem>

#include <unistd.h>

#include "engine/error.hpp"
#include "engine/indices.hpp"
#include "io/genotypes/genotype_file.hpp"

namespace winnow::test {

std::span<const std::string_view> sample_genotype_files() {
  static constexpr auto samples = std::to_array<std::string_view>(
      {"0id,a,b,c\nx,0,1,2\ny,NA,2,0\nz,1,,-9\n", "0id;a;b\nx;0,5;1\ny;-0,1;1,25\n",
       "0id a b\nx A/C GG\ny AT/AT N\nz R --\n",
       "0FID IID PAT MAT SEX PHENOTYPE a_A b_C(/T)\nf x 0 0 1 2 0 1\nf y 0 0 2 1 NA 2\n",
       "0rs#\talleles\tchrom\tpos\tx\ty\na\t+/-\t1\t5\t++\t+-\nb\tA/C\t1\t9\tAC\tNN\n",
       "0a, A, C, 0, 1.5, NA\nb, G, T, 2, 0, 1\n",
       "0id,y,sex,a,b,c\n,,,1,1,X\n,,,0,12,3\nx,1,m,A,-,B\ny,2,f,H,D,-\nz,3,f,B,B,H\n",
       "0y,,,1,2\nid,,,x,y\na,1,0,A,H\nb,1,20,-,A\n",
       "0##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tx\ty\n1\t5\t."
       "\tA\tC\t.\t.\t.\tGT\t0/1\t./.\n"
       "1\t9\tb\tA\tC,G\t.\t.\t.\tGT:DS\t0|2:0,1\t1\n2\t1\tc\tA\tT\t.\t.\t.\tGT:DP\t1/1:3\t0/0:9\n",
       "1f x 0 0 1 2 A A C G\nf y 0 0 2 1 0 0 G G\n", "2marker,chr,pos\na,1,5\nb,X,NA\n",
       "2 1 a 0 5\n1 b 0 9\n", "3id,a,b\nx,0,NA\ny,1,1\nz,2,2\n"});
  return samples;
}

bool read_genotypes(std::string_view bytes) {
  if (bytes.empty()) return false;
  const auto folder =
      std::filesystem::temp_directory_path() / fmt::format("winnow-reading-{}", getpid());
  std::filesystem::create_directory(folder);
  const std::shared_ptr<void> clean_up(
      nullptr, [&](void* /*none*/) { std::filesystem::remove_all(folder); });
  const auto write = [&](const char* name, std::string_view text) -> std::string {
    std::ofstream(folder / name, std::ios::binary) << text;
    return folder / name;
  };
  const unsigned kind = static_cast<unsigned char>(bytes[0]) % 4;
  InputOptions options;
  options.geno =
      write(kind == 1 ? "geno.ped" : "geno", kind == 2 ? "id,a,b\nx,0,1\n" : bytes.substr(1));
  if (kind == 1 || kind == 2)
    options.map = write("map", kind == 2 ? bytes.substr(1) : "1 a 0 5\n1 b 0 9\n");
  if (kind == 3) options.cross = "f2";
  try {
    Log log(false);
    const auto file = open_genotypes(options, log);
    std::vector<Index> numbers =
        indices_below(std::max(file->roster().size(), file->markers().size()));
    const std::span markers = std::span(numbers).first(file->markers().size());
    return file->load({std::span(numbers).first(file->roster().size()), markers,
                       Shard(markers.size())},
                      1)
               .columns->rows() > 0;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace winnow::test
