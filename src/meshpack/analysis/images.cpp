// Slices and projections. A cell adds to one pixel: in the image of its own level, or of the level
// that was asked for if that is coarser. The coarser images are then spread over the finer ones.
#include <cmath>

#include <fmt/core.h>

#include <meshpack/analysis/bin_sums.hpp>
#include <meshpack/analysis/kinds.hpp>
#include <meshpack/analysis/plane.hpp>

namespace meshpack::detail {
namespace {

/// The images of the levels up to one, from the root's on, as one list of pixels.
class ImageLevels {
 public:
  ImageLevels(const MeshSpec& spec, const CutPlane& plane, std::optional<int> level)
      : spec_(spec), axes_{plane.across, plane.up}, finest_(level.value_or(spec.max_level)) {
    if (finest_ < 0 || finest_ > 60)
      throw InputError(fmt::format("a level is from 0, the root, to 60, and not {}", finest_));
  }

  int finest() const { return finest_; }
  /// Along the first or the second axis. These are doubles, so that they hold any size to refuse.
  double pixels(int n, int level) const {
    const double roots = spec_.cells[axes_[n]];
    return std::ldexp(roots, spec_.active(axes_[n]) ? level : 0);
  }
  double area(int level) const { return pixels(0, level) * pixels(1, level); }
  double pixels_below(int level) const {
    return level == 0 ? 0 : pixels_below(level - 1) + area(level - 1);
  }

  Demand demand(const std::vector<Components>& variables,
                const std::optional<Components>& weight) const {
    Demand result{.results = each_component(variables)};
    result.inputs = with_weight(result.results, weight);
    result.sums = pixels_below(finest_ + 1) * static_cast<double>(result.inputs.size());
    result.size = fmt::format("{:.0f} by {:.0f} pixels on level {}", pixels(0, finest_),
                              pixels(1, finest_), finest_);
    return result;
  }

  Reduced::Dimension dimension(int n) const {
    const int axis = axes_[n];
    std::vector<double> edges = even_edges(0.0, 1.0, static_cast<int>(pixels(n, finest_)));
    for (double& edge : edges) edge = spec_.position(axis, edge);
    return {fmt::format("x{}", axis + 1), std::move(edges)};
  }

  /// What the finest pixels have of their areas from the first or the second axis.
  std::vector<double> area_factors(int n) const {
    std::vector<double> factors(static_cast<std::size_t>(pixels(n, finest_)));
    for (std::int64_t pixel = 0; pixel < std::ssize(factors); ++pixel)
      factors[pixel] = area_factor(spec_, axes_[n], 3 - axes_[0] - axes_[1], finest_, pixel);
    return factors;
  }

  /// The finest image, from the sums of as many levels as the list holds.
  std::vector<double> flattened(std::vector<double> sums) const {
    if (finest_ == 0) return sums;
    auto next = sums.begin() + static_cast<std::ptrdiff_t>(area(0));
    std::vector<double> image(sums.begin(), next);
    const int shifts[]{spec_.active(axes_[0]), spec_.active(axes_[1])};
    for (int level = 1; level <= finest_; ++level) {
      const auto width = static_cast<std::size_t>(pixels(0, level));
      const auto height = static_cast<std::size_t>(pixels(1, level));
      const bool has_sums = next != sums.end();
      std::vector<double> finer(width * height);
      for (std::size_t j = 0; j < height; ++j) {
        const double* const row = &image[(j >> shifts[1]) * (width >> shifts[0])];
        for (std::size_t i = 0; i < width; ++i)
          finer[j * width + i] = row[i >> shifts[0]] + (has_sums ? *next++ : 0);
      }
      image = std::move(finer);
    }
    return image;
  }

 private:
  const MeshSpec& spec_;
  int axes_[2];
  int finest_;
};

/// Where a block's cells go in its level's image.
struct BlockPixels {
  std::int64_t first_cell[2];  // on the block's own level
  double measure;
  int first_pixel;  // of that image in the list
  int width;
  int shift;      // by how many levels the block is finer
  int layers[2];  // the first and the end of those that count
};

enum class Thickness { one_layer, whole };

/// The measure of a cell of a curved or stretched mesh: its share of its pixel's area, and in a
/// projection its mean length too. With those, a projection conserves wherever the lines of sight
/// keep their distance.
struct CurvedMeasure {
  const BlockGeometry* blocks;
  const double* pixel_factors[2];
  Index3 ghosts;
  Thickness depth;

  MESHPACK_INLINE double operator()(int block, const Index3& index, const Index3& axes,
                                    const Vec<2, int>& pixel, bool is_finer) const {
    const auto entry = [&](int n, int column) -> double {
      const int row = dot(index + ghosts, 1 * static_cast<Axis>(axes[n]));
      return blocks[block].entry(Internal{}, axes[n], column, row);
    };
    double measure = depth == Thickness::whole ? entry(2, column::width) : 1;
    MESHPACK_UNROLL
    for (int n = 0; n < 2; ++n) {
      const double area = entry(n, column::area + axes[2]);
      if (depth == Thickness::whole) measure *= entry(n, column::volume) / area;
      if (is_finer) measure *= area / pixel_factors[n][pixel[n]];
    }
    return measure;
  }
};

struct ByPixel {
  const BlockPixels* blocks;
  Index3 axes;           // across, up and normal
  CurvedMeasure curved;  // without blocks on a uniform mesh

