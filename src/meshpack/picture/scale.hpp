#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/core/numbers.hpp>
#include <meshpack/picture/png.hpp>

namespace meshpack::detail {

inline bool fits_scale(double value, bool logarithmic) {
  return std::isfinite(value) && (value > 0 || !logarithmic);
}

struct Tick {
  double fraction;
  std::string label;
};

/// The map from values to places along an axis or a colour bar.
class Scale {
 public:
  /// The ends are those that are given, or else those of the data, which are crossed if there are
  /// no data. Ends that are too close to tell apart are moved away from each other.
  Scale(double least, double greatest, bool logarithmic = false, std::optional<double> minimum = {},
        std::optional<double> maximum = {});

  /// From 0 at the lower end to 1 at the upper, and no further. The value must fit the scale.
  double fraction(double value) const;
  /// Round values, in at most about this many intervals.
  std::vector<Tick> ticks(int intervals) const;

 private:
  double place(double value) const;
  std::vector<Tick> even_ticks(int intervals) const;

  double lower_;
  double upper_;
  bool logarithmic_;
};

/// From dark violet at 0 through red to pale yellow at 1, with evenly rising lightness.
Color color_map(double fraction);

}  // namespace meshpack::detail
