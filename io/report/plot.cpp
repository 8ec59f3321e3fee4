#include "io/report/plot.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "io/report/markup.hpp"

namespace winnow {
namespace {

constexpr double top_margin = 26;
constexpr double bottom_margin = 44;
constexpr double right_margin = 14;
constexpr double letter_width = 6.6;

double share_of(const Axis& axis, double value) {
  constexpr double padding = 0.03;
  const double share = axis.is_logarithmic
                           ? std::log(value / axis.least) / std::log(axis.most / axis.least)
                           : (value - axis.least) / (axis.most - axis.least);
  return padding + (1 - 2 * padding) * share;
}

Axis with_room(Axis axis) {
  if (std::isnan(axis.least + axis.most)) axis.least = axis.most = 1;
  if (std::abs(axis.most - axis.least) > 1e-9 * std::abs(axis.most)) return axis;
  const double room = axis.most == 0 ? 1 : std::abs(axis.most) / 2;
  axis.least -= room;
  axis.most += room;
  return axis;
}

/// At round numbers.
std::vector<std::pair<double, std::string>> ticks_of(const Axis& axis) {
  if (!axis.names.empty()) return axis.names;
  std::vector<std::pair<double, std::string>> ticks;
  const auto [least, most] = std::minmax(axis.least, axis.most);
  const auto add = [&, least = least, most = most](double value) {
    if (value >= least - 1e-9 * std::abs(least) && value <= most + 1e-9 * std::abs(most))
      ticks.emplace_back(
          value, value == std::floor(value) ? figure_text(value) : fmt::format("{:.6g}", value));
  };
  if (axis.is_logarithmic && most > 5 * least) {
    for (auto power = static_cast<int>(std::floor(std::log10(least))); power <= std::log10(most);
         ++power) {
      for (const double digit : most > 300 * least ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0})
        add(digit * std::pow(10, power));
    }
    return ticks;
  }
  double step = std::pow(10, std::floor(std::log10((most - least) / 6.5)));
  for (const double factor : {2.0, 2.5, 2.0}) step *= most - least > 6.5 * step ? factor : 1;
  for (int count = 0; count < 9; ++count) add((std::floor(least / step) + count) * step);
  return ticks;
}

std::string svg_text(double x, double y, std::string_view anchor, std::string_view text,
                     std::string_view more = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y, anchor,
                     more, escaped(text));
}

std::string title_of(std::string_view name) {
  return name.empty() ? "" : fmt::format("<title>{}</title>", escaped(shortened(name, 110)));
}

/// A white edge keeps text readable over marks.
constexpr std::string_view with_halo =
    R"( font-size="11" stroke="white" stroke-width="3" paint-order="stroke" pointer-events="none")";

}  // namespace

Axis& Axis::cover(std::span<const double> values) {
  for (const double value : values) {
    if (!std::isfinite(value) || (is_logarithmic && value <= 0)) continue;
    if (!(value >= least)) least = value;
    if (!(value <= most)) most = value;
  }
  return *this;
}

Plot::Plot(Axis x, Axis y, double width, double height, double left)
    : x_(with_room(std::move(x))),
      y_(with_room(std::move(y))),
      width_(width),
      height_(height),
      left_(left) {}

double Plot::across(double x) const {
  return left_ + (width_ - right_margin - left_) * share_of(x_, x);
}
double Plot::up(double y) const {
  return top_margin + (height_ - bottom_margin - top_margin) * (1 - share_of(y_, y));
}

void Plot::points(std::span<const double> x, std::span<const double> y,
                  const std::function<std::string_view(Index)>& colour, const Names& name,
                  Index most, double radius) {
  struct Point {
    float x = 0;
    float y = INFINITY;
    Index at = 0;
  };
  std::vector<Point> kept;
  for (int round = 0; round == 0 || kept.size() > most; ++round) {
    const double spacing = 2 * std::pow(1.2, round);
    const auto columns = static_cast<Index>(width_ / spacing) + 1;
    std::vector<Point> cells(columns * (static_cast<Index>(height_ / spacing) + 1));
    const auto offer = [&](const Point& point) {
      const bool is_inside = point.x >= 0 && point.x < width_ && point.y >= 0 && point.y < height_;
      if (!is_inside) return;
      Point& cell = cells[static_cast<Index>(point.y / spacing) * columns +
                          static_cast<Index>(point.x / spacing)];
      if (point.y < cell.y) cell = point;
    };
    for (Index at = 0; round == 0 && at < x.size(); ++at)
      offer({static_cast<float>(across(x[at])), static_cast<float>(up(y[at])), at});
    std::ranges::for_each(kept, offer);
    std::erase_if(cells, [](const Point& cell) { return std::isinf(cell.y); });
    kept = std::move(cells);
  }
  std::ranges::stable_sort(kept, {}, [&](const Point& point) {
    return std::pair(colour(point.at) == highlight, colour(point.at));
  });
  for (Index at = 0; at < kept.size(); ++at) {
    const std::string_view own = colour(kept[at].at);
    if (at == 0 || own != colour(kept[at - 1].at))
      marks_ += fmt::format(R"({}<g fill="{}" fill-opacity="0.85">)", at == 0 ? "" : "</g>", own);
    marks_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}">{}</circle>)", kept[at].x,
                          kept[at].y, radius, title_of(name(kept[at].at)));
  }
  if (!kept.empty()) marks_ += "</g>\n";
}

