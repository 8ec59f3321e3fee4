#include "io/input/marker_table.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "io/text/numbers.hpp"
#include "io/text/strings.hpp"

namespace winnow {

std::string plain_chromosome(std::string_view name) {
  const std::string lower = lower_case(name);
  const std::string bare = lower.substr(lower.starts_with("chr") ? 3 : 0);
  const auto number = parse_number(bare);
  return number && *number == std::floor(*number) ? fmt::format("{}", *number) : bare;
}

void MarkerTable::add(const Marker& marker) {
  text_starts_.push_back(text_.size());
  for (const std::string_view text : {marker.name, marker.allele, marker.other_allele}) {
    text_.append(text).push_back('\0');
  }
  positions_.push_back(marker.position);
  auto known = number_of_chromosome_.find(marker.chromosome);
  if (known == number_of_chromosome_.end()) {
    known = number_of_chromosome_.emplace(marker.chromosome, chromosomes_.size()).first;
    chromosomes_.emplace_back(marker.chromosome);
  }
  chromosome_numbers_.push_back(known->second);
}

void MarkerTable::note_centimorgans(std::string_view text) {
  if (positions_.back() == 0 && centimorgans_.size() + 1 == size())
    centimorgans_.push_back(parse_number(text).value_or(0));
}

void MarkerTable::settle_positions() {
  if (centimorgans_.size() == size()) positions_.swap(centimorgans_);
  centimorgans_ = {};
}

Marker MarkerTable::operator[](Index index) const {
  const auto after = [](std::string_view text) { return text.data() + text.size() + 1; };
  const std::string_view name = &text_[text_starts_[index]];
  const std::string_view allele = after(name);
  return {name, chromosomes_[chromosome_numbers_[index]], positions_[index], allele, after(allele)};
}

MapOrder::MapOrder(const MarkerTable& table, std::vector<Index> chosen)
    : file_indices(std::move(chosen)) {
  const auto place = [&](Index index) {
    return std::pair{table.chromosome_number(index), std::fmin(table[index].position, INFINITY)};
  };
  if (!std::ranges::is_sorted(file_indices, {}, place)) {
    std::ranges::stable_sort(file_indices, {}, place);
  }
  for (Index at = 0; at < file_indices.size(); ++at) {
    if (at == 0 || table.chromosome_number(file_indices[at]) !=
                       table.chromosome_number(file_indices[at - 1])) {
      chromosome_starts.push_back(at);
    }
  }
  chromosome_starts.push_back(file_indices.size());
}

}  // namespace winnow
