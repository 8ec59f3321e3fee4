#include "io/output/marker_rows.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace winnow {

bool is_worth_showing(MarkerPair pair, std::vector<MarkerPair>& shown) {
  const auto are_near = [](Index first, Index second) {
    return std::max(first, second) - std::min(first, second) < 30;
  };
  const bool is_new = shown.size() < 5 && std::ranges::none_of(
                                              shown,
                                              [&](MarkerPair other) {
                                                return are_near(pair.first, other.first) &&
                                                       are_near(pair.second, other.second);
                                              });
  if (is_new) shown.push_back(pair);
  return is_new;
}

MarkerRows::MarkerRows(const MarkerTable& markers, const MapOrder& order)
    : markers_(markers), order_(order), index_of_row_(markers.size(), filtered_out) {
  for (Index index = 0; index < order.file_indices.size(); ++index)
    index_of_row_[order.file_indices[index]] = index;
}

std::string MarkerRows::position_text(Index index) const {
  const double position = (*this)[index].position;
  return std::isnan(position) ? "NA" : fmt::format("{:.12g}", position);
}

std::string_view MarkerRows::chromosome_text(Index index) const {
  const std::string_view chromosome = (*this)[index].chromosome;
  return chromosome.empty() ? "NA" : chromosome;
}

Table MarkerRows::table(std::string_view trait, std::span<const double> means,
                        std::string_view term) const {
  const auto text = [this](std::string_view Marker::* field) -> Table::Text {
    return [this, field](Index row) { return markers_[row].*field; };
  };
  Table made{markers_.size(),
             {{"trait", Table::constant(trait)},
              {"marker", text(&Marker::name)},
              {"chr", text(&Marker::chromosome)},
              {"pos", Table::Real([this](Index row) { return markers_[row].position; }),
               Table::Style::verbatim},
              {"allele", text(&Marker::allele)},
              {"other_allele", text(&Marker::other_allele)},
              {"freq", cells<Table::Real>([=](Index index) { return means[index] / 2; }, NAN)}}};
  if (!term.empty()) made.columns.insert(made.columns.begin() + 1, {"term", Table::constant(term)});
  return made;
}

Table MarkerRows::region_table(std::string_view trait, const Partition& regions,
                               const std::function<Index(Index)>& lead) const {
  return {regions.size(),
          {{"trait", Table::constant(trait)},
           {"chr", Table::Text([&](Index row) { return (*this)[regions[row].first].chromosome; })},
           {"start", Table::Real([&](Index row) { return (*this)[regions[row].first].position; }),
            Table::Style::verbatim},
           {"end", Table::Real([&](Index row) { return (*this)[regions[row].last - 1].position; }),
            Table::Style::verbatim},
           {"lead_marker", Table::Text([=, this](Index row) { return (*this)[lead(row)].name; })}}};
}

void MarkerRows::describe_regions(const Partition& regions, Table& table) const {
  table.columns.insert(
      table.columns.end(),
      {{"n_markers", Table::Count([&](Index row) { return regions[row].size(); })},
       {"first_marker", Table::Text([&](Index row) { return (*this)[regions[row].first].name; })},
       {"last_marker",
        Table::Text([&](Index row) { return (*this)[regions[row].last - 1].name; })}});
}

Table MarkerRows::pair_table(std::string_view trait, Index rows,
                             const std::function<MarkerPair(Index)>& pair) const {
  return {
      rows,
      {{"trait", Table::constant(trait)},
       {"marker_1", Table::Text([=, this](Index row) { return (*this)[pair(row).first].name; })},
       {"marker_2", Table::Text([=, this](Index row) { return (*this)[pair(row).second].name; })}}};
}

void MarkerRows::describe_pairs(const std::function<MarkerPair(Index)>& pair,
                                const Table::Real& linkage, Table& table) const {
  table.columns.push_back({"r2", linkage});
  table.columns.push_back(
      {"linked", Table::Count([=](Index row) { return linkage(row) > close_linkage ? 1 : 0; })});
  for (const auto& [suffix, member] :
       {std::pair{"_1", &MarkerPair::first}, {"_2", &MarkerPair::second}}) {
    const auto in_file = [this, pair, which = member](Index row) {
      return order_.file_indices[pair(row).*which];
    };
    const auto name = [end = suffix](const std::string& stem) { return stem + end; };
    table.columns.insert(
        table.columns.end(),
        {{name("chr"),
          Table::Text([=, this](Index row) { return markers_[in_file(row)].chromosome; })},
         {name("pos"),
          Table::Real([=, this](Index row) { return markers_[in_file(row)].position; }),
          Table::Style::verbatim},
         {name("index"), Table::Count([=](Index row) { return in_file(row) + 1; })}});
  }
}

}  // namespace winnow
