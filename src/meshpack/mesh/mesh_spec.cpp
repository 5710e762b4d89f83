#include <climits>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <meshpack/mesh/mesh_spec.hpp>

namespace meshpack {
namespace {

using SpecMember = detail::MeshSpecError::Member;

// Kernels index a block with an int.
constexpr double most_block_cells = 1 << 30;
constexpr int finest_level = 30;

void validate_axis(const MeshSpec& spec, int axis) {
  const auto require = [axis](bool condition, SpecMember member, const std::string& cause) {
    if (condition) return;
    throw detail::MeshSpecError(member, axis, fmt::format("along x{}, {}", axis + 1, cause));
  };
  const int cells = spec.cells[axis];
  const int block = spec.block_shape().cells[axis];
  require(cells >= 1, SpecMember::cells, "the mesh needs at least one cell");
  require(block >= 1, SpecMember::block_cells, "a block needs at least one cell");
  require(cells % block == 0, SpecMember::block_cells,
          fmt::format("blocks of {} cells do not divide the mesh's {}", block, cells));

  const Real lower = spec.lower[axis];
  const Real upper = spec.upper[axis];
  require(std::isfinite(upper - lower) && upper > lower, SpecMember::bounds,
          fmt::format("the upper bound {} must be above the lower bound {}", upper, lower));
  const Real resolution =
      std::numeric_limits<Real>::epsilon() * max(std::abs(lower), std::abs(upper));
  require((upper - lower) / cells > max(4 * resolution, std::numeric_limits<Real>::min()),
          SpecMember::bounds, "the cells are too small to tell their positions apart");
  if (!spec.active(axis)) return;

  require(
      block >= spec.ghosts, SpecMember::block_cells,
      fmt::format("a block of {} cells is thinner than its {} ghost layers", block, spec.ghosts));
  if (spec.max_level > 0) {
    const int least = max(4, 2 * spec.ghosts);
    require(block % 2 == 0 && block >= least, SpecMember::block_cells,
            fmt::format("refinement needs blocks of an even count of at least {} cells, not {}",
                        least, block));
    require(std::ldexp((upper - lower) / cells, -spec.max_level) > 4 * resolution,
            SpecMember::max_level, "the finest cells are too small to tell their positions apart");
  }
  require(spec.periodic(axis) == (spec.boundaries[axis][1] == "periodic"), SpecMember::boundaries,
          "both ends must be periodic, or neither");
}

double blocks_to_cover(const MeshSpec& spec, const RefinedRegion& region) {
  double blocks = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (!spec.active(axis)) continue;
    const double share = min(spec.share_below(axis, region.upper[axis]), 1.0) -
                         max(spec.share_below(axis, region.lower[axis]), 0.0);
    blocks *= max(1.0, std::ldexp(spec.root_blocks()[axis] * share, region.level));
  }
  return blocks;
}

void validate_region(const MeshSpec& spec, int index) {
  const RefinedRegion& region = spec.regions[index];
  const auto require = [index](bool condition, const std::string& cause) {
    if (!condition) throw detail::MeshSpecError(SpecMember::region, index, cause);
  };
  require(region.level >= 0 && region.level <= spec.max_level,
          fmt::format("a refined region's level must be from 0 to {}", spec.max_level));
  for (int axis = 0; axis < 3; ++axis) {
    if (!spec.active(axis)) continue;
    require(max(region.lower[axis], spec.lower[axis]) < min(region.upper[axis], spec.upper[axis]),
            fmt::format("along x{}, a refined region is empty or outside the mesh", axis + 1));
  }
  const double blocks = blocks_to_cover(spec, region);
  require(blocks <= detail::most_blocks,
          fmt::format("{:.3g} blocks in a refined region are too many for memory and indices; the "
                      "limit is {:.3g}",
                      blocks, 1.0 * detail::most_blocks));
}

}  // namespace

double detail::fewest_blocks(const MeshSpec& spec) {
  double blocks = Box{{}, spec.root_blocks()}.size();
  for (const RefinedRegion& region : spec.regions)
    blocks = max(blocks, blocks_to_cover(spec, region));
  return blocks;
}

BlockShape MeshSpec::block_shape() const {
  BlockShape shape{};
  for (int axis = 0; axis < 3; ++axis) {
    shape.cells[axis] = block_cells[axis] == 0 ? cells[axis] : block_cells[axis];
    shape.ghosts[axis] = active(axis) ? ghosts : 0;
  }
  return shape;
}

Index3 MeshSpec::root_blocks() const {
  const Index3 block = block_shape().cells;
  return {cells[0] / block[0], cells[1] / block[1], cells[2] / block[2]};
}

void MeshSpec::validate() const {
  if (ghosts < 1) {
    throw detail::MeshSpecError(SpecMember::ghosts, 0, "a mesh needs at least one ghost layer");
  }
  if (max_level < 0 || max_level > finest_level) {
    throw detail::MeshSpecError(
        SpecMember::max_level, 0,
        fmt::format("a mesh has from 0 to {} levels above the root", finest_level));
  }
  for (int axis = 0; axis < 3; ++axis) validate_axis(*this, axis);
  for (int index = 0; index < std::ssize(regions); ++index) validate_region(*this, index);
  if (!active(0) && !active(1) && !active(2)) {
    throw detail::MeshSpecError(SpecMember::cells, 0,
                                "a mesh needs more than one cell on some axis");
  }

  const BlockShape shape = block_shape();
  double padded_cells = 1;
  double blocks = 1;
  for (int axis = 0; axis < 3; ++axis) {
    padded_cells *= shape.cells[axis] + 2.0 * shape.ghosts[axis];
    blocks *= root_blocks()[axis];
  }
  if (padded_cells > most_block_cells) {
    throw detail::MeshSpecError(
        SpecMember::block_cells, 0,
        fmt::format("a block of {:.3g} cells is too large to index; the limit is {:.3g}",
                    padded_cells, most_block_cells));
  }
  if (blocks > detail::most_blocks) {
    throw detail::MeshSpecError(
        SpecMember::cells, 0,
        fmt::format("{:.3g} blocks are too many to index; the limit is {:.3g}", blocks,
                    1.0 * detail::most_blocks));
  }
  detail::validate_coordinates(*this);
}

}  // namespace meshpack
