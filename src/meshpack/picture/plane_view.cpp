#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <meshpack/picture/plane_view.hpp>

namespace meshpack::detail {

std::string axis_label(const MeshSpec& spec, int axis) {
  constexpr const char* labels[3][3] = {
      {"x1", "x2", "x3"}, {"R", "phi", "z"}, {"r", "theta", "phi"}};
  return labels[static_cast<int>(spec.coordinates)][axis];
}

PlaneView::PlaneView(const MeshSpec& spec, const SlicePlane& plane) {
  for (int n = 0; n < 2; ++n) {
    const int axis = n == 0 ? plane.across : plane.up;
    sides_[n] = {axis_label(spec, axis), spec.lower[axis], spec.upper[axis]};
    const int intervals = spec.stretched(axis) ? 16 * plot_pixels : 1;
    for (int at = 0; at <= intervals; ++at)
      positions_[n].push_back(spec.position(axis, static_cast<double>(at) / intervals));
  }
  if (spec.coordinates == Coordinates::cartesian || !spec.active(plane.up)) return;
  const bool spherical = spec.coordinates == Coordinates::spherical_polar;
  if (plane.across == 0 && plane.up == azimuth_of(spec.coordinates)) {
    shape_ = Shape::disc;
    sides_ = {Side{spherical ? "r cos(phi)" : "x"}, Side{spherical ? "r sin(phi)" : "y"}};
    enclose_wedge();
  } else if (spherical && plane.across == 0) {
    shape_ = Shape::meridional;
    sides_ = {Side{"R"}, Side{"z"}};
    enclose_wedge();
  } else if (spherical) {
    shape_ = Shape::globe;
    std::swap(sides_[0], sides_[1]);
    sides_[1].reversed = true;  // north is up
  }
}

void PlaneView::enclose_wedge() {
  constexpr double quarter = std::numbers::pi / 2;
  const double first = positions_[1].front();
  const double last = positions_[1].back();
  for (Side& side : sides_) {
    side.lower = std::numeric_limits<double>::infinity();
    side.upper = -side.lower;
  }
  // It reaches furthest at its ends, or where it crosses an axis of the page.
  for (int turns = 0; turns <= 5; ++turns) {
    const double angle = std::clamp((std::floor(first / quarter) + turns) * quarter, first, last);
    for (const double radius : {positions_[0].front(), positions_[0].back()}) {
      for (int n = 0; n < 2; ++n) {
        const bool is_cosine = (n == 0) == (shape_ == Shape::disc);
        const double factor = is_cosine ? std::cos(angle) : std::sin(angle);
        const double place = std::abs(factor) < 1e-6 ? 0 : radius * factor;
        sides_[n].lower = min(sides_[n].lower, place);
        sides_[n].upper = max(sides_[n].upper, place);
      }
    }
  }
}

std::optional<Vec<2, double>> PlaneView::shares(const Vec<2, double>& fractions) const {
  const auto along = [&](int n) {
    const Side& side = sides_[n];
    return std::lerp(side.lower, side.upper, side.reversed ? 1 - fractions[n] : fractions[n]);
  };
  const double x = along(0);
  const double y = along(1);
  Vec<2, double> point{x, y};
  if (shape_ == Shape::globe) point = {y, x};
  if (shape_ == Shape::meridional) point = {std::hypot(x, y), std::atan2(x, y)};
  if (shape_ == Shape::disc) {
    constexpr double turn = 2 * std::numbers::pi;
    const double angle = std::atan2(y, x);
    point = {std::hypot(x, y), angle - turn * std::floor((angle - positions_[1].front()) / turn)};
  }
  for (int n = 0; n < 2; ++n) {
    const std::vector<double>& table = positions_[n];
    if (!(point[n] >= table.front() && point[n] < table.back())) return {};
    const auto above = std::upper_bound(table.begin(), table.end(), point[n]);
    const double part = (point[n] - above[-1]) / (above[0] - above[-1]);
    point[n] = (static_cast<double>(above - table.begin() - 1) + part) /
               static_cast<double>(table.size() - 1);
  }
  return point;
}

}  // namespace meshpack::detail
