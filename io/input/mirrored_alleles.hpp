#pragma once

#include <cmath>

#include "io/genotypes/genotype_file.hpp"

namespace winnow {

/// Tells from markers' means whether two sets of genotypes count different alleles.
struct MirroredAlleles {
  ValueRange range;
  Index telling = 0;  ///< markers with a clearly rarer allele
  Index mirrored = 0;

  void compare(double mean, double other_mean) {
    const auto frequency = [this](double value) {
      return (value - range.least) / (range.most - range.least);
    };
    if (!(std::abs(frequency(mean) - 0.5) >= 0.2) || std::isnan(other_mean)) return;
    ++telling;
    mirrored += std::abs(frequency(other_mean) + frequency(mean) - 1) < 0.1 ? 1 : 0;
  }

  /// Drift within a family mirrors the frequencies of a few markers in a hundred; recoding, all of
  /// those that it touches.
  bool seem_recoded() const { return mirrored >= 10 && 10 * mirrored >= telling; }
};

}  // namespace winnow
