#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <meshpack/picture/canvas.hpp>
#include <meshpack/picture/plane_view.hpp>
#include <meshpack/picture/plot.hpp>
#include <meshpack/picture/sample_finder.hpp>

namespace meshpack::detail {
namespace {

constexpr Color ink{38, 38, 46};
constexpr Color unfit_color{128, 200, 190};  // far from all of the colour map
constexpr int tick_length = 5;
constexpr int label_gap = 11;   // from a frame to the labels of its ticks
constexpr int name_room = 44;   // beyond those labels
constexpr int value_room = 56;  // enough for most labels, so the frames of a film are of one size
constexpr int bar_gap = 22;
constexpr int bar_width = 20;
constexpr int shortest_side = 192;
constexpr int map_colors = 256;

struct PlotAxis {
  std::string name;
  std::vector<Tick> ticks;
  int least_label_width = 0;

  int label_width() const {
    double widest = least_label_width;
    for (const Tick& tick : ticks) widest = max(widest, TextStyle().width(tick.label));
    return static_cast<int>(std::ceil(widest));
  }
  int room() const { return label_gap + label_width() + name_room; }
};

PlotAxis position_axis(const PlaneView::Side& side, int pixels) {
  const Scale scale(side.lower, side.upper);
  PlotAxis plot_axis{side.name, scale.ticks(max(pixels / 64, 3))};
  if (plot_axis.label_width() > 50)
    plot_axis.ticks = scale.ticks(max(pixels / (plot_axis.label_width() + 20), 2));
  if (side.reversed) {
    for (Tick& tick : plot_axis.ticks) tick.fraction = 1 - tick.fraction;
  }
  return plot_axis;
}

void draw_frame(Canvas& canvas, const Rectangle& area) {
  const auto [left, top, right, bottom] = area;
  for (const int x : {left - 1, right}) canvas.fill({x, top - 1, x + 1, bottom + 1}, ink);
  for (const int y : {top - 1, bottom}) canvas.fill({left, y, right, y + 1}, ink);
}

void draw_axis_below(Canvas& canvas, const Rectangle& area, const PlotAxis& plot_axis) {
  const double y = area.bottom + label_gap + 7;
  for (const Tick& tick : plot_axis.ticks) {
    const int x = area.left - 1 + static_cast<int>(std::lround(tick.fraction * (area.width() + 1)));
    canvas.fill({x, area.bottom, x + 1, area.bottom + 1 + tick_length}, ink);
    canvas.write(tick.label, {x + 0.5, y}, {.anchor = 0.5}, ink);
  }
  canvas.write(plot_axis.name, {area.left + area.width() / 2.0, y + 26}, {.anchor = 0.5}, ink);
}

/// `side` is -1 for the left and 1 for the right.
void draw_axis_beside(Canvas& canvas, const Rectangle& area, const PlotAxis& plot_axis, int side) {
  const int border = side < 0 ? area.left - 1 : area.right + 1;
  const int end = border + side * tick_length;
  const double x = border + side * label_gap;
  for (const Tick& tick : plot_axis.ticks) {
    const int y = area.bottom - static_cast<int>(std::lround(tick.fraction * (area.height() + 1)));
    canvas.fill({min(border, end), y, max(border, end), y + 1}, ink);
    canvas.write(tick.label, {x, y + 0.5}, {.anchor = side < 0 ? 1.0 : 0.0}, ink);
  }
  const double height =
      min<double>(12, 12 * (area.height() + 20) / TextStyle().width(plot_axis.name));
  canvas.write(plot_axis.name,
               {x + side * (plot_axis.label_width() + 20), area.top + area.height() / 2.0},
               {.height = height, .anchor = 0.5, .upwards = true}, ink);
}

class Plot {
 public:
  Plot(const Picture& picture, const MeshSpec& spec, const Samples& slice)
      : picture_(picture),
        spec_(spec),
        slice_(slice),
        view_(spec, slice.plane),
        name_(picture.variable.declaration().component_name(picture.component)),
        scale_(slice.least, slice.greatest, picture.log_scale, picture.minimum, picture.maximum) {
    for (int n = 0; n < map_colors; ++n) palette_.push_back(color_map(n / (map_colors - 1.0)));
  }

