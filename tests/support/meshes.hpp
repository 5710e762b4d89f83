#pragma once

#include <random>
#include <string>
#include <vector>

#include <meshpack/field.hpp>

namespace meshpack::test {

inline int pick(std::mt19937& random, int least, int most) {
  return least + static_cast<int>(random() % static_cast<unsigned>(most - least + 1));
}

/// A small mesh with any active axes, block shape and ghost depth, whose ends are periodic or have
/// one of the `conditions`. With levels, a few random spots are refined.
inline MeshSpec random_spec(std::mt19937& random, const std::vector<std::string>& conditions,
                            int max_level = 0) {
  MeshSpec spec{.ghosts = pick(random, 1, 3), .max_level = max_level};
  const int active = pick(random, 1, 7);
  for (int axis = 0; axis < 3; ++axis) {
    spec.lower[axis] = pick(random, -2, 1);
    spec.upper[axis] = spec.lower[axis] + pick(random, 1, 3);
    if ((active >> axis & 1) == 0) continue;
    spec.block_cells[axis] = max_level > 0 ? 2 * pick(random, max(spec.ghosts, 2), 4)
                                           : pick(random, max(spec.ghosts, 2), 7);
    spec.cells[axis] = spec.block_cells[axis] * pick(random, 1, 3);
    const int last = static_cast<int>(conditions.size()) - 1;
    spec.boundaries[axis] = {conditions[pick(random, 0, last)], conditions[pick(random, 0, last)]};
    if (spec.boundaries[axis][0] == "periodic" || spec.boundaries[axis][1] == "periodic")
      spec.boundaries[axis] = {"periodic", "periodic"};
  }
  for (int level = 1; level <= max_level; ++level) {
    RefinedRegion spot{.level = level};
    for (int axis = 0; axis < 3; ++axis) {
      spot.lower[axis] =
          spec.lower[axis] + (spec.upper[axis] - spec.lower[axis]) * pick(random, 0, 96) / 97;
      spot.upper[axis] = spot.lower[axis] + 1e-3;
    }
    spec.regions.push_back(spot);
  }
  return spec;
}

inline MeshSpec periodic_spec(const Index3& cells, const Index3& block_cells, int max_level = 0) {
  MeshSpec spec{.cells = cells, .block_cells = block_cells, .max_level = max_level};
  spec.boundaries.fill({"periodic", "periodic"});
  return spec;
}

/// A copy of a field's blocks on the host, ghosts included. Blocks without storage read as zero.
class HostField {
 public:
  HostField(Fields& fields, const Field& field)
      : fields_(fields),
        field_(field),
        strides_(fields.pack(Stream(), field).strides()),
        size_(fields.pack(Stream(), field).padded().size()),
        values_(size_ * field.components() * fields.mesh().blocks()) {
    copy(false);
  }

  Real& operator()(int block, const Index3& index, int component = 0) {
    return values_[(std::size_t{1} * block * field_.components() + component) * size_ +
                   dot(index, strides_)];
  }
  void upload() { copy(true); }

  /// Calls `visit(block, index, geometry)` for each cell of a region of each block.
  template <class Visit>
  void for_each(const Box& region, const Visit& visit) const {
    const Mesh& mesh = fields_.mesh();
    for (int block = 0; block < mesh.blocks(); ++block) {
      const BlockGeometry geometry = mesh.geometry(mesh.first_id() + block);
      for (int n = 0; n < region.size(); ++n) visit(block, region[n], geometry);
    }
  }

 private:
  void copy(bool up) {
    Kokkos::fence();
    for (int block = 0; block < fields_.mesh().blocks(); ++block) {
      Real* const device = fields_.view(field_, block).data();
      Real* const host = &(*this)(block, {});
      if (device)
        detail::copy_bytes(Stream(), up ? device : host, up ? host : device,
                           size_ * field_.components() * sizeof(Real));
    }
    Kokkos::fence();
  }

  Fields& fields_;
  Field field_;
  Index3 strides_;
  std::size_t size_;
  std::vector<Real> values_;
};

/// Sets the interior to `value(x, component)`, and the ghosts to NaN.
template <class Value>
void set_interior(Fields& fields, const Field& field, const Value& value) {
  const BlockShape shape = fields.mesh().block_shape();
  HostField host(fields, field);
  host.for_each(shape.padded(), [&](int block, const Index3& index, const BlockGeometry& geometry) {
    for (int n = 0; n < field.components(); ++n) {
      host(block, index, n) =
          shape.interior().contains(index) ? value(geometry.center(index), n) : std::nan("");
    }
  });
  host.upload();
}

/// The interior values of all ranks' blocks, in curve order.
inline std::vector<Real> all_values(Fields& fields, const Field& field) {
  HostField host(fields, field);
  std::vector<Real> values;
  host.for_each(fields.mesh().block_shape().interior(),
                [&](int block, const Index3& index, const BlockGeometry&) {
                  for (int n = 0; n < field.components(); ++n)
                    values.push_back(host(block, index, n));
                });
  return fields.mesh().communicator().all_gather<Real>(values);
}

/// The integral of one component over the domain.
inline Real integral(Fields& fields, const Field& field, int component = 0) {
  HostField host(fields, field);
  long double total = 0;
  host.for_each(fields.mesh().block_shape().interior(),
                [&](int block, const Index3& index, const BlockGeometry& geometry) {
                  total += host(block, index, component) * geometry.cell_volume(index);
                });
  return fields.mesh().communicator().all_reduce(static_cast<double>(total), Reduction::sum);
}

/// A positive function with no pattern that an indexing error could hide behind.
inline Real rough(const Vec<3>& x, int component) {
  return 2 + std::sin(component + 17.3 * x[0] + 29.1 * x[1] * x[1] + 11.7 * x[2]);
}

inline Real linear(const Vec<3>& x, int component) { return 20 + component + dot(x, {1, -2, 0.5}); }

}  // namespace meshpack::test