  MESHPACK_INLINE CellPlace operator()(const BatchCell& cell) const {
    const BlockPixels& block = blocks[cell.block];
    const auto along = [&](int axis) { return dot(cell.index, 1 * static_cast<Axis>(axis)); };
    if (along(axes[2]) < block.layers[0] || along(axes[2]) >= block.layers[1]) return {-1, 0};
    const auto i = static_cast<int>((block.first_cell[0] + along(axes[0])) >> block.shift);
    const auto j = static_cast<int>((block.first_cell[1] + along(axes[1])) >> block.shift);
    return {block.first_pixel + j * block.width + i,
            curved.blocks ? curved(cell.block, cell.index, axes, {i, j}, block.shift > 0)
                          : block.measure};
  }
};

std::vector<BlockPixels> pixels_of_blocks(const Mesh& mesh, const CutPlane& plane,
                                          const ImageLevels& images, Thickness depth) {
  const Index3 cells = mesh.block_shape().cells;
  std::vector<BlockPixels> levels;
  for (int level = 0; level <= mesh.finest_level(); ++level) {
    const int image = min(level, images.finest());
    const double length =
        depth == Thickness::whole && mesh.spec().uniform() ? mesh.spacing(level)[plane.normal] : 1;
    levels.push_back({.measure = length * (images.area(image) / images.area(level)),
                      .first_pixel = static_cast<int>(images.pixels_below(image)),
                      .width = static_cast<int>(images.pixels(0, image)),
                      .shift = level - image,
                      .layers = {0, depth == Thickness::whole ? cells[plane.normal] : 0}});
  }
  std::vector<BlockPixels> blocks;
  blocks.reserve(mesh.blocks());
  for (int id = mesh.first_id(); mesh.owns(id); ++id) {
    const BlockKey& key = mesh.key(id);
    BlockPixels& block = blocks.emplace_back(levels[key.level]);
    block.first_cell[0] = key.position[plane.across] * cells[plane.across];
    block.first_cell[1] = key.position[plane.up] * cells[plane.up];
    if (depth == Thickness::whole) continue;
    if (const auto layer = plane.layer(mesh.spec(), cells[plane.normal], key)) {
      block.layers[0] = *layer;
      block.layers[1] = *layer + 1;
    }
  }
  return blocks;
}

Reduced image_of(CellRows& rows, const CutPlane& plane, std::optional<int> level, Thickness depth,
                 const std::vector<Components>& variables,
                 const std::optional<Components>& weight) {
  const Mesh& mesh = rows.mesh();
  const ImageLevels images(mesh.spec(), plane, level);
  std::vector<BlockPixels> blocks;
  Buffer<BlockPixels> on_device;
  Buffer<double> factors[2];
  const bool uniform = mesh.spec().uniform();
  mesh.communicator().agree([&] {
    blocks = pixels_of_blocks(mesh, plane, images, depth);
    on_device = rows.upload(blocks);
    for (int n = 0; n < 2 && !uniform && images.finest() < mesh.finest_level(); ++n)
      factors[n] = rows.upload(images.area_factors(n));
  });
  const ByPixel rule{on_device.data(),
                     {plane.across, plane.up, plane.normal},
                     {uniform ? nullptr : rows.geometry(),
                      {factors[0].data(), factors[1].data()},
                      mesh.block_shape().ghosts,
                      depth}};
  const Binning binning{
      .bins = static_cast<int>(images.pixels_below(min(images.finest(), mesh.finest_level()) + 1)),
      .run_axis = plane.normal,
      .wanted = [&](int block) { return blocks[block].layers[1] > 0; },
      .place = placing_by(rule)};
  const std::vector<OneComponent> results = each_component(variables);
  std::vector<CellValues> series(results.size() + weight.has_value());
  for (std::size_t n = 0; n < results.size(); ++n) series[n] = rows.values(results[n]);
  auto sums = sum_into_bins(rows, binning, series, rows.values(weight_component(weight)));

  Reduced image{.kind = depth == Thickness::whole ? "projection" : "slice"};
  mesh.communicator().agree([&] {
    image.dimensions = {images.dimension(0), images.dimension(1)};
    for (std::vector<double>& list : sums) list = images.flattened(std::move(list));
    for (std::size_t n = 0; n < results.size(); ++n) {
      if (weight) divide_by_weight(sums[n], sums.back());
      image.values[results[n].name()] = std::move(sums[n]);
    }
  });
  return image;
}

}  // namespace

Demand demand_of(const Slice& slice, const MeshSpec& spec) {
  return ImageLevels(spec, {spec, slice.axis, slice.position}, slice.level)
      .demand(slice.variables, {});
}

Demand demand_of(const Projection& projection, const MeshSpec& spec) {
  return ImageLevels(spec, {spec, projection.axis, {}}, projection.level)
      .demand(projection.variables, projection.weight);
}

Reduced reduce_to(const Slice& slice, CellRows& rows) {
  return image_of(rows, {rows.mesh().spec(), slice.axis, slice.position}, slice.level,
                  Thickness::one_layer, slice.variables, {});
}

Reduced reduce_to(const Projection& projection, CellRows& rows) {
  return image_of(rows, {rows.mesh().spec(), projection.axis, {}}, projection.level,
                  Thickness::whole, projection.variables, projection.weight);
}

}  // namespace meshpack::detail
