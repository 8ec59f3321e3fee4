#include <set>

#include "engine/data/cross.hpp"
#include "engine/error.hpp"
#include "engine/indices.hpp"
#include "io/genotypes/converted_genotypes.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

constexpr Index most_calls_in_a_cross = 500'000'000;

Cross cross_named(const std::string& name) {
  if (name == "bc" || name == "backcross") return Cross::backcross;
  if (name == "dh") return Cross::doubled_haploid;
  if (name == "f2") return Cross::f2;
  return name == "risib" ? Cross::sibling_mated : Cross::selfed;
}

class FilledCross final : public ConvertedGenotypes {
 public:
  FilledCross(const GenotypeFile& file, std::string cross, Log& log)
      : everybody_(indices_below(file.roster().size())) {
    roster_ = file.roster();
    files_ = file.files();
    value_range_ = file.value_range();
    const MarkerTable& markers = file.markers();
    std::vector<Index> all = indices_below(markers.size());
    const LoadedColumns loaded = file.load({everybody_, all, Shard(all.size())}, 1);
    files_[0].checksum += loaded.checksum_part;
    values_.assign(all.size(), std::vector<double>(padded_rows(roster_.size())));
    for (const Index marker : all) {
      loaded.columns->expand(marker, values_[marker].data());
      values_[marker].resize(roster_.size());
    }

    if (cross.empty()) cross = likeliest_cross(markers);
    filled_cross_ = cross;
    const MapOrder order(markers, all);
    const bool has_distances = is_in_centimorgans(markers, order);
    Index filled = 0;
    for (Index at = 0; at + 1 < order.chromosome_starts.size(); ++at) {
      filled += fill(cross_named(cross), markers,
                     {&order.file_indices[order.chromosome_starts[at]],
                      order.chromosome_starts[at + 1] - order.chromosome_starts[at]},
                     has_distances);
    }
    log.line("{}: --cross {}; {} filled from flanking markers, {}", files_[0].path, cross,
             count_of(filled, "missing call"),
             has_distances ? "with positions in cM"
                           : "whose distances are told from the calls, as positions are not in cM");
    for (const Index marker : all) add_values(markers[marker], values_[marker]);
    values_ = {};
    finish("", log);
  }

 private:
  static bool is_x(const Marker& marker) { return plain_chromosome(marker.chromosome) == "x"; }

  std::string likeliest_cross(const MarkerTable& markers) const {
    std::array<Index, 3> counts{};
    for (Index marker = 0; marker < markers.size(); ++marker) {
      for (Index copies = 0; copies < counts.size() && !is_x(markers[marker]); ++copies)
        counts[copies] += std::ranges::count(values_[marker], static_cast<double>(copies));
    }
    if (20 * std::min(counts[0], counts[2]) <= counts[1]) return "bc";
    return 3 * counts[1] > counts[0] + counts[2] ? "f2" : "riself";
  }

  static bool is_in_centimorgans(const MarkerTable& markers, const MapOrder& order) {
    double longest = 0;
    for (Index at = 0; at + 1 < order.chromosome_starts.size(); ++at) {
      const double length =
          markers[order.file_indices[order.chromosome_starts[at + 1] - 1]].position -
          markers[order.file_indices[order.chromosome_starts[at]]].position;
      if (std::isnan(length)) return false;
      longest = std::max(longest, length);
    }
    return longest > 5 && longest < 1000;
  }

  /// On X, each sex and direction of the cross has two classes of its own.
  std::map<std::string, std::vector<Index>> kinds_on_x() const {
    std::map<std::string, std::vector<Index>> kinds;
    for (const Index individual : everybody_) {
      std::string kind;
      for (const auto& [name, cells] : roster_.columns) {
        if (lower_case(name) == "sex" || lower_case(name) == "pgm")
          kind += lower_case(cells[individual]).substr(0, 1) + ' ';
      }
      kinds[kind].push_back(individual);
    }
    return kinds;
  }

  Index fill(Cross cross, const MarkerTable& markers, std::span<const Index> own,
             bool has_distances) {
    std::vector<std::span<double>> columns;
    std::vector<double> positions;
    for (const Index marker : own) {
      columns.emplace_back(values_[marker]);
      if (has_distances) positions.push_back(markers[marker].position);
    }
    if (!is_x(markers[own[0]])) return fill_from_flanks({cross, columns, positions, everybody_});
    Index filled = 0;
    for (const auto& [kind, individuals] : kinds_on_x()) {
      std::set<double> classes;
      for (const std::span<double> column : columns) {
        for (const Index individual : individuals) {
          if (column[individual] == std::floor(column[individual]))
            classes.insert(column[individual]);
        }
      }
      filled +=
          fill_from_flanks({cross == Cross::f2 && classes.size() < 3 ? Cross::backcross : cross,
                            columns, positions, individuals});
    }
    return filled;
  }

  std::vector<Index> everybody_;
  std::vector<std::vector<double>> values_;  ///< by marker, while it is filled
};

}  // namespace

std::unique_ptr<GenotypeFile> fill_cross(const GenotypeFile& file, std::string cross, Log& log) {
  if (file.roster().size() * file.markers().size() > most_calls_in_a_cross) {
    throw InputError(
        "{} has more than {}, the limit for filling a cross; thin its markers, or give --cross "
        "none",
        file.files()[0].path, count_of(most_calls_in_a_cross, "call"));
  }
  return std::make_unique<FilledCross>(file, std::move(cross), log);
}

}  // namespace winnow
