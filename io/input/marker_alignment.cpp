#include "io/input/marker_alignment.hpp"

#include <cmath>
#include <numeric>

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <fmt/format.h>

#include "io/checksum.hpp"
#include "io/text/strings.hpp"

namespace winnow {
namespace {

enum class Alleles { same, swapped, unnamed, different };

/// PLINK writes 0 or a dot for an allele that it has not seen.
bool is_named(std::string_view allele) { return !allele.empty() && allele != "0" && allele != "."; }

Alleles compare(const Marker& fitted, const Marker& other) {
  if (fitted.allele == other.allele && fitted.other_allele == other.other_allele &&
      !fitted.allele.empty()) {
    return Alleles::same;
  }
  if (fitted.allele.empty() || other.allele.empty()) return Alleles::unnamed;
  const auto agree = [](std::string_view first, std::string_view second) {
    return !is_named(first) || !is_named(second) || first == second ||
           (first.size() == second.size() && lower_case(first) == lower_case(second));
  };
  if (agree(fitted.allele, other.allele) && agree(fitted.other_allele, other.other_allele))
    return Alleles::same;
  if (agree(fitted.allele, other.other_allele) && agree(fitted.other_allele, other.allele))
    return Alleles::swapped;
  return Alleles::different;
}

/// Empty for a marker without a place. "chr7" is chromosome 7.
std::string place_of(const Marker& marker) {
  if (marker.chromosome.empty() || marker.chromosome == "0" || std::isnan(marker.position))
    return {};
  return fmt::format("{} {}", plain_chromosome(marker.chromosome), marker.position);
}

/// Pairs markers that nothing has matched yet, where each is the only one on its side that has the
/// other's key and alleles.
class Matcher {
 public:
  Matcher(const MarkerTable& fitted, std::span<const Index> wanted, const MarkerTable& other,
          std::span<const Index> offered, MarkerAlignment& alignment)
      : fitted_(fitted),
        other_(other),
        unmatched_(fitted.size()),
        offered_(offered.begin(), offered.end()),
        alignment_(alignment) {
    std::ranges::iota(unmatched_, 0);
    for (const Index marker : wanted) counts_[marker] = true;
  }

  /// Returns how many it paired. Markers with an empty key are left.
  template <class KeyOf>
  Index match_by(KeyOf key_of) {
    const Index before = left_to_count();
    if (before == 0) return 0;
    const std::vector<Entry> left = sorted(fitted_, unmatched_, key_of);
    const std::vector<Entry> right = sorted(other_, offered_, key_of);
    const auto run_from = [](auto first, auto end, std::uint64_t hash) {
      return std::span(
          first, std::find_if(first, end, [=](const Entry& entry) { return entry.hash != hash; }));
    };
    auto theirs = right.begin();
    for (auto ours = left.begin(); ours != left.end();) {
      while (theirs != right.end() && theirs->hash < ours->hash) ++theirs;
      const std::span run = run_from(ours, left.end(), ours->hash);
      match_within(run, run_from(theirs, right.end(), ours->hash));
      ours += std::ssize(run);
    }
    std::erase_if(offered_, [&](Index marker) { return taken_[marker]; });
    std::erase_if(unmatched_, [&](Index marker) {
      return alignment_.matches[marker].marker != MarkerAlignment::absent;
    });
    return before - left_to_count();
  }

  Index clashes() const {
    return std::ranges::count_if(unmatched_,
                                 [&](Index marker) { return counts_[marker] && clashed_[marker]; });
  }

 private:
  struct Entry {
    std::uint64_t hash;
    Index marker;
  };

  Index left_to_count() const {
    return std::ranges::count_if(unmatched_, [&](Index marker) { return counts_[marker]; });
  }

  template <class KeyOf>
  static std::vector<Entry> sorted(const MarkerTable& table, std::span<const Index> markers,
                                   KeyOf key_of) {
    std::vector<Entry> entries;
    for (const Index marker : markers) {
      const auto key = key_of(table[marker]);
      if (!key.empty()) entries.push_back({checksum(std::as_bytes(std::span(key)), 0), marker});
    }
    boost::sort::pdqsort_branchless(
        entries.begin(), entries.end(),
        [](const Entry& first, const Entry& second) { return first.hash < second.hash; });
    return entries;
  }

  void match_within(std::span<const Entry> ours, std::span<const Entry> theirs) {
    constexpr Index most_with_one_key = 16;
    if (ours.size() > most_with_one_key || theirs.size() > most_with_one_key) return;
    for (const Entry& one : ours) {
      const Marker marker = fitted_[one.marker];
      const auto suits = [&](const Entry& entry) {
        return compare(marker, other_[entry.marker]) != Alleles::different;
      };
      const auto found = std::ranges::find_if(theirs, suits);
      if (found == theirs.end()) {
        clashed_[one.marker] = clashed_[one.marker] || !theirs.empty();
        continue;
      }
      const Marker partner = other_[found->marker];
      const auto is_rival = [&](const Entry& entry) {
        return entry.marker != one.marker &&
               compare(fitted_[entry.marker], partner) != Alleles::different;
      };
      if (std::any_of(found + 1, theirs.end(), suits) || std::ranges::any_of(ours, is_rival))
        continue;
      const Alleles alleles = compare(marker, partner);
      alignment_.matches[one.marker] = {found->marker, alleles == Alleles::swapped};
      taken_[found->marker] = true;
      if (!counts_[one.marker]) continue;
      alignment_.swapped += alleles == Alleles::swapped ? 1 : 0;
      alignment_.without_alleles += alleles == Alleles::unnamed ? 1 : 0;
    }
  }

  const MarkerTable& fitted_;
  const MarkerTable& other_;
  std::vector<Index> unmatched_;
  std::vector<Index> offered_;
  MarkerAlignment& alignment_;
  std::vector<bool> taken_ = std::vector<bool>(other_.size());
  std::vector<bool> counts_ = std::vector<bool>(fitted_.size());
  std::vector<bool> clashed_ = std::vector<bool>(fitted_.size());
};

}  // namespace

MarkerAlignment::MarkerAlignment(const MarkerTable& fitted, std::span<const Index> wanted,
                                 const MarkerTable& other, std::span<const Index> offered)
    : matches(fitted.size()) {
  Matcher matcher(fitted, wanted, other, offered, *this);
  by_id =
      matcher.match_by([](const Marker& marker) { return marker.name == "." ? "" : marker.name; });
  // A name that is used twice can be settled by the position.
  by_id += matcher.match_by([](const Marker& marker) {
    const std::string place = place_of(marker);
    return place.empty() ? place : fmt::format("{} {}", marker.name, place);
  });
  by_position = matcher.match_by(place_of);
  with_other_alleles = matcher.clashes();
}

}  // namespace winnow
