#pragma once

#include <array>
#include <cstring>

#include "kernels/tile.hpp"

namespace winnow::kernels {

/// `count` sums, held in registers of `register_bytes`.
template <Index count, Index register_bytes>
class FloatLanes {
 public:
  float operator[](Index lane) const { return parts_[lane / width][lane % width]; }

  void add(const FloatLanes& other) {
    for (Index part = 0; part < parts; ++part) parts_[part] += other.parts_[part];
  }
  void add(float factor, const std::array<float, count>& values) {
    for (Index part = 0; part < parts; ++part) {
      Part loaded;
      std::memcpy(&loaded, &values[part * width], sizeof loaded);
      parts_[part] += factor * loaded;
    }
  }

 private:
  static constexpr Index width = register_bytes / sizeof(float);
  using Part [[gnu::vector_size(register_bytes)]] = float;

  // As an argument of std::array, a dependent type would lose its attribute.
  static constexpr Index parts = count / width;
  Part parts_[parts]{};  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace winnow::kernels
