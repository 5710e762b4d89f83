#include <cmath>
#include <cstdlib>
#include <limits>

#include <meshpack/elliptic/coarsening.hpp>

namespace meshpack::detail::mg {
namespace {

/// One rank smooths so many cells in about the time of a level's messages.
constexpr double most_gathered_cells = 4096;

/// The lengths of the domain through its middle.
Vec<3, double> typical_lengths(const MeshSpec& spec) {
  const Vec<2, double> scale{spec.position(0, 0.5), std::sin(spec.position(1, 0.5))};
  Vec<3, double> lengths{};
  for (int axis = 0; axis < 3; ++axis) {
    const double half_cell = 0.5 / spec.cells[axis];
    lengths[axis] = spec.cells[axis] *
                    (spec.position(axis, 0.5 + half_cell) - spec.position(axis, 0.5 - half_cell));
    for (int by = 0; by < 2; ++by)
      lengths[axis] *= scales(spec.coordinates, by, axis) ? scale[by] : 1;
  }
  return lengths;
}

/// A point smoother works only along the strongest couplings, so only those axes may coarsen.
Vec<3, bool> shortest_axes(const Vec<3, double>& lengths, const Index3& cells) {
  double least = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < 3; ++axis) {
    if (cells[axis] > 1) least = min(least, lengths[axis] / cells[axis]);
  }
  Vec<3, bool> shortest{};
  for (int axis = 0; axis < 3; ++axis)
    shortest[axis] = cells[axis] > 1 && lengths[axis] / cells[axis] <= 1.42 * least;
  return shortest;
}

/// The widest cell stays alone, and of equals the one nearest to the middle.
AxisMap pairing(const LevelShape& shape, int axis) {
  const int count = shape.cells[axis];
  if (count % 2 == 0) return {true, count};
  const auto merit = [&](int n) {
    return std::pair(shape.width(axis, n), -std::abs(2 * n - count));
  };
  int single = 0;
  for (int n = 2; n < count; n += 2) single = merit(n) > merit(single) ? n : single;
  return {count > 1, single};
}

/// The shape of `copies` images side by side.
LevelShape joined_images(const LevelShape& fine, int cut, const Index3& copies) {
  LevelShape coarse{.cut = cut, .cells = times(fine.image, copies)};
  bool even = fine.even();
  for (int axis = 0; axis < 3; ++axis) even = even && fine.cells[axis] % fine.image[axis] == 0;
  for (int axis = 0; axis < 3 && !even; ++axis) {
    for (int n = 0; n < coarse.cells[axis]; ++n) {
      const int own = n % fine.image[axis];
      Real width = 0;
      for (int child = fine.maps[axis].first_child(own);
           child < fine.maps[axis].first_child(own + 1); ++child)
        width += fine.width(axis, child);
      coarse.widths[axis].push_back(width * fine.image[axis] / fine.cells[axis]);
    }
  }
  return coarse;
}

}  // namespace

std::vector<LevelShape> level_shapes(const Mesh& mesh) {
  const BlockShape& block = mesh.block_shape();
  const Vec<3, double> lengths = typical_lengths(mesh.spec());
  std::vector<LevelShape> shapes{{.cut = mesh.finest_level(), .cells = block.cells}};
  while (!shapes.back().is_coarsest()) {
    LevelShape& fine = shapes.back();
    const Index3 roots = fine.cut == Cover::whole ? Index3{1, 1, 1} : mesh.spec().root_blocks();
    const Vec<3, bool> shortest = shortest_axes(lengths, times(fine.cells, roots));
    bool merges = false;
    for (int axis = 0; axis < 3; ++axis)
      merges = merges || (fine.cut > 0 && shortest[axis] && fine.cells[axis] % 4 != 0);

    double cells_left = 1;
    bool is_stuck = false;
    for (int axis = 0; axis < 3; ++axis) {
      if (merges || shortest[axis]) fine.maps[axis] = pairing(fine, axis);
      fine.image[axis] = divide_up(fine.cells[axis], fine.maps[axis].pairs ? 2 : 1);
      cells_left *= 1.0 * fine.image[axis] * roots[axis];
      is_stuck = is_stuck || (fine.image[axis] == 1 && roots[axis] > 1);
    }
    const bool gathers = fine.cut == 0 && (is_stuck || cells_left <= most_gathered_cells);
    shapes.push_back(merges    ? joined_images(fine, fine.cut - 1, block.refinement())
                     : gathers ? joined_images(fine, Cover::whole, roots)
                               : joined_images(fine, fine.cut, {1, 1, 1}));
  }
  return shapes;
}

}  // namespace meshpack::detail::mg
