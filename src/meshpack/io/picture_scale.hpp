#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <meshpack/core/numbers.hpp>
#include <meshpack/io/png.hpp>

namespace meshpack::detail {

inline bool fits_scale(Real value, bool logarithmic) {
  return std::isfinite(value) && (value > 0 || !logarithmic);
}

struct Tick {
  Real fraction;
  std::string label;
};

/// The map from values to places along an axis or a colour bar.
class Scale {
 public:
  /// The ends are those that are given, or else those of the data, which are crossed if there are
  /// no data. Ends that are too close to tell apart are moved away from each other.
  Scale(Real least, Real greatest, bool logarithmic = false, std::optional<Real> minimum = {},
        std::optional<Real> maximum = {});

  /// From 0 at the lower end to 1 at the upper, and no further. The value must fit the scale.
  Real fraction(Real value) const;
  /// Round values, in at most about this many intervals.
  std::vector<Tick> ticks(int intervals) const;

 private:
  Real place(Real value) const;
  std::vector<Tick> even_ticks(int intervals) const;

  Real lower_;
  Real upper_;
  bool logarithmic_;
};

/// From dark violet at 0 through red to pale yellow at 1, with evenly rising lightness.
Color color_map(Real fraction);

}  // namespace meshpack::detail
