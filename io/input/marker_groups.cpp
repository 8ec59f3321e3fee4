#include "io/input/marker_groups.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "engine/error.hpp"
#include "engine/parallel/shard.hpp"
#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"
#include "io/text/table_reader.hpp"

namespace winnow {
namespace {

/// The group that a source gives each marker in map order; empty for none.
using Labels = std::vector<std::string>;

class GroupTable {
 public:
  GroupTable(const std::string& path, const MarkerTable& markers, const MapOrder& order, Log& log)
      : markers_(markers),
        order_(order),
        log_(log),
        by_name_(index_names()),
        table_(path, [this](const auto& first) { return names_if_headless(first); }),
        labels_(order.file_indices.size()) {
    const auto start = column_like({"start", "begin", "from"});
    const auto end = column_like({"end", "stop", "to"});
    if (start && end) {
      read_intervals(*start, *end);
    } else {
      read_members();
    }
  }

  std::uint64_t checksum() const { return table_.checksum(); }
  Labels labels() && { return std::move(labels_); }

 private:
  Marker marker(Index index) const { return markers_[order_.file_indices[index]]; }

  std::unordered_multimap<std::string, Index> index_names() const {
    std::unordered_multimap<std::string, Index> all(order_.file_indices.size());
    for (Index index = 0; index < order_.file_indices.size(); ++index)
      all.emplace(lower_case(marker(index).name), index);
    return all;
  }

  /// Letter case counts only where it tells two markers apart.
  std::vector<Index> find(std::string_view name) const {
    std::vector<Index> found;
    for (auto [at, last] = by_name_.equal_range(lower_case(name)); at != last; ++at)
      found.push_back(at->second);
    if (found.size() > 1)
      std::erase_if(found, [&](Index index) { return marker(index).name != name; });
    return found;
  }

  /// Intervals come as in BED files and PLINK's gene lists, or with the name first as in MAGMA's.
  std::optional<std::vector<std::string>> names_if_headless(
      const TableReader::Fields& first) const {
    const auto is_number = [&](Index at) { return at < first.size() && parse_number(first[at]); };
    std::vector<std::string> names;
    if (!find(first[0]).empty()) {
      names = {"marker", "group"};
    } else if (is_number(2) && is_number(3) &&
               (is_chromosome(first[1]) || !is_chromosome(first[0]))) {
      names = {"group", "chr", "start", "end"};
    } else if (is_number(1) && is_number(2)) {
      names = {"chr", "start", "end", "group"};
    } else if (first.size() > 1 && !find(first[1]).empty()) {
      names = {"group", "marker"};
    } else {
      return {};
    }
    names.resize(first.size());
    return names;
  }

  /// The first word that a column's name is, or else has in it, as in "Gene start (bp)" or "txEnd".
  std::optional<Index> column_like(std::initializer_list<std::string_view> words) const {
    const std::vector<std::string>& header = table_.header();
    for (const std::string_view word : words) {
      if (const auto column = table_.find_column({word})) return column;
    }
    for (const std::string_view word : words) {
      const auto found = std::ranges::find_if(header, [&](const std::string& name) {
        const std::string lower = lower_case(name);
        const Index at = lower.find(word);
        return word.size() > 2 && at != std::string::npos &&
               (at == 0 || std::isalpha(static_cast<unsigned char>(name[at - 1])) == 0 ||
                name[at] != lower[at]);
      });
      if (found != header.end()) return found - header.begin();
    }
    return {};
  }

  bool is_chromosome(std::string_view name) const {
    return std::ranges::any_of(
        std::span(order_.chromosome_starts).first(order_.chromosome_starts.size() - 1),
        [&](Index first) {
          return plain_chromosome(marker(first).chromosome) == plain_chromosome(name);
        });
  }

  std::optional<Index> group_column() const {
    return column_like({"group", "gene name", "gene_name", "symbol", "gene", "name2", "set",
                        "region", "block", "pathway"});
  }

