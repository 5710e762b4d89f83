#include <algorithm>
#include <cmath>

#include <meshpack/picture/canvas.hpp>

namespace meshpack::detail {
namespace {

double distance_to_segment(const Vec<2, double>& point, const Vec<2, double>& from,
                           const Vec<2, double>& to) {
  const Vec<2, double> along = to - from;
  const double part = dot(point - from, along) / max(dot(along, along), 1e-12);
  const Vec<2, double> offset = point - from - std::clamp<double>(part, 0, 1) * along;
  return std::sqrt(dot(offset, offset));
}

}  // namespace

Canvas::Canvas(int width, int height)
    : image_{width, height, std::vector<Color>(width * height, Color{255, 255, 255})},
      coverage_(width * height) {}

void Canvas::blend(int x, int y, const Color& color, double opacity) {
  if (x < 0 || x >= image_.width || y < 0 || y >= image_.height) return;
  Color& pixel = image_.pixels[y * image_.width + x];
  for (int n = 0; n < 3; ++n)
    pixel[n] = static_cast<std::uint8_t>(std::lround(pixel[n] + opacity * (color[n] - pixel[n])));
}

void Canvas::fill(const Rectangle& area, const Color& color) {
  for (int y = area.top; y < area.bottom; ++y) {
    for (int x = area.left; x < area.right; ++x) blend(x, y, color);
  }
}

void Canvas::draw(const Stroke& stroke, double thickness, const Color& color) {
  const double reach = (thickness + 1) / 2;
  std::vector<int> touched;  // each is blended once, or the joints would be darker
  for (std::size_t n = 0; n < stroke.size(); ++n) {
    const Vec<2, double> from = stroke[n == 0 ? 0 : n - 1];
    const Vec<2, double> to = stroke[n];
    const auto first = [&](int axis) {
      return max(static_cast<int>(min(from[axis], to[axis]) - reach), 0);
    };
    const auto last = [&](int axis, int size) {
      return min(static_cast<int>(max(from[axis], to[axis]) + reach), size - 1);
    };
    for (int y = first(1); y <= last(1, image_.height); ++y) {
      for (int x = first(0); x <= last(0, image_.width); ++x) {
        const auto cover =
            static_cast<float>(reach - distance_to_segment({x + 0.5, y + 0.5}, from, to));
        float& covered = coverage_[y * image_.width + x];
        if (cover <= covered) continue;
        if (covered == 0) touched.push_back(y * image_.width + x);
        covered = cover;
      }
    }
  }
  for (const int pixel : touched) {
    blend(pixel % image_.width, pixel / image_.width, color, min(coverage_[pixel], 1.0F));
    coverage_[pixel] = 0;
  }
}

void Canvas::write(std::string_view text, const Vec<2, double>& place, const TextStyle& style,
                   const Color& color) {
  Lettering lettering = letter(text);
  const Vec<2, double> forward =
      style.upwards ? Vec<2, double>{0, -style.height} : Vec<2, double>{style.height, 0};
  const Vec<2, double> up{forward[1], -forward[0]};
  Vec<2, double> start = place - style.anchor * lettering.width * forward - up / 2;
  for (int n = 0; n < 2; ++n) start[n] = std::floor(start[n]) + 0.5;  // stems then cover pixels
  for (Stroke& stroke : lettering.strokes) {
    for (Vec<2, double>& point : stroke) point = start + point[0] * forward + point[1] * up;
    draw(stroke, style.height / 9, color);
  }
}

}  // namespace meshpack::detail
