#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernels/tile.hpp"

namespace winnow {

/// Okabe and Ito's colours, which the colour-blind tell apart.
inline constexpr std::array<std::string_view, 7> palette{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                         "#56b4e9", "#d55e00", "#444444"};
inline constexpr std::string_view highlight = palette[5];
inline constexpr std::string_view grey = "#999999";

struct Axis {
  std::string label;
  double least = NAN;
  double most = NAN;
  bool is_logarithmic = false;
  /// In place of numbers.
  std::vector<std::pair<double, std::string>> names{};

  /// Widens it to all that are finite.
  Axis& cover(std::span<const double> values);
  Axis& cover(double value) { return cover({&value, 1}); }
};

/// An SVG figure that needs no style sheet. It takes plain text, and skips what is not finite.
class Plot {
 public:
  static constexpr double half_width = 450;
  static constexpr double full_width = 930;
  using Names = std::function<std::string(Index)>;

  /// `left` is the room for the vertical axis.
  Plot(Axis x, Axis y, double width = half_width, double height = 290, double left = 58);

  /// Of those that would hide each other, only the highest is drawn, and the spacing grows until at
  /// most so many are left.
  void points(std::span<const double> x, std::span<const double> y,
              const std::function<std::string_view(Index)>& colour, const Names& name,
              Index most = 1200, double radius = 2.4);
  void line(std::span<const double> x, std::span<const double> y, std::string_view colour,
            std::string_view name = "", double width = 1.6);
  void band(std::span<const double> x, std::span<const double> lower, std::span<const double> upper,
            std::string_view colour);
  /// At least two pixels wide.
  void box(std::array<double, 2> x, std::array<double, 2> y, std::string_view colour,
           double opacity, std::string_view name);
  void horizontal(double y, std::string_view name);
  void vertical(double x, std::string_view name);
  /// Above a point, unless it would cover another.
  void label(double x, double y, std::string_view text);
  void centred_text(double x, double y, std::string_view text);
  /// In the palette's order.
  void legend(std::span<const std::string> names);

  std::string svg() const;

 private:
  double across(double x) const;
  double up(double y) const;
  std::string path_of(std::span<const double> x, std::span<const double> y) const;
  std::string axes() const;

  Axis x_;
  Axis y_;
  double width_;
  double height_;
  double left_;
  std::string marks_;
  std::vector<std::array<double, 3>> labels_;  ///< each one's middle, baseline and half width
};

}  // namespace winnow
