#pragma once

#include "engine/sweep/window_gram.hpp"

namespace winnow {

/// How a sweep groups the markers. A window is scored at once; within it, a rule decides one
/// neighbourhood at a time, in any order. A grid follows from the data, never from the ranks.
struct Grid {
  Partition neighbourhoods;
  Partition windows;                 ///< of whole neighbourhoods
  const WindowGram* gram = nullptr;  ///< for Window::decide_in_order
};

}  // namespace winnow