  void read_members() {
    struct Row {
      Index line;
      std::vector<std::string> cells;
    };
    std::vector<Row> rows;
    std::vector<Index> known(table_.header().size());
    while (table_.next()) {
      rows.push_back({table_.line(), {table_.fields().begin(), table_.fields().end()}});
      for (Index column = 0; column < known.size(); ++column)
        known[column] += by_name_.contains(lower_case(table_.fields()[column])) ? 1 : 0;
    }
    const Index names = table_.find_column({"marker", "snp", "rs", "rsid", "variant"})
                            .value_or(std::ranges::max_element(known) - known.begin());
    const auto groups = known.size() == 2 ? 1 - names : group_column();
    if (!groups || groups == names) refuse_columns();
    if (known[names] == 0) {
      throw InputError(
          "{} names no known marker: it has {} where the genotypes have names such as {}; give a "
          "table of marker and group with those names",
          table_.path(), rows.empty() ? "no rows" : in_quotes(rows[0].cells[names]),
          in_quotes(marker(0).name));
    }
    std::vector<Index> line_of(labels_.size());
    for (const auto& [line, cells] : rows) {
      if (is_missing(cells[*groups])) continue;
      for (const Index index : find(cells[names])) {
        if (line_of[index] > 0 && labels_[index] != cells[*groups]) {
          throw InputError(
              "{}:{}: marker {} is in group {}, and on line {} in {}; groups must not overlap, so "
              "keep one of the rows",
              table_.path(), line, in_quotes(cells[names]), in_quotes(cells[*groups]),
              line_of[index], in_quotes(labels_[index]));
        }
        labels_[index] = cells[*groups];
        line_of[index] = line;
      }
    }
    if (known[names] < rows.size()) {
      log_.line("{}: skipped {} whose marker is not in use", table_.path(),
                count_of(rows.size() - known[names], "row"));
    }
  }

  [[noreturn]] void refuse_columns() const {
    throw InputError(
        "{}: groups need a header with the columns marker and group, or gene, chr, start and end, "
        "but it starts with {}; add or change the header",
        table_.path(), some_of(table_.header()));
  }

  double position(Index column, ThousandsWatch& thousands) const {
    std::string text(table_.fields()[column]);
    if (std::ranges::count(text, ',') > 1)
      std::erase(text, ',');  // which can only separate thousands
    const auto number = parse_number(text);
    if (!number)
      throw InputError("{}: the position {} is not a number; correct it, or drop the row",
                       table_.place(), in_quotes(text));
    thousands.observe(text, [this] { return table_.place(); });
    return *number;
  }

  void read_intervals(Index start_column, Index end_column) {
    const auto chromosome =
        column_like({"chr", "chrom", "chromosome", "lg", "seqname", "scaffold"});
    auto name = group_column();
    if (!name || name == start_column) name = table_.find_column({"name", "id"});
    if (!chromosome) refuse_columns();
    std::unordered_multimap<std::string, MarkerRange> chromosomes;
    for (Index at = 0; at + 1 < order_.chromosome_starts.size(); ++at) {
      const MarkerRange range{order_.chromosome_starts[at], order_.chromosome_starts[at + 1]};
      chromosomes.emplace(plain_chromosome(marker(range.first).chromosome), range);
    }
    distances_.assign(labels_.size(), INFINITY);
    is_contested_.resize(labels_.size());
    ThousandsWatch thousands(table_.separator());
    Index intervals = 0;
    std::vector<std::string> empty;
    while (table_.next()) {
      // A BED file counts from 0, and leaves out its end.
      const double start =
          position(start_column, thousands) + (lower_case(table_.path()).ends_with(".bed") ? 1 : 0);
      const double end = position(end_column, thousands);
      if (end < start)
        throw InputError("{}: the interval ends before it starts; swap the two positions",
                         table_.place());
      const std::string label =
          name ? std::string(table_.fields()[*name])
               : fmt::format("{}:{}-{}", table_.fields()[*chromosome], start, end);
      bool is_empty = true;
      for (auto [at, last] =
               chromosomes.equal_range(plain_chromosome(table_.fields()[*chromosome]));
           at != last && !is_missing(label); ++at) {
        is_empty = !claim(within(at->second, start, end), (start + end) / 2, label) && is_empty;
      }
      ++intervals;
      if (is_empty) empty.push_back(label);
    }
    thousands.check();
    if (std::ranges::all_of(labels_, &std::string::empty)) {
      throw InputError(
          "{}: its intervals hold no known marker, of which the first is at {} on chromosome {}; "
          "write chromosomes and positions alike",
          table_.path(), marker(0).position, in_quotes(marker(0).chromosome));
    }
    if (!empty.empty()) {
      log_.line(
          "{}: no marker lies in {} of {} ({}); if that is a surprise, check the genome build",
          table_.path(), empty.size(), count_of(intervals, "interval"), some_of(empty));
    }
    if (const Index contested = std::ranges::count(is_contested_, true); contested > 0) {
      log_.line("{}: {} in several intervals, each put in the one with the nearest middle",
                table_.path(), count_of(contested, "marker"));
    }
  }

