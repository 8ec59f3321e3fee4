#include "engine/data/missing_lists.hpp"

#include <algorithm>
#include <limits>

namespace winnow {

MissingLists::MissingLists(const TileMatrix& matrix, Index threads)
    : widths_needed_(matrix.slots()) {
  const auto for_each_panel = [&](const Communicator& holders, auto visit) {
    fill_together(holders, matrix.slots(), threads, [&](Index first, Index last) {
      for (Index panel = 0; panel < matrix.panels(); ++panel) {
        for (Index slot = first; slot < last; ++slot) {
          visit(slot, matrix.offset(slot, panel), matrix.part(slot, panel));
        }
      }
    });
  };

  for_each_panel({}, [&](Index slot, Index /*start*/, std::span<const kernels::Tile> codes) {
    if (!kernels::has_missing(codes)) return;
    const auto counts = kernels::count_codes(codes, kernels::full_panel.data());
    const Index needed = divide_up(counts[kernels::missing_code], codes.size());
    widths_needed_[slot] = std::clamp<Index>(needed, widths_needed_[slot], 255);
  });
  choose_width();
  if (width_ == 0) return;

  entries_ = {matrix.slots() * matrix.column_tiles() * width_, matrix.holders()};
  for_each_panel(matrix.holders(),
                 [&](Index slot, Index start, std::span<const kernels::Tile> codes) {
                   std::uint16_t* entry = entries_.data() + start * width_;
                   std::fill_n(entry, codes.size() * width_, 0);
                   if (overflows(slot)) return;
                   kernels::for_each_missing(codes, [&](Index row) { *entry++ = first_row + row; });
                 });
}

void MissingLists::choose_width() {
  constexpr Index entries_per_pass = 20;  // a second pass costs as much as lists this wide
  Index least_cost = std::numeric_limits<Index>::max();
  for (const Index width : kernels::list_widths) {
    const Index overflowing =
        std::ranges::count_if(widths_needed_, [=](Index needed) { return needed > width; });
    const Index cost = width * widths_needed_.size() + entries_per_pass * overflowing;
    if (cost >= least_cost) continue;
    least_cost = cost;
    width_ = width;
    any_overflows_ = overflowing > 0;
  }
}

}  // namespace winnow