std::string Plot::path_of(std::span<const double> x, std::span<const double> y) const {
  std::string path;
  for (Index at = 0; at < x.size(); ++at) {
    if (std::isfinite(across(x[at]) + up(y[at])))
      path += fmt::format("{:.1f},{:.1f} ", across(x[at]), up(y[at]));
  }
  return path;
}

void Plot::line(std::span<const double> x, std::span<const double> y, std::string_view colour,
                std::string_view name, double width) {
  marks_ += fmt::format(
      R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="{}" stroke-linejoin="round">{}</polyline>)",
      path_of(x, y), colour, width, title_of(name));
}

void Plot::band(std::span<const double> x, std::span<const double> lower,
                std::span<const double> upper, std::string_view colour) {
  marks_ += fmt::format(
      R"(<polygon points="{}{}" fill="{}" fill-opacity="0.2"/>)", path_of(x, lower),
      path_of(std::vector(x.rbegin(), x.rend()), std::vector(upper.rbegin(), upper.rend())),
      colour);
}

void Plot::box(std::array<double, 2> x, std::array<double, 2> y, std::string_view colour,
               double opacity, std::string_view name) {
  const double width = std::max(std::abs(across(x[1]) - across(x[0])), 2.0);
  const double height = std::abs(up(y[1]) - up(y[0]));
  if (!std::isfinite(across(x[0]) + across(x[1]) + height + opacity)) return;
  marks_ += fmt::format(
      R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}" fill-opacity="{:.2f}">{}</rect>)",
      (across(x[0]) + across(x[1]) - width) / 2, std::min(up(y[0]), up(y[1])), width, height,
      colour, opacity, title_of(name));
}

void Plot::horizontal(double y, std::string_view name) {
  if (!std::isfinite(up(y))) return;
  marks_ += fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="#444" stroke-dasharray="5 4"/>)", left_,
                        up(y), width_ - right_margin);
  if (!name.empty()) marks_ += svg_text(width_ - right_margin, up(y) - 5, "end", name, with_halo);
}

void Plot::vertical(double x, std::string_view name) {
  if (!std::isfinite(across(x))) return;
  marks_ += fmt::format(R"(<path d="M{:.1f} {}V{}" stroke="#444" stroke-dasharray="5 4"/>)",
                        across(x), top_margin, height_ - bottom_margin);
  const bool is_left = across(x) < (left_ + width_) / 2;
  if (!name.empty())
    marks_ += svg_text(across(x) + (is_left ? 5 : -5), top_margin + 10, is_left ? "start" : "end",
                       name, with_halo);
}

void Plot::label(double x, double y, std::string_view text) {
  const std::string shown = shortened(text, 24);
  const double reach = letter_width * static_cast<double>(shown.size()) / 2;
  const std::array own{std::clamp(across(x), left_ + reach, width_ - reach), up(y) - 7, reach};
  const auto is_near = [&](const auto& other) {
    return std::abs(other[0] - own[0]) < other[2] + reach && std::abs(other[1] - own[1]) < 12;
  };
  if (!std::isfinite(own[0] + own[1]) || std::ranges::any_of(labels_, is_near)) return;
  labels_.push_back(own);
  marks_ += svg_text(own[0], own[1], "middle", shown, with_halo);
}

void Plot::centred_text(double x, double y, std::string_view text) {
  marks_ +=
      svg_text(across(x), up(y) + 4, "middle", text, R"( font-size="11" pointer-events="none")");
}

void Plot::legend(std::span<const std::string> names) {
  double x = left_;
  for (Index at = 0; at < names.size() && x < width_ - 60; ++at) {
    const std::string shown = shortened(names[at], 20);
    marks_ += fmt::format(R"(<rect x="{:.0f}" y="5" width="10" height="10" fill="{}"/>)", x,
                          palette[at % palette.size()]) +
              svg_text(x + 14, 14, "start", shown);
    x += 28 + letter_width * static_cast<double>(shown.size());
  }
}

std::string Plot::axes() const {
  const double bottom = height_ - bottom_margin;
  std::string strokes =
      fmt::format("M{} {}V{}H{}", left_, top_margin, bottom, width_ - right_margin);
  std::string texts;
  double taken = 0;
  auto ticks = ticks_of(x_);
  std::ranges::sort(ticks, {}, [this](const auto& tick) { return across(tick.first); });
  for (const auto& [value, text] : ticks) {
    const double reach = letter_width * static_cast<double>(text.size()) / 2;
    if (across(value) - reach < taken + 3) continue;
    taken = across(value) + reach;
    strokes += fmt::format("M{:.1f} {}v4", across(value), bottom);
    texts += svg_text(std::min(across(value), width_ - reach), bottom + 17, "middle", text);
  }
  for (const auto& [value, text] : ticks_of(y_)) {
    strokes += fmt::format("M{} {:.1f}h-4", left_, up(value));
    texts += svg_text(left_ - 7, up(value) + 4, "end", text);
  }
  return fmt::format(R"(<path d="{}" fill="none" stroke="#222"/>)", strokes) + texts +
         svg_text((left_ + width_ - right_margin) / 2, height_ - 8, "middle",
                  shortened(x_.label, 60), R"( font-size="13")") +
         svg_text(-(top_margin + bottom) / 2, 13, "middle", shortened(y_.label, 40),
                  R"-( font-size="13" transform="rotate(-90)")-");
}

std::string Plot::svg() const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" role="img" aria-label="{2} against {3}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#222"><rect width="{0}" height="{1}" fill="white"/>{4}{5}</svg>)",
      width_, height_, escaped(y_.label), escaped(x_.label), axes(), marks_);
}

}  // namespace winnow