  /// Says whether there were any markers.
  bool claim(MarkerRange inside, double middle, const std::string& label) {
    for (Index index = inside.first; index < inside.last; ++index) {
      const double distance = std::abs(marker(index).position - middle);
      if (!labels_[index].empty() && labels_[index] != label) is_contested_[index] = true;
      if (distance >= distances_[index]) continue;
      distances_[index] = distance;
      labels_[index] = label;
    }
    return inside.size() > 0;
  }

  MarkerRange within(MarkerRange chromosome, double start, double end) const {
    const std::span all =
        std::span(order_.file_indices).subspan(chromosome.first, chromosome.size());
    const auto place = [this](Index in_file) {
      return std::fmin(markers_[in_file].position, INFINITY);
    };
    return {chromosome.first + (std::ranges::lower_bound(all, start, {}, place) - all.begin()),
            chromosome.first + (std::ranges::upper_bound(all, end, {}, place) - all.begin())};
  }

  const MarkerTable& markers_;
  const MapOrder& order_;
  Log& log_;
  std::unordered_multimap<std::string, Index> by_name_;  ///< in lower case
  TableReader table_;
  Labels labels_;
  std::vector<double> distances_;  ///< from the middle of each marker's interval
  std::vector<bool> is_contested_;
};

Labels chromosomes_of(const MarkerTable& markers, const MapOrder& order) {
  Labels labels(order.file_indices.size());
  std::ranges::transform(order.file_indices, labels.begin(),
                         [&](Index index) { return markers[index].chromosome; });
  if (std::ranges::all_of(labels, &std::string::empty)) {
    throw InputError(
        "--groups chr needs the markers' chromosomes; give --map, or a file for --groups");
  }
  return labels;
}

}  // namespace

MarkerGroups::MarkerGroups(const std::string& source, const MarkerTable& markers,
                           const MapOrder& order, std::vector<InputFile>& files, Log& log) {
  Labels labels;
  if (source == "chr") {
    labels = chromosomes_of(markers, order);
  } else {
    GroupTable table(source, markers, order, log);
    files.push_back({"groups", source, table.checksum()});
    labels = std::move(table).labels();
  }
  std::unordered_map<std::string, Index> numbers;
  for (const std::string& label : labels) {
    const Index group = label.empty()
                            ? names.size()
                            : numbers.try_emplace(lower_case(label), names.size()).first->second;
    if (group == names.size())
      names.emplace_back(label.empty() ? markers[order.file_indices[group_of.size()]].name : label);
    if (!label.empty() && label != names[group]) {
      throw InputError(
          "{}: the groups {} and {} differ only in letter case; spell one group one way, and give "
          "different groups different names",
          source, in_quotes(names[group]), in_quotes(label));
    }
    group_of.push_back(group);
  }
  const Index alone = names.size() - numbers.size();
  log.line("{} with {} in all{}", count_of(numbers.size(), "group"),
           count_of(labels.size() - alone, "marker"),
           alone == 0 ? "" : fmt::format("; each of the other {} is a group of one", alone));
}

}  // namespace winnow
