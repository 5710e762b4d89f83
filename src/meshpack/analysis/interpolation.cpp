#include <fmt/core.h>

#include <meshpack/analysis/interpolation.hpp>
#include <meshpack/exec/launch.hpp>
#include <meshpack/exec/memory.hpp>
#include <meshpack/exec/memory_pool.hpp>

namespace meshpack::detail {
namespace {

constexpr int highest_point_order = 6;

/// The elements along one axis that lie nearest to a point, and their weights.
struct PointStencil {
  int first = 0;
  int width = 1;
  Vec<highest_point_order> weights{1};
};

/// Lagrange's weights for a point at `fraction` of a cell. The elements lie at the cells' centres,
/// or `between` them.
MESHPACK_INLINE PointStencil stencil_at_point(int cell, Real fraction, bool between, int width) {
  // A cell is the middle of an odd count of centres, or of an even count of faces. The other
  // stencils change at its centre.
  const bool centred = (width % 2 == 0) == between;
  const bool moves_up = centred ? between : fraction >= Real(0.5);
  PointStencil stencil{cell - width / 2 + (moves_up ? 1 : 0), width};
  const Real from_own = between ? fraction : fraction - Real(0.5);
  const int own = cell - stencil.first;
  for (int n = 0; n < width; ++n) {
    Real above = 1;
    Real below = 1;
    for (int other = 0; other < width; ++other) {
      if (other == n) continue;
      above *= from_own + static_cast<Real>(own - other);
      below *= static_cast<Real>(n - other);
    }
    stencil.weights[n] = above / below;
  }
  return stencil;
}

/// A thread finds one variable at one point.
struct InterpolateAtPoints {
  Pack pack;
  int first_id;
  const MeshPoint* points;
  const int* orders;  // of each variable
  Real* values;

  MESHPACK_INLINE void operator()(std::int64_t n) const {
    const MeshPoint point = points[n / pack.variables()];
    const int variable = static_cast<int>(n % pack.variables());
    const int block = point.id - first_id;
    values[n] = pack.allocated(block, variable) ? interpolate(point, block, variable) : 0;
  }

  MESHPACK_INLINE Real interpolate(const MeshPoint& point, int block, int variable) const {
    const Index3 between = stagger(pack.shape(), pack.centering(), variable);
    PointStencil along[3];
    for (int axis = 0; axis < 3; ++axis) {
      if (!pack.shape().active(axis)) continue;
      along[axis] = stencil_at_point(point.index[axis], point.fraction[axis], between[axis] != 0,
                                     orders[variable]);
    }
    const Cell corner{block, {along[0].first, along[1].first, along[2].first}};
    Real value = 0;
    for (int k = 0; k < along[2].width; ++k) {
      for (int j = 0; j < along[1].width; ++j) {
        Real row = 0;
        for (int i = 0; i < along[0].width; ++i)
          row += along[0].weights[i] * pack.load<1>(corner + Index3{i, j, k}, variable)[0];
        value += along[2].weights[k] * along[1].weights[j] * row;
      }
    }
    return value;
  }
};

}  // namespace

void check_interpolation_order(const Pack& pack, int order) {
  if (order < 1 || order > highest_point_order) {
    throw Error(fmt::format("the order of an interpolation is from 1 to {}, not {}",
                            highest_point_order, order));
  }
  const int ghosts = pack.mesh().spec().ghosts;
  if (order / 2 > ghosts) {
    throw Error(
        fmt::format("an interpolation of order {} needs {} ghost layers, and the mesh has {}",
                    order, order / 2, ghosts));
  }
}

std::vector<Real> interpolate_points(const Stream& stream, const Pack& pack,
                                     std::span<const MeshPoint> points, int order) {
  std::vector<Real> values(points.size() * pack.variables());
  if (values.empty()) return values;
  std::vector<int> orders;
  for (const Field& field : pack.fields())
    orders.insert(orders.end(), field.components(), field.properties().integer ? 1 : order);

  MemoryPool memory;
  const auto points_on_device = memory.device<MeshPoint>(stream, points.size());
  const auto orders_on_device = memory.device<int>(stream, orders.size());
  const auto values_on_device = memory.device<Real>(stream, values.size());
  copy_bytes(stream, points_on_device.data(), points.data(), points.size_bytes());
  copy_bytes(stream, orders_on_device.data(), orders.data(), orders.size() * sizeof(int));
  launch(stream, "meshpack: interpolate at points", std::ssize(values),
         InterpolateAtPoints{pack, pack.mesh().first_id(), points_on_device.data(),
                             orders_on_device.data(), values_on_device.data()});
  copy_bytes(stream, values.data(), values_on_device.data(), values.size() * sizeof(Real));
  stream.wait();
  return values;
}

}  // namespace meshpack::detail
