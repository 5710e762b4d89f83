#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include <meshpack/exec/memory.hpp>
#include <meshpack/exec/memory_pool.hpp>
#include <meshpack/picture/samples.hpp>
#include <meshpack/picture/scale.hpp>

namespace meshpack::detail {
namespace {

constexpr std::size_t slice_staging_bytes = 8 << 20;

/// How much more of the page a block's cells may take than those of an even, straight axis.
double magnification(const MeshSpec& spec, int axis, double lower, double upper, int cells) {
  const double around = scales(spec.coordinates, 0, axis) ? 4 : 1;
  if (!spec.stretched(axis)) return around;
  const double step = (upper - lower) / cells;
  const double widest = max(spec.position(axis, lower + step) - spec.position(axis, lower),
                            spec.position(axis, upper) - spec.position(axis, upper - step));
  return step > 0 ? around * max(1.0, widest / (step * (spec.upper[axis] - spec.lower[axis]))) : 1;
}

std::vector<SlicePatch> cut_blocks(const Mesh& mesh, const SlicePlane& plane) {
  const MeshSpec& spec = mesh.spec();
  const Index3 cells = mesh.block_shape().cells;
  const Index3 roots = spec.root_blocks();
  std::vector<SlicePatch> patches;
  for (int id = 0; id < mesh.total_blocks(); ++id) {
    const BlockKey& key = mesh.key(id);
    const std::optional<int> layer = plane.layer(spec, cells[plane.normal], key);
    if (!layer) continue;

    SlicePatch patch{.id = id, .layer = *layer};
    for (int n = 0; n < 2; ++n) {
      const int axis = n == 0 ? plane.across : plane.up;
      const Real blocks = std::ldexp(Real(roots[axis]), spec.active(axis) ? key.level : 0);
      patch.lower[n] = key.position[axis] / blocks;
      patch.upper[n] = (key.position[axis] + 1) / blocks;
      const double visible =
          std::ceil(2 * plot_pixels / blocks *
                    magnification(spec, axis, patch.lower[n], patch.upper[n], cells[axis]));
      patch.samples[n] =
          spec.active(plane.up) ? static_cast<int>(min<double>(cells[axis], visible)) : cells[axis];
    }
    patches.push_back(patch);
  }
  return patches;
}

/// Appends a patch's samples to the slice, and widens its range. `block` is one component's cells.
void sample(const Real* block, const Index3& cells, const SlicePatch& patch, bool log_scale,
            Samples& slice) {
  const SlicePlane& plane = slice.plane;
  const Index3 strides{1, cells[0], cells[0] * cells[1]};
  const auto value = [&](int column, int row) {
    return block[patch.layer * strides[plane.normal] + column * strides[plane.across] +
                 row * strides[plane.up]];
  };
  for (int row = 0; row < cells[plane.up]; ++row) {
    for (int column = 0; column < cells[plane.across]; ++column) {
      if (!fits_scale(value(column, row), log_scale)) continue;
      slice.least = min(slice.least, value(column, row));
      slice.greatest = max(slice.greatest, value(column, row));
    }
  }
  for (int row = 0; row < patch.samples[1]; ++row) {
    for (int column = 0; column < patch.samples[0]; ++column) {
      slice.values.push_back(
          value(static_cast<int>((column + 0.5) * cells[plane.across] / patch.samples[0]),
                static_cast<int>((row + 0.5) * cells[plane.up] / patch.samples[1])));
    }
  }
}

void sample_own_blocks(const Stream& stream, Fields& fields, const Picture& picture,
                       Samples& slice) {
  const int series = slice.watch.add(picture.variable.declaration(), false);
  const Mesh& mesh = fields.mesh();
  std::vector<SlicePatch> own = slice.patches;
  std::erase_if(own, [&](const SlicePatch& patch) { return !mesh.owns(patch.id); });
  if (own.empty()) return;

  const std::size_t cells = mesh.block_shape().interior().size();
  const std::size_t block = cells * picture.variable.declaration().components();
  const std::size_t batch =
      std::clamp<std::size_t>(slice_staging_bytes / sizeof(Real) / block, 1, own.size());
  MemoryPool memory;
  const auto on_device = memory.device<Real>(stream, batch * block);
  const auto on_host = memory.pinned<Real>(stream, batch * block);
  for (std::size_t first = 0; first < own.size(); first += batch) {
    const std::span patches(&own[first], min(batch, own.size() - first));
    for (std::size_t n = 0, end = 0; n < patches.size(); n = end) {  // a launch for each run of ids
      end = n + 1;
      while (end < patches.size() && patches[end].id == patches[end - 1].id + 1) ++end;
      picture.variable.to_rows(internal, stream, fields, patches[n].id - mesh.first_id(),
                               static_cast<int>(end - n), on_device.data() + n * block);
    }
    copy_bytes(stream, on_host.data(), on_device.data(), patches.size() * block * sizeof(Real));
    const bool needs_a_look = !all_finite(stream, on_device.data(), patches.size() * block);
    stream.wait();
    for (std::size_t n = 0; n < patches.size(); ++n) {
      const int number = patches[n].id - mesh.first_id();
      if (needs_a_look)
        slice.watch.inspect(series, picture.variable, mesh, {&number, 1},
                            on_host.data() + n * block);
      sample(on_host.data() + n * block + picture.component * cells, mesh.block_shape().cells,
             patches[n], picture.log_scale, slice);
    }
  }
}

}  // namespace

SlicePlane::SlicePlane(const Picture& picture, const MeshSpec& spec)
    : CutPlane(spec, picture.axis, picture.position) {
  if (!spec.active(across) && spec.active(up)) std::swap(across, up);
}

Samples gather_samples(const Stream& stream, Fields& fields, const Picture& picture) {
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  const Mesh& mesh = fields.mesh();
  const Communicator& ranks = mesh.communicator();
  Samples slice{.plane = {picture, mesh.spec()}, .least = infinity, .greatest = -infinity};
  ranks.agree([&] {
    slice.patches = cut_blocks(mesh, slice.plane);
    sample_own_blocks(stream, fields, picture, slice);
  });
  slice.values = ranks.all_gather<Real>(slice.values);
  slice.least = ranks.all_reduce(slice.least, Reduction::min);
  slice.greatest = ranks.all_reduce(slice.greatest, Reduction::max);
  return slice;
}

Projection projection_of(const Picture& picture, const MeshSpec& spec) {
  const SlicePlane plane(picture, spec);
  const std::int64_t cells = max(spec.cells[plane.across], spec.cells[plane.up]);
  int level = 0;
  while (level < spec.max_level && cells << level < plot_pixels) ++level;
  return {{Components(picture.variable, picture.component)}, picture.axis, level, picture.weight};
}

Samples samples_of(const Picture& picture, const MeshSpec& spec, const Reduced& projection) {
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  const std::vector<double>& image = projection.values.begin()->second;
  Samples samples{.plane = {picture, spec},
                  .values = std::vector<Real>(image.begin(), image.end()),
                  .least = infinity,
                  .greatest = -infinity};
  const bool swapped = samples.plane.across > samples.plane.up;
  const auto width = static_cast<int>(projection.dimensions[swapped ? 1 : 0].edges.size()) - 1;
  samples.patches = {{.upper = {1, 1}, .samples = {width, static_cast<int>(image.size()) / width}}};
  for (const Real value : samples.values) {
    if (!fits_scale(value, picture.log_scale)) continue;
    samples.least = min(samples.least, value);
    samples.greatest = max(samples.greatest, value);
  }
  return samples;
}

}  // namespace meshpack::detail
