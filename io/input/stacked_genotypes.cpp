
#include "engine/data/dense_columns.hpp"
#include "engine/data/packed_columns.hpp"
#include "engine/error.hpp"
#include "engine/indices.hpp"
#include "engine/parallel/threads.hpp"
#include "io/input/marker_alignment.hpp"
#include "io/input/studies.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

std::pair<double, double> sum_and_count(std::span<const double> calls) {
  double sum = 0;
  double count = 0;
  for (const double call : calls) {
    sum += std::isnan(call) ? 0 : call;
    count += std::isnan(call) ? 0 : 1;
  }
  return {sum, count};
}

/// A missing call would count as the mean of all studies, and so turn calls that only cases lack
/// into a signal. It gets its study's mean instead. Hard calls cannot hold that, so each takes the
/// nearest of 0, 1, 2 and the common mean, and hands its error on to the next.
void fill_gaps(std::span<double> calls, double common_mean, bool are_hard) {
  const auto [sum, count] = sum_and_count(calls);
  double owed = 0;
  for (double& call : calls) {
    if (!std::isnan(call) || count == 0) continue;
    owed += sum / count;
    const double nearest = are_hard ? std::clamp(std::round(owed), 0.0, 2.0) : owed;
    if (std::abs(owed - nearest) <= std::abs(owed - common_mean)) call = nearest;
    owed -= std::isnan(call) ? common_mean : call;
  }
}

class StackedGenotypes final : public GenotypeFile {
 public:
  StackedGenotypes(std::span<const Study> studies, double least_overlap, Log& log)
      : studies_(studies) {
    value_range_ = studies[0].genotypes->value_range();
    for (const Study& study : studies) {
      add_markers(study, least_overlap, log);
      for (InputFile file : study.genotypes->files()) {
        file.role = fmt::format("study{}_{}", sources_.size(), file.role);
        files_.push_back(std::move(file));
      }
      const auto [least, most] = study.genotypes->value_range();
      value_range_ = {std::min(value_range_.least, least), std::max(value_range_.most, most)};
    }
    for (auto& own : sources_) own.resize(markers_.size());
    list_individuals();
  }

  Index value_bits() const override {
    return std::ranges::all_of(studies_,
                               [](const Study& study) { return study.genotypes->is_packed(); })
               ? 2
               : 64;
  }

  LoadedColumns load(const GenotypeSelection& selection, Index threads) const override {
    const Index rows = selection.individuals.size();
    const Index slots = selection.shard.slots();
    if (!is_packed()) {
      SharedArray<double> values(slots * padded_rows(rows), {});
      const std::uint64_t part =
          read(selection, threads, [&](Index slot, std::span<const double> column) {
            std::ranges::copy(column, values.data() + slot * padded_rows(rows));
          });
      return {dense_columns(rows, std::move(values)), part};
    }
    TileMatrix matrix(SampleShard(rows), slots);
    const std::uint64_t part =
        read(selection, threads, [&](Index slot, std::span<const double> column) {
          kernels::AlignedVector<kernels::Tile> tiles(matrix.column_tiles(), kernels::Tile{});
          kernels::pack_calls(column, tiles.data());
          matrix.set_column(slot, tiles.data());
        });
    return {std::make_unique<PackedColumns>(std::move(matrix), selection.use, threads), part};
  }

 private:
  /// One study's share of some slots.
  struct Part {
    Index first_row = 0;
    Index rows = 0;
    std::unique_ptr<Columns> columns{};
    std::vector<MarkerAlignment::Match> places{};  ///< of each slot, among those columns
  };

  void add_markers(const Study& study, double least_overlap, Log& log) {
    const MarkerTable& own = study.genotypes->markers();
    const MarkerAlignment alignment(markers_, indices_below(markers_.size()), own,
                                    indices_below(own.size()));
    const Index shared = alignment.by_id + alignment.by_position;
    if (!sources_.empty()) {
      log.line(
          "Study {}: of its {}, {} match an earlier study's by id and {} by position; {} count the "
          "other allele{}{}",
          study.name, count_of(own.size(), "marker"), alignment.by_id, alignment.by_position,
          alignment.swapped,
          alignment.with_other_alleles == 0
              ? ""
              : fmt::format("; WARNING: {} stay apart, as their alleles differ, so check the "
                            "strands of A/T and C/G markers",
                            alignment.with_other_alleles),
          alignment.without_alleles == 0
              ? ""
              : fmt::format("; {} name no alleles, and are taken to count the same one",
                            alignment.without_alleles));
      if (static_cast<double>(shared) <
          std::max(1.0,
                   least_overlap * static_cast<double>(std::min(own.size(), markers_.size())))) {
        throw InputError(
            "{} shares only {} with the studies before {}: it has names such as {}, where they "
            "have {}; check that names or positions, and alleles, are written alike, or lower "
            "--min-overlap",
            study.genotypes->files()[0].path, count_of(shared, "marker"), in_quotes(study.name),
            in_quotes(own[0].name), in_quotes(markers_[0].name));
      }
    }
    std::vector<bool> is_known(own.size());
    for (const MarkerAlignment::Match& match : sources_.emplace_back(alignment.matches)) {
      if (match.marker != MarkerAlignment::absent) is_known[match.marker] = true;
    }
    for (Index marker = 0; marker < own.size(); ++marker) {
      if (is_known[marker]) continue;
      markers_.add(own[marker]);
      sources_.back().push_back({marker, false});
    }
  }

