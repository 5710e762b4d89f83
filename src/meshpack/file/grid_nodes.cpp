#include <array>
#include <cmath>

#include <meshpack/file/grid_nodes.hpp>

namespace meshpack::detail {
namespace {

/// Whether float32 places the finest cells' corners to about a thousandth of their widths.
bool float_resolves_nodes(const Mesh& mesh) {
  const MeshSpec& spec = mesh.spec();
  for (int axis = 0; axis < 3; ++axis) {
    const double step = std::ldexp(1.0, -mesh.finest_level()) / spec.cells[axis];
    for (int n = 0; n < spec.cells[axis] && spec.active(axis); ++n) {
      const double share = static_cast<double>(n) / spec.cells[axis];
      const double face = spec.position(axis, share);
      const bool is_angle = scales(spec.coordinates, 0, axis);
      if (spec.position(axis, share + step) - face < 1e-4 * (is_angle ? 1 : std::abs(face)))
        return false;
    }
  }
  return true;
}

/// An inactive axis is cut in its middle, but φ at 0: a meridional plane is that of x and z.
std::vector<Real> nodes_along(const Mesh& mesh, const BlockGeometry& block, int axis) {
  const MeshSpec& spec = mesh.spec();
  if (!spec.active(axis))
    return {axis == azimuth_of(spec.coordinates) ? 0 : (spec.lower[axis] + spec.upper[axis]) / 2};
  const BlockShape& shape = mesh.block_shape();
  std::vector<Real> nodes(shape.cells[axis] + 1);
  for (int n = 0; n <= shape.cells[axis]; ++n) nodes[n] = block.face(axis, shape.ghosts[axis] + n);
  return nodes;
}

template <class Number>
DatasetPart::Source grid_nodes_source(const Mesh& mesh) {
  return [&mesh, rows = std::vector<Number>()](std::int64_t first,
                                               std::int64_t count) mutable -> const void* {
    rows.clear();
    for (std::int64_t n = first; n < first + count; ++n) {
      const BlockGeometry block = mesh.geometry(mesh.first_id() + static_cast<int>(n));
      const std::array nodes{nodes_along(mesh, block, 0), nodes_along(mesh, block, 1),
                             nodes_along(mesh, block, 2)};
      for (const Real third : nodes[2]) {
        for (const Real second : nodes[1]) {
          // Along the radius a node moves on a straight line, which saves most of the sines.
          const Vec<3> start = to_cartesian(block.coordinates, {0, second, third});
          const Vec<3> outward = to_cartesian(block.coordinates, {1, second, third}) - start;
          for (const Real radius : nodes[0]) {
            for (int axis = 0; axis < 3; ++axis)
              rows.push_back(static_cast<Number>(start[axis] + radius * outward[axis]));
          }
        }
      }
    }
    return rows.data();
  };
}

}  // namespace

Dataset grid_nodes_dataset(const Mesh& mesh) {
  const auto count = [&](int axis) -> std::int64_t {
    return mesh.spec().active(axis) ? mesh.block_shape().cells[axis] + 1 : 1;
  };
  return {"Locations/nodes",
          float_resolves_nodes(mesh) ? NumberType::float32 : NumberType::float64,
          {count(2), count(1), count(0), 3}};
}

void add_grid_nodes(FileContents& file, const Mesh& mesh, int compression_level) {
  const Dataset dataset = grid_nodes_dataset(mesh);
  file.parts.push_back({dataset, mesh.blocks(),
                        dataset.type == NumberType::float32 ? grid_nodes_source<float>(mesh)
                                                            : grid_nodes_source<double>(mesh),
                        compression_level});
}

}  // namespace meshpack::detail
