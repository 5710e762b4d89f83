#include <algorithm>

#include <meshpack/fluid/from_file/patch.hpp>

namespace meshpack::fluid::detail::from_file {
namespace {

void copy_box(const Values& from, const Index3& source, Values& to, const Index3& target, int n,
              const Index3& extent) {
  if (extent[0] <= 0) return;
  for_each_within({1, extent[1], extent[2]}, [&](const Index3& row) {
    std::copy_n(&from.data[from.offset(n, source + row)], extent[0], &to(n, target + row));
  });
}

}  // namespace

Index3 offset_in(const Region& outer, const Region& inner) {
  const Place offset = inner.lower - outer.lower;
  return {static_cast<int>(offset[0]), static_cast<int>(offset[1]), static_cast<int>(offset[2])};
}

Region overlap(const Region& a, const Region& b) {
  Region common = a;
  for (int axis = 0; axis < 3; ++axis) {
    common.lower[axis] = max(a.lower[axis], b.lower[axis]);
    const std::int64_t upper = min(a.lower[axis] + a.extent[axis], b.lower[axis] + b.extent[axis]);
    common.extent[axis] = static_cast<int>(upper - common.lower[axis]);
  }
  return common;
}

Place Grid::cells(int level) const {
  Place count{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t root = domain.cells[axis];
    if (domain.active(axis)) count[axis] = level < 0 ? root >> -level : root << level;
  }
  return count;
}

Vec<3> Grid::spacing(int level) const {
  const Place count = cells(level);
  Vec<3> width = domain.upper - domain.lower;
  for (int axis = 0; axis < 3; ++axis) width[axis] /= static_cast<Real>(count[axis]);
  return width;
}

Region region_of(const BlockKey& key, const Index3& block_cells) {
  Region region{key.level, key.position, block_cells};
  for (int axis = 0; axis < 3; ++axis) region.lower[axis] *= block_cells[axis];
  return region;
}

Region Grid::finer(const Region& region) const {
  return {region.level + 1,
          region.lower + region.lower,
          {region.extent[0] << step()[0], region.extent[1] << step()[1],
           region.extent[2] << step()[2]}};
}

Region Grid::coarser(Region region) const {
  --region.level;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t upper = (region.lower[axis] + region.extent[axis] + 1) >> 1;
    region.lower[axis] >>= 1;
    region.extent[axis] = static_cast<int>(upper - region.lower[axis]);
  }
  return region;
}

Region Grid::grown(Region region) const {
  const Place count = cells(region.level);
  for (int axis = 0; axis < 3; ++axis) {
    if (!domain.active(axis)) continue;
    const bool below = domain.periodic(axis) || region.lower[axis] > 0;
    const bool above =
        domain.periodic(axis) || region.lower[axis] + region.extent[axis] < count[axis];
    region.lower[axis] -= below;
    region.extent[axis] += below + above;
  }
  return region;
}

Patch::Patch(const Layout& its_layout, const Grid& grid, const Region& its_region)
    : layout(its_layout),
      step(grid.step()),
      region(its_region),
      cells(layout.components(), region.extent),
      faces(3 * layout.magnetized, region.extent + step) {}

void Patch::take_cells(const Patch& other) {
  const Region common = overlap(region, other.region);
  for (int n = 0; n < cells.components; ++n) {
    copy_box(other.cells, offset_in(other.region, common), cells, offset_in(region, common), n,
             common.extent);
  }
}

void Patch::take_faces(const Patch& other) {
  const Region common = overlap(region, other.region);
  for (int axis = 0; axis < faces.components; ++axis) {
    copy_box(other.faces, offset_in(other.region, common), faces, offset_in(region, common), axis,
             common.extent + along(step, axis));
  }
}

void Patch::take(const Patch& other) {
  take_cells(other);
  take_faces(other);
}

void Patch::center_field() {
  for (int axis = 0; axis < faces.components; ++axis) center_field(axis);
}

void Patch::center_field(int axis) {
  const Index3 next = along(step, axis);
  for_each_within(region.extent, [&](const Index3& cell) {
    cells(layout.field() + axis, cell) = Real(0.5) * (faces(axis, cell) + faces(axis, cell + next));
  });
}

Real Patch::magnetic_energy(const Index3& cell) const {
  if (!layout.magnetized) return 0;
  const int first = layout.field();
  const Vec<3> b{cells(first, cell), cells(first + 1, cell), cells(first + 2, cell)};
  return dot(b, b) / 2;
}

Real Patch::internal_energy(const Index3& cell) const {
  const Vec<3> momentum{cells(1, cell), cells(2, cell), cells(3, cell)};
  return cells(Layout::energy, cell) - magnetic_energy(cell) -
         dot(momentum, momentum / cells(0, cell)) / 2;
}

}  // namespace meshpack::fluid::detail::from_file