  /// Where studies use the same ids, the study's name stands for the family.
  void list_individuals() {
    roster_.path = "the studies' genotypes";
    for (const Study& study : studies_) {
      std::ranges::copy(study.genotypes->roster().individuals,
                        std::back_inserter(roster_.individuals));
    }
    if (roster_.size() > kernels::max_rows) {
      throw InputError("the studies have {} in all; the limit is {}, so leave some out",
                       count_of(roster_.size(), "individual"), kernels::max_rows);
    }
    roster_.has_families = roster_.repeats_ids();
    for (const Study& study : studies_.first(roster_.has_families ? studies_.size() : 0)) {
      const Roster& own = study.genotypes->roster();
      const bool needs_family = own.repeats_ids();
      for (Individual& one : std::span(roster_.individuals).subspan(study.first, own.size()))
        one.family = needs_family ? study.name + ':' + one.family : study.name;
    }
  }

  Part load_part(Index index, const GenotypeSelection& selection, MarkerRange slots, Index threads,
                 std::uint64_t& checksum_part) const {
    const Study& study = studies_[index];
    Part part{static_cast<Index>(std::ranges::lower_bound(selection.individuals, study.first) -
                                 selection.individuals.begin())};
    std::vector<Index> individuals;
    for (const Index individual : selection.individuals.subspan(part.first_row)) {
      if (individual - study.first < study.genotypes->roster().size())
        individuals.push_back(individual - study.first);
    }
    std::vector<Index> markers;
    for (Index slot = slots.first; slot < slots.last; ++slot) {
      MarkerAlignment::Match& place = part.places.emplace_back(
          sources_[index][selection.markers[selection.shard.marker(slot)]]);
      if (place.marker != MarkerAlignment::absent)
        markers.push_back(std::exchange(place.marker, markers.size()));
    }
    if (individuals.empty() || markers.empty()) return part;
    LoadedColumns loaded = study.genotypes->load(
        {individuals, markers, Shard(markers.size()), selection.use}, threads);
    checksum_part += (2 * index + 1) * loaded.checksum_part;
    part.rows = individuals.size();
    part.columns = std::move(loaded.columns);
    return part;
  }

  void fill_studies(std::span<const Part> parts, std::span<double> column) const {
    if (std::ranges::none_of(column, [](double call) { return std::isnan(call); })) return;
    const auto [sum, count] = sum_and_count(column);
    for (const Part& part : parts)
      fill_gaps(column.subspan(part.first_row, part.rows), sum / count, is_packed());
  }

  static void stack(std::span<const Part> parts, Index at, std::span<double> own,
                    std::span<double> column) {
    for (const Part& part : parts) {
      const auto [marker, is_swapped] = part.places[at];
      if (!part.columns || marker == MarkerAlignment::absent) continue;
      part.columns->expand(marker, own.data());
      std::transform(own.data(), own.data() + part.rows, &column[part.first_row],
                     [is_swapped](double value) { return is_swapped ? 2 - value : value; });
    }
  }

  /// Calls `store` from several threads, with each slot's padded values. Returns the checksum's
  /// part.
  template <class Store>
  std::uint64_t read(const GenotypeSelection& selection, Index threads, Store store) const {
    const Index rows = selection.individuals.size();
    const Index slots = selection.shard.slots();
    const Index batch = divide_up(Index{32} << 20, rows);
    std::uint64_t checksum_part = 0;
    for (Index start = 0; start < slots; start += batch) {
      const MarkerRange range{start, std::min(start + batch, slots)};
      std::vector<Part> parts;
      while (parts.size() < studies_.size())
        parts.push_back(load_part(parts.size(), selection, range, threads, checksum_part));
      split_over_threads(range.size(), threads, [&](Index first, Index last) {
        std::vector<double> column(padded_rows(rows));
        std::vector<double> own(column.size());
        for (Index at = first; at < last; ++at) {
          std::fill_n(column.begin(), rows, NAN);
          stack(parts, at, own, column);
          if (selection.use == ColumnUse::fitting && parts.size() > 1)
            fill_studies(parts, std::span(column).first(rows));
          store(start + at, column);
        }
      });
    }
    return checksum_part;
  }

  std::span<const Study> studies_;
  std::vector<std::vector<MarkerAlignment::Match>> sources_;  ///< by study, then marker
};

}  // namespace

std::unique_ptr<GenotypeFile> stack_genotypes(std::span<const Study> studies, double least_overlap,
                                              Log& log) {
  return std::make_unique<StackedGenotypes>(studies, least_overlap, log);
}

}  // namespace winnow
