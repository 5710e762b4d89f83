#include <meshpack/elliptic/child_rules.hpp>

namespace meshpack::detail::mg {
namespace {

/// The weights that give the slope at zero of the polynomial through the first `count` of some
/// points.
Vec<3, double> slope_weights(const Vec<3, double>& points, int count) {
  if (count < 2) return {};
  if (count == 2) return Vec<3, double>{-1, 1, 0} / (points[1] - points[0]);
  Vec<3, double> weights{};
  for (int n = 0; n < 3; ++n) {
    const double first = points[(n + 1) % 3];
    const double second = points[(n + 2) % 3];
    weights[n] = -(first + second) / ((points[n] - first) * (points[n] - second));
  }
  return weights;
}

}  // namespace

ChildRules::ChildRules(const Cover& cover, const Index3& cells)
    : mesh_(cover.mesh()),
      cells_(cells),
      follows_centroids_(cover.is_mesh(cells) && !mesh_.spec().uniform()) {}

int ChildRules::find(const Cover::Place& place, int axis, int normal) {
  const std::int64_t position = place.key.position[axis];
  const auto [found, is_new] =
      starts_.try_emplace(follows_centroids_ ? std::tuple(axis, normal, place.key.level, position)
                                             : std::tuple(axis, 0, 0, position & 1),
                          static_cast<int>(rules_.size()));
  if (!is_new) return found->second;

  const int count = cells_[axis];
  const BlockShape& shape = mesh_.block_shape();
  const BlockGeometry block = mesh_.geometry(place.id);
  for (int child = 0; child < count; ++child) {
    const int own = (static_cast<int>(position & 1) * count + child) / 2;
    const int first = max(min(own - 1, count - 3), 0);
    ChildRule& rule = rules_.emplace_back(ChildRule{.lean = 1});
    Vec<3, double> points{};  // from the parent
    double offset = child % 2 == 0 ? -0.25 : 0.25;
    for (int n = 0; n < 3; ++n) {
      rule.cells[n] = min(first + n, count - 1);
      points[n] = rule.cells[n] - own;
    }
    if (follows_centroids_ && count > 1) {
      const auto entry = [&](int column, int row) -> double {
        return block.entry(internal, axis, column, row);
      };
      const int row = shape.ghosts[axis] + child;
      const int parent = parent_row(shape, axis, row);
      offset = entry(column::centroid, row) - entry(column::centroid, parent);
      for (int n = 0; n < 3; ++n)
        points[n] =
            entry(column::centroid, parent + rule.cells[n] - own) - entry(column::centroid, parent);
      rule.lean = entry(column::volume, row) / entry(column::area + normal, row) /
                  (normal > 0 ? entry(column::inverse_scale + normal - 1, row) : 1);
    }
    const Vec<3, double> slope = slope_weights(points, count);
    for (int n = 0; n < 3; ++n) rule.weights[n] = offset * slope[n] + (first + n == own ? 1 : 0);
  }
  return found->second;
}

Real ChildRules::second_share(const Cover::Place& place, int face) const {
  if (!follows_centroids_) return 0.5;
  const int axis = face / 2;
  const BlockShape& shape = mesh_.block_shape();
  const Index3 second =
      shape.ghosts + (face % 2 == 0 ? 1 : cells_[axis] - 2) * static_cast<Axis>(axis);
  return share_of_parent(mesh_.geometry(place.id), shape, second, column::volume, 1 << axis);
}

}  // namespace meshpack::detail::mg