  /// It keeps the domain's proportions, unless that makes it too narrow to read.
  Image map() const {
    const auto size = [&](int n) {
      return static_cast<Real>(view_.side(n).upper - view_.side(n).lower);
    };
    const auto pixels = [&](int n) {
      const double part = size(n) / max(size(0), size(1));
      return max(static_cast<int>(std::lround(plot_pixels * part)), shortest_side);
    };
    const PlotAxis left = position_axis(view_.side(1), pixels(1));
    const PlotAxis values{name_, scale_.ticks(max(pixels(1) / 64, 4)), value_room};
    const Rectangle area = place(left, pixels(0), pixels(1));
    const Rectangle bar{area.right + bar_gap, area.top, area.right + bar_gap + bar_width,
                        area.bottom};
    Canvas canvas = blank(area, bar.right + values.room());

    paint(canvas, area);
    for (int y = bar.top; y < bar.bottom; ++y)
      canvas.fill({bar.left, y, bar.right, y + 1}, color((bar.bottom - y - 0.5) / bar.height()));
    draw_frame(canvas, bar);
    draw_axis_beside(canvas, bar, values, 1);
    annotate(canvas, area, left);
    return canvas.image();
  }

  Image curve() const {
    constexpr int inset = 16;  // keeps a flat stretch at either end of the scale off the frame
    constexpr int height = plot_pixels * 5 / 8;
    const auto inside = [](double fraction) {
      return (inset + fraction * (height - 2 * inset)) / height;
    };
    PlotAxis left{name_, scale_.ticks(10), value_room};
    for (Tick& tick : left.ticks) tick.fraction = inside(tick.fraction);
    const Rectangle area = place(left, plot_pixels, height);
    Canvas canvas = blank(area, area.right + name_room);
    const auto draw_column = [&](double x, const Color& shade) {
      const int column = min(static_cast<int>(x), area.right - 1);
      canvas.fill({column, area.top, column + 1, area.bottom}, shade);
    };

    std::vector<Stroke> strokes(1);
    const Real* value = slice_.values.data();
    for (const SlicePatch& patch : slice_.patches) {  // the curve's order is that along any line
      if (picture_.outlines) draw_column(columns_of(area, patch, 0).start, {222, 222, 228});
      for (int n = 0; n < patch.samples[0]; ++n, ++value) {
        const auto [start, middle, width] = columns_of(area, patch, n);
        if (fits_scale(*value, picture_.log_scale)) {
          strokes.back().push_back(
              {middle, area.bottom - inside(scale_.fraction(*value)) * height});
          continue;
        }
        for (int x = 0; x < width; ++x) draw_column(start + x, unfit_color);
        if (!strokes.back().empty()) strokes.emplace_back();
      }
    }
    for (const Stroke& stroke : strokes) canvas.draw(stroke, 2, color(0.42));
    annotate(canvas, area, left);
    return canvas.image();
  }

 private:
  struct Columns {
    double start, middle, width;
  };

  /// Where a curve has one of a patch's cells.
  Columns columns_of(const Rectangle& area, const SlicePatch& patch, int n) const {
    const int axis = slice_.plane.across;
    if (!spec_.stretched(axis)) {
      const double start = area.left + patch.lower[0] * area.width();
      const double cell = (patch.upper[0] - patch.lower[0]) * area.width() / patch.samples[0];
      return {start + n * cell, start + (n + 0.5) * cell, cell};
    }
    const auto column = [&](double face) {
      const double share =
          std::lerp(double{patch.lower[0]}, double{patch.upper[0]}, face / patch.samples[0]);
      const PlaneView::Side& side = view_.side(0);
      return area.left +
             (spec_.position(axis, share) - side.lower) / (side.upper - side.lower) * area.width();
    };
    const double start = column(n);
    const double end = column(n + 1);
    return {start, (start + end) / 2, end - start};
  }

