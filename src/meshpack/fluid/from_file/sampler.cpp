#include <algorithm>

#include <meshpack/fluid/from_file/levels.hpp>
#include <meshpack/fluid/from_file/sampler.hpp>

namespace meshpack::fluid::detail::from_file {
namespace {

/// It bounds the memory that averaging takes, however much finer the file is.
constexpr std::int64_t most_cells_to_average = 1 << 15;

/// A region that lies in one of the file's blocks, or over finer ones.
struct Piece {
  Region region;
  int block;
  Index3 first{};  ///< within the block
};

std::int64_t floor_quotient(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0); }

/// The parts of a region where the file is at least as fine.
std::vector<Piece> pieces_of(const Source& source, const Region& region) {
  if (region.level < source.root_level) return {{region, Source::split}};
  if (region.level > source.nodes.rbegin()->first[0]) return {};
  const Index3& cells = source.block_cells;
  const Place whole = source.grid.cells(region.level);
  Place first;
  Index3 count;
  for (int axis = 0; axis < 3; ++axis) {
    first[axis] = floor_quotient(region.lower[axis], cells[axis]);
    const std::int64_t last =
        floor_quotient(region.lower[axis] + region.extent[axis] - 1, cells[axis]);
    count[axis] = static_cast<int>(last - first[axis] + 1);
  }
  std::vector<Piece> pieces;
  for_each_within(count, [&](const Index3& n) {
    BlockKey key{region.level, first + Place{n[0], n[1], n[2]}};
    const Region image = region_of(key, cells);
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t period = whole[axis] / cells[axis];
      key.position[axis] -= period * floor_quotient(key.position[axis], period);
    }
    const auto node = source.nodes.find(node_of(key));
    if (node == source.nodes.end()) return;
    const Region common = overlap(image, region);
    pieces.push_back({common, node->second, offset_in(image, common)});
  });
  return pieces;
}

Patch averaged(const Sampler& sample, const Region& region) {
  const Grid& grid = sample.source.grid;
  if (region.size() <= most_cells_to_average) return restricted(grid, sample(grid.finer(region)));
  const auto axis =
      static_cast<int>(std::ranges::max_element(region.extent.values) - region.extent.values);
  Region lower = region;
  Region upper = region;
  lower.extent[axis] /= 2;
  upper.lower[axis] += lower.extent[axis];
  upper.extent[axis] -= lower.extent[axis];
  Patch patch(sample.source.layout, grid, region);
  for (const Region& half : {lower, upper}) patch.take(averaged(sample, half));
  return patch;
}

Patch patch_of(const Sampler& sample, const Piece& piece) {
  if (piece.block == Source::split) return averaged(sample, piece.region);
  Patch patch = sample.source.read(piece.block, piece.first, piece.region.extent);
  patch.region = piece.region;  // which may be a periodic image
  patch.center_field();
  if (!sample.source.conserved) sample.device.to_conserved(patch.cells);
  return patch;
}

}  // namespace

Patch Sampler::operator()(const Region& region) const {
  const Grid& grid = source.grid;
  const std::vector<Piece> pieces = pieces_of(source, region);
  std::int64_t covered = 0;
  for (const Piece& piece : pieces) covered += piece.region.size();
  if (covered == region.size() && pieces.size() == 1) return patch_of(*this, pieces.front());

  Patch patch(source.layout, grid, region);
  if (covered == region.size()) {
    for (const Piece& piece : pieces) patch.take(patch_of(*this, piece));
    return patch;
  }
  // A prolonged cell beside one that the file has must share that one's faces.
  const Region parents = grid.coarser(region);
  const Region reach = source.layout.magnetized ? grid.grown(grid.finer(parents)) : region;
  std::vector<Patch> known;
  for (const Piece& piece : pieces_of(source, reach)) known.push_back(patch_of(*this, piece));
  patch.take(prolonged(grid, (*this)(grid.grown(parents)), parents, known));
  for (const Patch& part : known) patch.take(part);
  return patch;
}

}  // namespace meshpack::fluid::detail::from_file
