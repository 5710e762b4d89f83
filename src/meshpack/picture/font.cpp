#include <cctype>

#include <meshpack/picture/font.hpp>

namespace meshpack::detail {
namespace {

// A glyph is strokes with spaces between them. A point is a digit for x and a letter for y: 'e' is
// the baseline, 'm' the height of small letters and 'q' that of capitals. A capital letter marks
// the control point of a parabola; between two of those, the stroke passes through their middle.
// clang-format off
constexpr std::string_view glyphs['~' - ' ' + 1] = {
    "", "0q0i 0e0f", "0q0n 3q3n", "3p1e 7p5e 1l8l 0h7h",  // space ! " #
    "6o5P3p0P0m0K3k6J6h6E3e1E0g 3r3c", "0e8q 2q0Q0L4L4Q2q 6j4J4E8E8J6j",  // $ %
    "8e2m1N1Q5Q5M2k0J0E5E7j", "0q0n", "3r0O0F3c", "0r3O3F0c",  // & ' ( )
    "3p3j 0n6l 0l6n", "0j8j 4n4f", "1f1e0c", "0j5j", "0e0f", "0d5q",  // * + , - . /
    "3q0Q0E6E6Q3q", "0n3q3e 0e6e", "0n0Q3q6Q6n6L4j0e6e",  // 0 1 2
    "0o1Q3q6Q6n6K2k6K6h6E3e1E0g", "5e5q0h7h", "6q1q0k1L3l6L6E3e1E0g",  // 3 4 5
    "5q0Q0i0E3e6E6L3l1L0i", "0q6q2e", "3k0L0n0Q3q6Q6n6L3k0J0h0E3e6E6h6J3k",  // 6 7 8
    "1e6E6m6Q3q0Q0J3j5J6m", "0e0f 0k0l", "1k1l 1f1e0c", "7n0j7f",  // 9 : ; <
    "0l7l 0h7h", "0n7j0f", "0o1Q3q6Q6n6L4k3J3i 3e3f",  // = > ?
    "6l2M2G6G6l6G9G9k9P5p0P0D7d", "0e4q8e 1h7h",  // @ A
    "0e0q3q7Q7K3k0k 3k7K7E3e0e", "8o7Q4q0Q0E4e7E8g", "0e0q3q8Q8E3e0e",  // B C D
    "7q0q0e7e 0k6k", "7q0q0e 0k6k", "8o7Q4q0Q0E4e8E8j5j",  // E F G
    "0q0e 8q8e 0k8k", "0q0e", "5q5h5E2e0E0g", "0q0e 7q0i 2k7e",  // H I J K
    "0q0e6e", "0e0q4g8q8e", "0e0q8e8q", "4q0Q0E8E8Q4q",  // L M N O
    "0e0q3q7Q7J3j0j", "4q0Q0E8E8Q4q 5h8d", "0e0q3q7Q7K3k0k 3k7e",  // P Q R
    "7o6Q4q0Q0n0L3k7J7h7E3e1E0g", "0q8q 4q4e", "0q0i0E8E8i8q", "0q4e8q",  // S T U V
    "0q2e4o6e8q", "0q8e 8q0e", "0q4k8q 4k4e", "0q7q0e7e", "3r0r0c3c",  // W X Y Z [
    "0q5d", "0r3r3c0c", "0m3q6m", "0c6c", "0q2o",  // \ ] ^ _ `
    "1l2M3m6M6j6e 6j0J0g0E2e5E6h", "0q0e 0j1M3m6M6E3e1E0h",  // a b
    "6l5M3m0M0E3e5E6f", "6q6e 6j5M3m0M0E3e5E6h", "0i6i6M3m0M0E3e5E6f",  // c d e
    "5q2Q2n2e 0m5m", "6m6e6A3a1A0b 6j5M3m0M0E3e5E6h", "0q0e 0j1M3m6M6j6e",  // f g h
    "0m0e 0p0q", "2m2d2A0a 2p2q", "0q0e 5m0h 2j6e", "0q0g0E2e",  // i j k l
    "0m0e 0k1M2m4M4j4e 4k5M6m8M8j8e", "0m0e 0j1M3m6M6j6e", "3m0M0E6E6M3m",  // m n o
    "0m0a 0j1M3m6M6E3e1E0h", "6m6a 6j5M3m0M0E3e5E6h", "0m0e 0i1M4m",  // p q r
    "6l5M3m0M0k0J3i6H6g6E3e1E0f", "2p2g2E4e5e 0m5m", "0m0h0E3e5E6h 6m6e",  // s t u
    "0m3e6m", "0m2e4l6e8m", "0m6e 6m0e", "0m3e 6m2b1A0a", "0m6m0e6e",  // v w x y z
    "4r2R2K0k2K2C4c", "0r0c", "0r2R2K4k2K2C0c", "0i1M5G7l",  // { | } ~
};
// clang-format on

constexpr double capital_height = 'q' - 'e';
constexpr double letter_spacing = 3;

Stroke trace(std::string_view points, double left) {
  const auto point = [&](std::size_t n) {
    return Vec<2, double>{left + (points[2 * n] - '0'),
                          static_cast<double>((points[2 * n + 1] | ' ') - 'e')} /
           capital_height;
  };
  const auto is_control = [&](std::size_t n) { return points[2 * n + 1] < 'a'; };
  Stroke stroke;
  for (std::size_t n = 0; n < points.size() / 2; ++n) {
    if (!is_control(n)) {
      stroke.push_back(point(n));
      continue;
    }
    const Vec<2, double> from = stroke.back();
    const Vec<2, double> to = is_control(n + 1) ? (point(n) + point(n + 1)) / 2 : point(n + 1);
    for (int step = 1; step <= 8; ++step) {
      const double t = step / double{8};
      stroke.push_back((1 - t) * (1 - t) * from + 2 * t * (1 - t) * point(n) + t * t * to);
    }
  }
  return stroke;
}

}  // namespace

Lettering letter(std::string_view text) {
  Lettering lettering;
  double left = 0;
  for (const char character : text) {
    if ((character & 0xc0) == 0x80) continue;  // the rest of a character in UTF-8
    std::string_view glyph = glyphs[(character >= ' ' && character <= '~' ? character : '?') - ' '];
    int width = glyph.empty() ? 2 : 0;
    for (const char symbol : glyph) {
      if (std::isdigit(symbol)) width = max(width, symbol - '0');
    }
    while (!glyph.empty()) {
      const std::string_view points = glyph.substr(0, glyph.find(' '));
      lettering.strokes.push_back(trace(points, left));
      glyph.remove_prefix(min(points.size() + 1, glyph.size()));
    }
    lettering.width = (left + width) / capital_height;
    left += width + letter_spacing;
  }
  return lettering;
}

}  // namespace meshpack::detail
