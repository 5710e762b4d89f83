#pragma once

#include <string_view>
#include <vector>

#include <meshpack/core/vec.hpp>

namespace meshpack::detail {

/// The points that a pen passes through.
using Stroke = std::vector<Vec<2, double>>;

/// A line of text as pen strokes, in units of a capital's height, upwards from the baseline.
struct Lettering {
  std::vector<Stroke> strokes;
  double width = 0;
};

/// Characters beyond printable ASCII come out as question marks.
Lettering letter(std::string_view text);

}  // namespace meshpack::detail
