#include "kernels/short_dots.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/instruction_set.hpp"

namespace winnow::kernels {

constexpr Index width = short_dot_overrun + 1;
using Reals [[gnu::vector_size(width * sizeof(double))]] = double;

void subtract_short_dots(const double* rows, std::span<const double> vector,
                         std::span<const Index> slots, double* values) {
  vectorised([=] {
    const Index length = vector.size();
    const Index whole = (length - 1) / width * width;
    Reals tail{};  // its zeros cancel what is read beyond a row
    std::memcpy(&tail, &vector[whole], (length - whole) * sizeof(double));
    const auto row = [&](Index at) {
      return rows + slots[std::min(at, slots.size() - 1)] * length;
    };

    for (Index first = 0; first < slots.size(); first += width) {
      std::array<Reals, width> sums{};
      const auto add = [&, starts = std::array{row(first), row(first + 1), row(first + 2),
                                               row(first + 3)}](Index from, const Reals& factors) {
#pragma GCC unroll 4
        for (Index at = 0; at < width; ++at) {
          Reals entries;
          std::memcpy(&entries, starts[at] + from, sizeof entries);
          sums[at] += entries * factors;
        }
      };
      for (Index from = 0; from < whole; from += width) {
        Reals factors;
        std::memcpy(&factors, &vector[from], sizeof factors);
        add(from, factors);
      }
      add(whole, tail);
      const Reals front = __builtin_shufflevector(sums[0], sums[1], 0, 4, 2, 6) +
                          __builtin_shufflevector(sums[0], sums[1], 1, 5, 3, 7);
      const Reals back = __builtin_shufflevector(sums[2], sums[3], 0, 4, 2, 6) +
                         __builtin_shufflevector(sums[2], sums[3], 1, 5, 3, 7);
      const Reals totals = __builtin_shufflevector(front, back, 0, 1, 4, 5) +
                           __builtin_shufflevector(front, back, 2, 3, 6, 7);
#pragma GCC unroll 4
      for (Index at = 0; at < width; ++at) {
        if (first + at < slots.size()) values[first + at] -= totals[at];
      }
    }
  });
}

}  // namespace winnow::kernels