  const Color& color(double fraction) const {
    return palette_[std::lround(fraction * (map_colors - 1))];
  }

  static Rectangle place(const PlotAxis& left, int width, int height) {
    constexpr int top = 52;
    return {left.room(), top, left.room() + width, top + height};
  }

  Canvas blank(const Rectangle& area, int width) const {
    const auto title_end = static_cast<int>(area.left + title_style.width(title()));
    return {max(width, min(title_end + 16, 2 * plot_pixels)), area.bottom + 64};
  }

  std::string title() const {
    const SlicePlane& plane = slice_.plane;
    const std::string text = fmt::format("{} at t = {:.6g}", name_, picture_.time);
    if (picture_.projection) {
      return fmt::format("{}, {} along {}", text, picture_.weight ? "mean" : "integral",
                         axis_label(spec_, plane.normal));
    }
    if (!spec_.active(plane.normal)) return text;
    return fmt::format("{}, {} = {:.6g}", text, axis_label(spec_, plane.normal), plane.position);
  }

  /// Colours the pixels whose centres are in the mesh.
  void paint(Canvas& canvas, const Rectangle& area) const {
    constexpr int outside = -1;
    SampleFinder finder(slice_);
    std::vector<int> patches(area.width(), outside);  // of the last pixel in each column
    for (int j = 0; j < area.height(); ++j) {
      for (int i = 0; i < area.width(); ++i) {
        const int below = std::exchange(patches[i], outside);
        const auto shares = view_.shares({(i + 0.5) / area.width(), (j + 0.5) / area.height()});
        if (!shares) continue;
        const auto found = finder.at(*shares);
        if (!found) continue;
        patches[i] = found->patch;
        const auto is_other = [&](int patch) { return patch != outside && patch != patches[i]; };
        paint_pixel(canvas, area.left + i, area.bottom - 1 - j, found->value,
                    is_other(below) || (i > 0 && is_other(patches[i - 1])));
      }
    }
  }

  void paint_pixel(Canvas& canvas, int x, int y, double value, bool starts_patch) const {
    const bool fits = fits_scale(value, picture_.log_scale);
    const double fraction = fits ? scale_.fraction(value) : 1;
    canvas.blend(x, y, fits ? color(fraction) : unfit_color);
    if (picture_.outlines && starts_patch)
      canvas.blend(x, y, fraction < 0.6 ? Color{255, 255, 255} : ink, 0.25);
  }

  void annotate(Canvas& canvas, const Rectangle& area, const PlotAxis& left) const {
    draw_frame(canvas, area);
    draw_axis_beside(canvas, area, left, -1);
    draw_axis_below(canvas, area, position_axis(view_.side(0), area.width()));
    canvas.write(title(), {area.left + 1.0, area.top / 2.0}, title_style, ink);

    const auto fits = [&](double value) { return fits_scale(value, picture_.log_scale); };
    if (std::all_of(slice_.values.begin(), slice_.values.end(), fits)) return;
    const int right = canvas.image().width - 16;
    const int y = area.bottom + label_gap + 33;
    canvas.fill({right - 14, y - 7, right, y + 7}, unfit_color);
    canvas.write(picture_.log_scale ? "<= 0, NaN or inf" : "NaN or inf", {right - 22.0, y + 0.0},
                 {.anchor = 1}, ink);
  }

  static constexpr TextStyle title_style{.height = 16};

  const Picture& picture_;
  const MeshSpec& spec_;
  const Samples& slice_;
  PlaneView view_;
  std::string name_;
  Scale scale_;
  std::vector<Color> palette_;
};

}  // namespace

Image plot(const Picture& picture, const MeshSpec& spec, const Samples& slice) {
  const Plot drawing(picture, spec, slice);
  return spec.active(slice.plane.up) ? drawing.map() : drawing.curve();
}

}  // namespace meshpack::detail
