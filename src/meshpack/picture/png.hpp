#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace meshpack::detail {

/// Red, green and blue.
using Color = std::array<std::uint8_t, 3>;

struct Image {
  int width;
  int height;
  std::vector<Color> pixels;  ///< row after row, from the top
};

/// The bytes of a PNG file.
std::string encode_png(const Image& image);

}  // namespace meshpack::detail
