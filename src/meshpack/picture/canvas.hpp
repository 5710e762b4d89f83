#pragma once

#include <string_view>

#include <meshpack/picture/font.hpp>
#include <meshpack/picture/png.hpp>

namespace meshpack::detail {

/// Pixels from `left` and `top` up to, and not including, `right` and `bottom`.
struct Rectangle {
  int left;
  int top;
  int right;
  int bottom;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
};

struct TextStyle {
  double height = 12;    ///< of a capital, in pixels
  double anchor = 0;     ///< the point of the line that is placed: 0 its start, 1 its end
  bool upwards = false;  ///< it reads from the bottom to the top

  double width(std::string_view text) const { return letter(text).width * height; }
};

/// A white image to draw on. y runs downwards, and whatever falls outside is dropped.
class Canvas {
 public:
  Canvas(int width, int height);

  void blend(int x, int y, const Color& color, double opacity = 1);
  void fill(const Rectangle& area, const Color& color);
  /// A smooth line with round ends.
  void draw(const Stroke& stroke, double thickness, const Color& color);
  /// `place` is half-way up a capital.
  void write(std::string_view text, const Vec<2, double>& place, const TextStyle& style,
             const Color& color);

  const Image& image() const { return image_; }

 private:
  Image image_;
  std::vector<float> coverage_;  // by the stroke being drawn, and zero between strokes
};

}  // namespace meshpack::detail
