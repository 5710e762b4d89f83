#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <meshpack/mesh.hpp>

// Boxes of a gas on the host, on any level of the run's domain.

namespace meshpack::fluid::detail::from_file {

using Place = Vec<3, std::int64_t>;

/// Cells of one level, counted from the domain's corner. Beyond a periodic end lie images.
struct Region {
  int level;
  Place lower;
  Index3 extent;

  std::int64_t size() const { return std::int64_t{extent[0]} * extent[1] * extent[2]; }
};

Region region_of(const BlockKey& key, const Index3& block_cells);
/// Where a region starts within another.
Index3 offset_in(const Region& outer, const Region& inner);
/// Along each axis, the extent is zero if they only touch, and negative if they are apart.
Region overlap(const Region& a, const Region& b);

/// The levels of a domain. Those that are coarser than the root are negative.
struct Grid {
  MeshSpec domain;

  /// 1 along each active axis.
  Index3 step() const { return {domain.active(0), domain.active(1), domain.active(2)}; }
  Place cells(int level) const;
  /// The mean step of each coordinate.
  Vec<3> spacing(int level) const;

  Region finer(const Region& region) const;
  /// The cells that hold any of these.
  Region coarser(Region region) const;
  /// With one more layer, except beyond the ends that are not periodic.
  Region grown(Region region) const;
};

/// Calls `visit(index)` from zero up to an extent, with x1 fastest.
template <class Visit>
void for_each_within(const Index3& extent, const Visit& visit) {
  for (int k = 0; k < extent[2]; ++k) {
    for (int j = 0; j < extent[1]; ++j) {
      for (int i = 0; i < extent[0]; ++i) visit(Index3{i, j, k});
    }
  }
}

/// The part of `step` along one axis.
inline Index3 along(const Index3& step, int axis) { return step[axis] * static_cast<Axis>(axis); }

/// An array `[component, k, j, i]`, which starts at zero.
struct Values {
  Values(int count, const Index3& its_extent)
      : components(count), extent(its_extent), data(size() * count) {}

  /// Of one component.
  std::size_t size() const { return static_cast<std::size_t>(extent[0]) * extent[1] * extent[2]; }
  std::size_t offset(int n, const Index3& at) const {
    return ((static_cast<std::size_t>(n) * extent[2] + at[2]) * extent[1] + at[1]) * extent[0] +
           at[0];
  }
  Real& operator()(int n, const Index3& at) { return data[offset(n, at)]; }
  Real operator()(int n, const Index3& at) const { return data[offset(n, at)]; }

  int components;
  Index3 extent;
  std::vector<Real> data;
};

/// Which components a gas's `cons` has.
struct Layout {
  static constexpr int energy = 4;

  bool has_energy;
  bool magnetized;
  int scalars;

  int field() const { return 4 + has_energy; }
  int first_scalar() const { return field() + 3 * magnetized; }
  int components() const { return first_scalar() + scalars; }
};

/// The gas in a region, laid out as `cons` and its faces are on a block with no ghosts.
struct Patch {
  Patch(const Layout& its_layout, const Grid& grid, const Region& its_region);

  /// These three take what another patch on the level has in common with this one.
  void take_cells(const Patch& other);
  void take_faces(const Patch& other);
  void take(const Patch& other);

  /// Sets the cells' magnetic field to the mean of their faces', and leaves their energy.
  void center_field();
  void center_field(int axis);
  Real magnetic_energy(const Index3& cell) const;
  /// Of conserved variables with an energy.
  Real internal_energy(const Index3& cell) const;

  Layout layout;
  Index3 step;
  Region region;
  Values cells;
  Values faces;
};

}  // namespace meshpack::fluid::detail::from_file
