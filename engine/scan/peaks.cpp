#include "engine/scan/peaks.hpp"

#include <ranges>

namespace winnow {

std::vector<Peak> find_peaks(std::span<const Test> tests, const Partition& chromosomes,
                             bool are_permuted) {
  constexpr double drop = 1.5;
  const auto height = [=](Index marker) {
    return std::fmax(are_permuted ? tests[marker].linear_lod : -tests[marker].log10_p, -1);
  };
  std::vector<Peak> peaks;
  for (Index chromosome = 0; chromosome < chromosomes.size(); ++chromosome) {
    const auto markers =
        std::views::iota(chromosomes[chromosome].first, chromosomes[chromosome].last);
    const Index best = std::ranges::max(markers, {}, height);
    if (height(best) < 0) continue;
    const auto is_near = [&](Index marker) {
      return marker == best || tests[marker].lod >= tests[best].lod - drop;
    };
    peaks.push_back(
        {best, std::max(*std::ranges::find_if(markers, is_near), markers.front() + 1) - 1,
         std::min(std::ranges::find_last_if(markers, is_near).front() + 1, markers.back())});
  }
  std::ranges::stable_sort(peaks, std::greater{},
                           [&](const Peak& peak) { return height(peak.marker); });
  return peaks;
}

}  // namespace winnow
