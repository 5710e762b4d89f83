#include <cmath>
#include <numbers>

#include <meshpack/fluid/from_file/sizes.hpp>

namespace meshpack::fluid::detail::from_file {
namespace {

/// The function of one coordinate whose integral is a factor of a volume or an area.
enum class Integrand { one, radius, squared_radius, sine };

Integrand integrand_of(Coordinates coordinates, int axis, int measure) {
  if (coordinates == Coordinates::cylindrical && axis == 0 && measure != 1)
    return Integrand::radius;
  if (coordinates != Coordinates::spherical_polar) return Integrand::one;
  if (axis == 0)
    return measure == 1 || measure == 2 ? Integrand::radius : Integrand::squared_radius;
  return axis == 1 && measure != 2 ? Integrand::sine : Integrand::one;
}

double integrand_at(Integrand integrand, double x) {
  if (integrand == Integrand::sine) return std::sin(max(min(x, std::numbers::pi - x), 0.0));
  if (integrand == Integrand::squared_radius) return x * x;
  return integrand == Integrand::radius ? x : 1;
}

/// In forms that lose nothing in a thin cell.
double integral_of(Integrand integrand, double from, double to) {
  const double width = to - from;
  if (integrand == Integrand::squared_radius)
    return width * (from * from + from * to + to * to) / 3;
  if (integrand != Integrand::sine) return width * integrand_at(integrand, (from + to) / 2);
  const double from_pole = min(from, std::numbers::pi - to);
  return 2 * std::sin(from_pole + width / 2) * std::sin(width / 2);
}

Sizes::Factor factor_between(Integrand integrand, double from, double to, double unit) {
  const double width = to - from;
  const double integral = integral_of(integrand, from, to);
  // The centroid is exact but for the sine. It serves only slopes, which conserve all the same.
  const double rise = integrand_at(integrand, to) - integrand_at(integrand, from);
  const double shift = rise * width * width / (12 * integral);
  return {integral / unit, (width / 2 + shift) / unit, (width / 2 - shift) / unit};
}

}  // namespace

Sizes::Sizes(const Grid& grid, const Region& region, const Index3& cells)
    : step_(grid.step()), units_(grid.spacing(region.level)) {
  const MeshSpec& domain = grid.domain;
  for (int axis = 0; axis < 3; ++axis) {
    units_[axis] *= static_cast<Real>(cells[axis]);
    spans_[axis].resize(region.extent[axis]);
    if (domain.uniform()) continue;
    const std::int64_t count = grid.cells(region.level)[axis] / cells[axis];
    const auto face = [&](std::int64_t index) {
      return domain.position(axis, static_cast<double>(index) / static_cast<double>(count));
    };
    std::int64_t index = (region.lower[axis] % count + count) % count;  // of a periodic image too
    for (Span& span : spans_[axis]) {
      const double from = face(index);
      const double to = face(index + 1);
      index = (index + 1) % count;
      for (int measure = 0; measure <= by_volume; ++measure) {
        span.factors[measure] =
            factor_between(integrand_of(domain.coordinates, axis, measure), from, to, unit(axis));
      }
      const Integrand scale = integrand_of(domain.coordinates, axis, by_volume);
      span.face_scales = {integrand_at(scale, from), integrand_at(scale, to)};
      if (scale != Integrand::sine || domain.active(axis)) continue;
      const double half = (to - from) / 2;  // an inactive θ is a sheet at its centroid
      const double centroid = from + half + (1 - half / std::tan(half)) / std::tan(from + half);
      span.factors[2].size = span.factors[by_volume].size / std::sin(centroid);
    }
  }
}

double Sizes::volume(const Index3& cell) const {
  double product = 1;
  for (int axis = 0; axis < 3; ++axis) product *= factor(axis, cell[axis], by_volume).size;
  return product;
}

double Sizes::depth(int axis, const Index3& cell) const {
  const int a = (axis + 1) % 3;
  const int b = (axis + 2) % 3;
  return volume(cell) / (factor(a, cell[a], axis).size * factor(b, cell[b], axis).size);
}

double Sizes::width(int axis, const Index3& cell) const {
  const double scale = (face_scale(axis, cell[axis], 0) + face_scale(axis, cell[axis], 1)) / 2;
  return unit(axis) * depth(axis, cell) / scale;
}

double Sizes::divergence(const Values& faces, const Index3& cell) const {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (step_[axis] == 0) continue;
    const double outflow =
        face_scale(axis, cell[axis], 1) * faces(axis, cell + along(step_, axis)) -
        face_scale(axis, cell[axis], 0) * faces(axis, cell);
    sum += outflow / (unit(axis) * depth(axis, cell));
  }
  return sum;
}

}  // namespace meshpack::fluid::detail::from_file
