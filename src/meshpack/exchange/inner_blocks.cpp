#include <algorithm>
#include <array>
#include <optional>

#include <meshpack/exchange/inner_blocks.hpp>

namespace meshpack::detail {
namespace {

using BlocksAllRound = std::array<int, InnerBlocks::directions>;

/// None unless the block is inner.
std::optional<BlocksAllRound> blocks_all_round(const Mesh& mesh, int id) {
  if (!mesh.owns(id)) return {};
  const Index3 active = mesh.block_shape().refinement() - Index3{1, 1, 1};
  BlocksAllRound blocks;
  for (int n = 0; n < InnerBlocks::directions; ++n) {
    const Index3 direction = times(all_directions()[n], active);
    const int neighbor = direction == Index3{} ? id : mesh.tree(internal).neighbor(id, direction);
    if (!mesh.owns(neighbor)) return {};
    blocks[n] = neighbor - mesh.first_id();
  }
  return blocks;
}

}  // namespace

bool is_inner(const Mesh& mesh, int id) { return blocks_all_round(mesh, id).has_value(); }

InnerBlocks find_inner_blocks(const Stream& stream, const Mesh& mesh, Table<int>& table) {
  std::vector<int> neighbors(std::size_t{InnerBlocks::directions} * mesh.blocks(), -1);
  for (std::ptrdiff_t block = 0; block < mesh.blocks(); ++block) {
    if (const auto around = blocks_all_round(mesh, mesh.first_id() + static_cast<int>(block)))
      std::ranges::copy(*around, neighbors.begin() + block * InnerBlocks::directions);
  }
  table.assign(stream, neighbors);
  return {table.device()};
}

}  // namespace meshpack::detail
