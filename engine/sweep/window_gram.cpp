#include "engine/sweep/window_gram.hpp"

#include <numeric>

#include "engine/data/design_algebra.hpp"
#include "engine/parallel/threads.hpp"

namespace winnow {
namespace {

/// Long windows spare passes over the residual and messages; short ones spare Gram entries, in
/// time and in memory. The entries take at most 32 MB plus a quarter of what hard calls do, as far
/// as the shortest window allows.
Index window_size_for(Index individuals, Index markers, bool few_sweeps) {
  const Index allowed = (Index{32} << 20) / markers + individuals / 16;  // bytes for a marker
  Index size = individuals < 1024 ? 128 : WindowGram::longest_window;
  if (few_sweeps) size = 64;
  while (size > WindowGram::block && (size + WindowGram::block) / 2 * sizeof(float) > allowed)
    size /= 2;
  return size;
}

}  // namespace

Index WindowGram::bytes_for(Index individuals, Index markers, bool few_sweeps) {
  return markers * (window_size_for(individuals, markers, few_sweeps) + block) / 2 * sizeof(float);
}

WindowGram::WindowGram(const Design& design, bool few_sweeps, Index threads)
    : markers_(design.shard().markers()),
      window_size_(window_size_for(design.rows().size(), markers_, few_sweeps)),
      entries_(first_entry({round_up(markers_, window_size_), 0})) {
  static_assert(block <= LentColumns::most_at_once);
  const Partition all = windows();
  split_over_threads(
      all.size(), design.genotypes().independent(threads), [&](Index first, Index last) {
        DesignAlgebra algebra(design, 1);
        std::vector<Index> markers;
        std::vector<double> products(block * window_size_);
        for (Index window = first; window < last; ++window) {
          markers.resize(all[window].size());
          std::ranges::iota(markers, all[window].first);
          float* out = &entries_[first_entry(all[window])];
          for (Index start = 0; start < markers.size(); start += block) {
            const std::span so_far(markers.data(), std::min(start + block, markers.size()));
            const std::span own = so_far.subspan(start);
            algebra.gram(own, so_far, {products.data(), own.size() * so_far.size()});
            for (Index lane = 0; lane < own.size(); ++lane) {
              for (Index row = 0; row < so_far.size(); ++row) {
                out[row * block + lane] = static_cast<float>(products[lane * so_far.size() + row]);
              }
            }
            out += (start + block) * block;
          }
        }
      });
}

}  // namespace winnow
